"""The one entry point of every front end."""
