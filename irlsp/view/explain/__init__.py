"""What happened to one expression, phase by phase; and what a function kept and lost."""
