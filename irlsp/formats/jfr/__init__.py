"""Flight recordings, as the JDK and async-profiler write them."""
