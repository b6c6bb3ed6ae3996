"""Builds the markdown-it parser that the app, the terminal and the exports share."""

from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

CODE_SPAN = r"(?<!`)(`++).*?(?<!`)\1(?!`)"


@cache
def markdown() -> "MarkdownIt":
    """The shared parser. It treats as markup only what can hardly be anything else.

    Models leave `__init__`, `List<int>` and `&amp;` outside backticks, where CommonMark would eat them.
    """
    from markdown_it import MarkdownIt

    from madcap_tui.parsing.markdown.blocks import lossless_blocks
    from madcap_tui.parsing.markdown.spans import lossless_spans

    parser = MarkdownIt("commonmark", {"html": False, "maxNesting": 40})
    return parser.enable("table").use(lossless_blocks).use(lossless_spans)
