"""The drift check."""
