"""Graphs as JSON, dot and SVG, and the viewer's page."""
