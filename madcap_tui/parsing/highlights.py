"""Spans to highlight: where a quotation stands in a text, and the words in which two texts differ."""

import re

from madcap_tui.parsing.words.stems import content_words

# A model that copies words leaves out the Markdown around them, and straightens or curls their quotes.
_IGNORED = re.compile(r"""[\s*`"'“”‘’]""")

Spans = list[tuple[int, int]]

_WORD = re.compile(r"\w+(?:[.,'’]\w+)*")


def quoted_span(quote: str, text: str) -> tuple[int, int] | None:
    """The first place of `quote` in `text`, white space, letter case and emphasis aside."""
    wanted = _IGNORED.sub("", quote).strip(".…。").casefold()
    kept = [
        (at, folded) for at, char in enumerate(text) if not _IGNORED.match(char) for folded in char.casefold()
    ]
    start = "".join(char for _, char in kept).find(wanted) if wanted else -1
    return (kept[start][0], kept[start + len(wanted) - 1][0] + 1) if start >= 0 else None


def absent_words(text: str, other: str) -> Spans:
    """The words of `text` that `other` lacks, ignoring order and inflection."""
    words, stems = {word.casefold() for word in _WORD.findall(other)}, content_words(other)

    def kept(word: str) -> bool:
        return word.casefold() in words or bool((stem := content_words(word)) and stem <= stems)

    return _joined(text, [match.span() for match in _WORD.finditer(text) if not kept(match[0])])


def edits(old: str, new: str) -> tuple[Spans, Spans]:
    """The words removed from `old` and those added in `new`, order counting."""
    from rapidfuzz.distance import Indel

    before, after = list(_WORD.finditer(old)), list(_WORD.finditer(new))
    steps = Indel.editops([word[0].casefold() for word in before], [word[0].casefold() for word in after])
    return (
        _joined(old, [before[step.src_pos].span() for step in steps if step.tag == "delete"]),
        _joined(new, [after[step.dest_pos].span() for step in steps if step.tag == "insert"]),
    )


def _joined(text: str, spans: Spans) -> Spans:
    joined: Spans = []
    for start, end in spans:
        if joined and text[joined[-1][1] : start] in (" ", "-", ", "):
            start = joined.pop()[0]
        joined.append((start, end))
    return joined
