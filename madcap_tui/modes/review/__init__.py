"""The review mode."""
