"""Markdown from outside, with nothing left in it that would run or load where it is pasted."""

import re

from madcap_tui.rules.exhibits import markdown

# The start of an HTML tag, or of an image that would load by itself.
_LIVE = r"<(?=[A-Za-z/!?])|!\["
_OUTSIDE_CODE_SPANS = rf"\\.|(`+)(?!`).*?(?<!`)\1(?!`)|{_LIVE}"
_LIVE_TOKENS = {"html_block", "html_inline", "image"}


def inert(text: str) -> str:
    """Code is left as it is, unless a parser pairs its backticks otherwise and so exposes something."""
    from markdown_it import MarkdownIt

    if not re.search(_LIVE, text):
        return text
    blocks = (token.map for token in markdown().parse(text) if token.type in ("fence", "code_block"))
    code = {number for block in blocks if block for number in range(*block)}
    lines = enumerate(text.split("\n"))
    tamed = "\n".join(
        line if number in code else re.sub(_OUTSIDE_CODE_SPANS, _tamed, line) for number, line in lines
    )
    tokens = MarkdownIt("commonmark").enable("table").parse(tamed)
    exposed = {each.type for token in tokens for each in (token, *(token.children or ()))} & _LIVE_TOKENS
    return re.sub(_LIVE, _tamed, text) if exposed else tamed


def _tamed(match: re.Match[str]) -> str:
    return {"<": "&lt;", "![": "!\\["}.get(match[0], match[0])
