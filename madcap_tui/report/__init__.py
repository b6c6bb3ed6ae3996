"""A run in words, Markdown, HTML and JSON."""
