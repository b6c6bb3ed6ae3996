"""The debate mode."""
