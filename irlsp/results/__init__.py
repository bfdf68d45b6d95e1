"""From the runs' analyses to what is shown: cached, set against each other, and followed through edits."""
