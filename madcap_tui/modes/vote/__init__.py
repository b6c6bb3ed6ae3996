"""The vote mode."""
