"""Bytes to records, with no opinion about what a node means."""
