"""The pipeline mode."""
