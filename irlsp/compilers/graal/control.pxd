# Nothing to type: compiling the loops over all control nodes is enough.
