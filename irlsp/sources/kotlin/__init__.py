"""Kotlin frames: the line, and the expression on it where only one fits."""
