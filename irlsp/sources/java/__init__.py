"""Java dumps give only a line: this finds the method and the expression on it."""
