"""Shows what the JIT did to a program, on the line that caused it."""

__version__ = "0.1.0"
