"""Graal's binary graph format, versions 6.1 to 8.0. The modules with a `.pxd` are compiled by Cython."""
