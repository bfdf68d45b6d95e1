"""Dump folders: discovery, watching, worker processes and the cache."""
