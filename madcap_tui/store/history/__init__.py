"""The stored runs, in history.db."""
