"""Machine code beside its source: `reading`, `decoding`, `flow` and `samples` lead to one `listing`."""
