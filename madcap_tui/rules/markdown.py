"""The one Markdown parser."""

from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from markdown_it import MarkdownIt


@cache
def markdown() -> "MarkdownIt":
    """The one Markdown parser. Raw HTML stays text, so `List<int>` is neither lost nor run."""
    from markdown_it import MarkdownIt

    return MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"])
