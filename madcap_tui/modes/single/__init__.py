"""The single mode."""
