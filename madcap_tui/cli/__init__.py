"""Commands and plain-terminal output."""
