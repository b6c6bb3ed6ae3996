"""Reads and writes files: settings, history, attachments, personas, pipelines and themes."""
