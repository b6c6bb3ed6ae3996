"""Lines of a text with their offsets, and the spans of it that hold data."""

import re
from typing import NamedTuple

_LINE = re.compile(r"([^\r\n]*+)(\r\n?|\n|\Z)")
_LANGUAGE = re.compile(r"[\w+#.-]{0,24}")


class DataSpan(NamedTuple):
    start: int
    end: int
    content: str
    """Its text, without any fence or the margin of a list or quotation."""
    language: str = ""
    is_prose: bool = False
    """Fenced prose, which loses its fence and stays in the text."""


class TextLine(NamedTuple):
    start: int
    text: str
    ending: str

    @property
    def end(self) -> int:
        return self.start + len(self.text)


def lines_of(text: str) -> list[TextLine]:
    return [TextLine(match.start(), match[1], match[2]) for match in _LINE.finditer(text) if match[0]]


def language_of(tag: str) -> str:
    """The language in a fence's tag. "table" is reserved, so that code cannot pass as a Markdown table."""
    language = _LANGUAGE.findall(tag.strip())[0]
    return "text" if language == "table" else str(language)
