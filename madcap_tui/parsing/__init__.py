"""Finds structure in text: Markdown, JSON replies, exhibits, quotes, words and numbers. No I/O."""
