"""The one parser for the Markdown that models write."""

from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

CODE_SPAN = r"(?<!`)(`++).*?(?<!`)\1(?!`)"


@cache
def markdown() -> "MarkdownIt":
    """Takes for markup only what can hardly be anything else, so that no other character is lost.

    Models leave `__init__`, `List<int>` and `&amp;` outside backticks, where CommonMark would eat them.
    """
    from markdown_it import MarkdownIt

    from madcap_tui.parsing.markdown.blocks import lossless_blocks
    from madcap_tui.parsing.markdown.spans import lossless_spans

    parser = MarkdownIt("commonmark", {"html": False, "maxNesting": 40})
    return parser.enable("table").use(lossless_blocks).use(lossless_spans)
