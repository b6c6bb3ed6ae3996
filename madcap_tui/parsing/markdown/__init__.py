"""The Markdown parser for what models write."""
