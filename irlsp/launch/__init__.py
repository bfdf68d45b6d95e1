"""The dump flags of each runtime."""
