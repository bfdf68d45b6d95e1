"""Sites from a compilation log, which has no graph, and the class files that it speaks of."""
