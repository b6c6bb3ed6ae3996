"""Replaces code, tables and pasted output with labels, so that no model has to retype them."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from madcap_tui.core.domain import Exhibit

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


def fenced(content: str, language: str = "") -> str:
    """Wrap `content` in a code fence, longer than any inside it so that it cannot be closed early."""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", content))])
    body = content.removesuffix("\n")
    return f"{fence}{language}\n{body}\n{fence}"


class Exhibits:
    """The exhibits of one conversation. The same code always gets the same label."""

    def __init__(self) -> None:
        self._by_content: dict[str, Exhibit] = {}

    def admit(self, attachments: Iterable[Exhibit]) -> None:
        """Register attachments under their own names. Code that quotes one whole gets that name as label."""
        for each in attachments:
            self._by_content.setdefault(_identity(each.content), each)

    def lift_from_question(self, question: str) -> tuple[str, list[Exhibit]]:
        """The question with a label in place of each piece of data, fenced or not."""
        # Imported late, since compiling the patterns would slow every command's start.
        from madcap_tui.parsing.exhibits.finding import data_in_question

        return self._lift(question, data_in_question(question))

    def lift_from_answer(self, answer: str) -> tuple[str, list[Exhibit]]:
        """The answer with a label in place of each block of code and each table."""
        from madcap_tui.parsing.exhibits.finding import data_in_answer

        return self._lift(answer, data_in_answer(answer))

    def _lift(self, text: str, spans: Iterable[DataSpan]) -> tuple[str, list[Exhibit]]:
        parts, lifted, done = [], [], 0
        for span in spans:
            if span.is_prose:
                stays = span.content.rstrip()
            else:
                label = f"Exhibit {len(self._by_content) + 1}"
                exhibit = Exhibit(label=label, content=span.content, language=span.language)
                lifted.append(self._by_content.setdefault(_identity(span.content), exhibit))
                stays = f"[{lifted[-1].label}]"
            parts += [text[done : span.start], stays]
            done = span.end
        return "".join([*parts, text[done:]]), lifted


def _identity(code: str) -> str:
    """The code as it is compared. Indentation counts, since it may be the very fix."""
    return code.replace("\r\n", "\n").lstrip("\n").rstrip()
