"""From a dump's frames to ranges in the user's files."""
