"""The neutral vocabulary: frames, graphs, sites, and control flow."""
