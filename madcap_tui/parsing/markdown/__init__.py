"""Markdown parsing for model output: stricter than CommonMark, so that no character is lost."""
