"""Compares two runs by their JSON reports, so that a saved report serves as well as the run itself.

`side` is what is read of a report, and `baseline` makes the parts of it that only a comparison needs.
`edits` tells which code changed, `matching` pairs the expressions, and `totals` compares the wholes.
`changes` lists what differs, and `gate` says which of that fails.
"""
