"""Finds where a model's quotation stands in a text."""

import re

# A model that copies words leaves out the Markdown around them, and straightens or curls their quotes.
_IGNORED = re.compile(r"""[\s*`"'“”‘’]""")


def quoted_span(quote: str, text: str) -> tuple[int, int] | None:
    """The first place of `quote` in `text`, white space, letter case and emphasis aside."""
    wanted = _IGNORED.sub("", quote).strip(".…。").casefold()
    kept = [
        (at, folded) for at, char in enumerate(text) if not _IGNORED.match(char) for folded in char.casefold()
    ]
    start = "".join(char for _, char in kept).find(wanted) if wanted else -1
    return (kept[start][0], kept[start + len(wanted) - 1][0] + 1) if start >= 0 else None
