"""Machine code beside its source: `reading`, `flow` and `samples` lead to one `listing`."""
