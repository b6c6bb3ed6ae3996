"""Talking to models: wire formats, failures, discovery and the built-in engine."""
