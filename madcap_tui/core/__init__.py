"""Types, events, the state of a run, settings and errors."""
