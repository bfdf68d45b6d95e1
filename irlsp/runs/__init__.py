"""From dump files to runs: which VMs belong together, and which compilations count."""
