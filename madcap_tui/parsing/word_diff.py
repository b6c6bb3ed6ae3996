"""Word-level differences between two texts, as spans to highlight."""

import re

from madcap_tui.parsing.words.stems import content_words

Spans = list[tuple[int, int]]

_WORD = re.compile(r"\w+(?:[.,'’]\w+)*")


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
