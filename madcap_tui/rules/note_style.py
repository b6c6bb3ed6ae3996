"""Tells a note on how a model writes from a note on how it reasons."""

import re


def is_style(note: str) -> bool:
    return (
        re.search(r"\b(tone|wordy|verbose|terse|emoji|long answers)|말투|장황", note.casefold()) is not None
    )
