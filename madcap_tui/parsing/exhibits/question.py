"""Finds the data in a question: fenced, on lines of its own, or within a sentence."""

import re
from collections.abc import Callable, Iterator, Sequence

from madcap_tui.parsing.exhibits.blocks import data_blocks
from madcap_tui.parsing.exhibits.inline import data_in_sentences
from madcap_tui.parsing.exhibits.span import DataSpan, language_of

Finder = Callable[[str], Iterator[DataSpan]]

# Looser than Markdown, since people open a fence at the end of a sentence and close it after the code.
_FENCE = re.compile(
    r"(?:^(?P<margin>[ \t>]*+)(?=`)|^ {0,3}(?=~{3,}+ ?[\w+#.-]*+\r?$)|(?<=[^`\n])(?=`{3,}+[\w+#.-]*+ *+\r?$))"
    r"(?P<fence>(?P<mark>[`~])(?P=mark){2,}+)(?P<tag>[^`\n]*+)\n(?P<body>(?s:.*?))"
    r"(?:^[ \t>]*+(?P=fence)(?P=mark)*+(?!\w)|(?<=[^`~\s])(?=`)(?P=fence)(?=[ \t?]*+\r?$)|\Z)",
    re.MULTILINE,
)


def data_in_question(question: str) -> Iterator[DataSpan]:
    return _search_with(question, 0, [_fences, data_blocks, data_in_sentences])


def _search_with(text: str, offset: int, finders: Sequence[Finder]) -> Iterator[DataSpan]:
    """Each finder searches what those before it have left."""
    if not finders or not text.strip():
        return
    done = 0
    for span in finders[0](text):
        yield from _search_with(text[done : span.start], offset + done, finders[1:])
        yield span._replace(start=offset + span.start, end=offset + span.end)
        done = span.end
    yield from _search_with(text[done:], offset + done, finders[1:])


def _fences(text: str) -> Iterator[DataSpan]:
    for match in _FENCE.finditer(text):
        lines = match["body"].splitlines(keepends=True)
        if content := "".join(line.removeprefix(match["margin"] or "") for line in lines):
            yield DataSpan(match.start(), match.end(), content, language_of(match["tag"]))
