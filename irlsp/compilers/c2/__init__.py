"""What the nodes of C2's ideal graph mean."""
