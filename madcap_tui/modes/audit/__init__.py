"""The audit mode."""
