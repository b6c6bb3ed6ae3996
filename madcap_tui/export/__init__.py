"""A run as Markdown, HTML or JSON."""
