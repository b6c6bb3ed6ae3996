"""The roundtable mode."""
