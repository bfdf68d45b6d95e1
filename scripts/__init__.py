"""Tools for working on irlsp. Run one from the root as `python -m scripts.NAME`."""
