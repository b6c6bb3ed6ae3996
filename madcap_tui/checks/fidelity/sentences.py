"""Splits Markdown into sentences, and extracts the words and figures of each."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from madcap_tui.parsing.words.quantities import quantities_in
from madcap_tui.parsing.words.stems import content_words, normalised

_MARKER = (
    r"[ \t>]*(?:(?:[-*+•]|(?:\*\*)?\(?(?:\d{1,2}|[a-z])[.)]|#{1,6}(?: \d{1,2}[.)])?)[ \t]+(?:\[[ x]\] )?)?"
)
_LINE_MARKER = re.compile(_MARKER)
# A line that starts in lower case goes on from the line above, unless that one ended.
_LINE = re.compile(r"\S(?:.|(?<![.!?:|\n])\n(?=[ \t]*[a-z]{2}))*")
_TABLE_RULE = re.compile(r"(?=.*\|)(?=.*--)[-|: \t\r]+")
_HEADING = re.compile(r"#{1,6} .*|\*\*[^*]{1,60}[^*.!]\*\*:?", re.DOTALL)
_CODE_OR_END = re.compile(
    r"""`[^`\n]{1,200}`|(?P<end>[.!?…][*_"'”’)\]]{0,4}(?=\s)|[。！？]+|(?<=[다요])\.(?=[가-힣]))"""
)
_ABBREVIATION = re.compile(
    r"(?:\b(?i:e\.g|i\.e|vs|cf|approx|incl|fig|mrs?|dr|prof|st|z\.b)|\bU\.[SK]|(?<!\w )(?<!°)\b[A-Z])\.$"
)
_MAYBE_ABBREVIATION = re.compile(
    r"(?i)(?:\b(?:etc|inc|ltd|no|min|max|sec|jan|feb|aug|sept?|oct|nov|dec|al|[ap]\.m)|\.\.)\.$"
)
_GOES_ON = re.compile(r"\s+[a-z\d($]")

_LINK = re.compile(r"\[([^\[\]]{1,200})\]\([^()\s]{1,500}\)")
_LABEL = re.compile(
    r"https?://[^\s)>가-힣]+|\[\^?\d{1,2}\]|(?<!\w)\(\d\)|(?<![A-Za-z\d])O\d{1,2}(?![A-Za-z\d])"
    r"|(?i:\b(?:objection|exhibit|claim|step|option|point|round|phase|item|reason)s? #?\d{1,2}"
    r"(?:(?:, and |, | and |[-–])\d{1,2}(?= *(?:[,:.)]|and|are|both)))*(?![\d%]|[.,]\d))"
    r"|\b(?:Option|Plan|Approach) [A-D]\b"
    r"|(?:반론|반박|이의|지적|주장|옵션|방안|단계) ?\d{1,2}(?![\d%개건가]|[.,]\d)번?"
    r"|\d{1,2}번째? (?:반론|반박|이의|지적|주장)|(?<!\d)\d단계(?=[:.])"
)


@dataclass(frozen=True)
class Sentence:
    start: int
    end: int
    is_heading: bool = False


def split(markdown: str) -> list[Sentence]:
    """Split into sentences. Everything but white space belongs to exactly one."""
    sentences: list[Sentence] = []
    for line in _LINE.finditer(markdown):
        text = line[0].rstrip()
        end = line.start() + len(text)
        if sentences and _TABLE_RULE.fullmatch(text):
            sentences[-1] = Sentence(sentences[-1].start, end, is_heading=True)
        elif _HEADING.fullmatch(text):
            sentences.append(Sentence(line.start(), end, is_heading=True))
        elif text.startswith("|"):
            sentences.append(Sentence(line.start(), end))
        else:
            sentences += _split_prose(markdown, line.start(), end)
    return sentences


def _split_prose(markdown: str, start: int, end: int) -> Iterator[Sentence]:
    marker = _LINE_MARKER.match(markdown, start, end)
    for stop in _CODE_OR_END.finditer(markdown, marker.end() if marker else start, end):
        if stop["end"] and not _is_abbreviation(markdown, stop.end()):
            yield Sentence(start, stop.end())
            start = stop.end()
            while start < end and markdown[start].isspace():
                start += 1
    if start < end:
        yield Sentence(start, end)


def _is_abbreviation(text: str, stop: int) -> bool:
    before = text[max(0, stop - 10) : stop]
    return bool(
        _ABBREVIATION.search(before) or (_MAYBE_ABBREVIATION.search(before) and _GOES_ON.match(text, stop))
    )


def _plain(markdown: str) -> str:
    """Without list markers, emphasis, addresses and labels such as "O1". Inline code keeps its backticks."""
    text = _LINE_MARKER.sub("", normalised(markdown), count=1)
    text = _LINK.sub(r"\1", text).replace("*", "").replace("~~", "")
    return " ".join(_LABEL.sub(" ", text).split())


class Statement:
    def __init__(self, markdown: str, is_heading: bool = False) -> None:
        self.text = _plain(markdown)
        self.words = content_words(self.text)
        self.quantities = quantities_in(self.text)
        self.is_filler = is_heading or self.text.endswith(("?", ":")) or not self.words
        """A heading, a lead-in or a bare label, which needs no claim of its own."""


def statements_in(markdown: str) -> list[Statement]:
    return [Statement(markdown[each.start : each.end], each.is_heading) for each in split(markdown)]
