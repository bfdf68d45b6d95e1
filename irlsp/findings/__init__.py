"""From one run to its findings, placed in the texts that it ran. `analysis.py` takes the `steps` in turn."""
