"""What a recording means: from its events to weighted stacks."""
