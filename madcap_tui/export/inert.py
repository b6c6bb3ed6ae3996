"""Outside text as Markdown, with nothing left in it that would run, load or reach beyond its own place."""

import re

from madcap_tui.rules.markdown import markdown
from madcap_tui.text import one_line, printable

# The start of an HTML tag, of an image that would load by itself, or of a definition of a link or
# footnote, which would vanish from its place and hold for the whole document.
_LIVE = r"<(?=[A-Za-z/!?])|!\[|\](?=:)"
# Arithmetic that would pass for emphasis or a strike: 2*5*3 must not read as 253.
_POWER = r"(?<=[A-Za-z\d)])\*\*(?=\d|[a-z](?![A-Za-z]))"
_SIGNS = rf"(?<=[A-Za-z\d)])\*(?=[A-Za-z\d(])|{_POWER}|(?<!~)~(?=[\d$])"
_TAMED = {"<": "&lt;", "![": "!\\[", "]": "\\]", "*": "\\*", "**": "\\*\\*", "~": "\\~"}
_CODE_SPAN = r"(?<!`)(`+)(?!`).*?(?<!`)\1(?!`)"
_LIVE_TOKENS = {"html_block", "html_inline", "image"}
_MARKUP = r"[\\`*\[<~]|(?<![^\W_])_|_(?![^\W_])|&(?=#?\w+;)|^[#>]|^[-+](?=[ -]|$)|(?<= )#(?=#*$)"


def inline(text: str) -> str:
    """On one line, and read as it is written: only code spans are markup, so `__init__` keeps its name."""
    escaped = re.sub(f"{_CODE_SPAN}|{_MARKUP}", _escaped, one_line(text))
    return re.sub(r"^(\d+)([.)](?: |$))", r"\1\\\2", escaped)


def quoted(text: str) -> str:
    """A model's Markdown as a quotation, which also ends any fence that it leaves open."""
    lines = _inert(printable(text).strip()).split("\n") if text.strip() else []
    return "\n".join(f"> {line}" if line else ">" for line in lines)


def after(lead: str, text: str) -> str:
    """`text` on the line of `lead`, or below it if it has lines of its own to keep."""
    return joined(lead, quoted(text)) if "\n" in text else f"{lead} {inline(text)}"


def joined(*blocks: str) -> str:
    return "\n\n".join(filter(None, blocks))


def _escaped(match: re.Match[str]) -> str:
    return match[0] if match[1] else _TAMED.get(match[0], f"\\{match[0]}")


def _inert(text: str) -> str:
    """Code is left as it is, unless a parser pairs its backticks otherwise and so exposes something."""
    from markdown_it import MarkdownIt

    if not re.search(f"{_LIVE}|{_SIGNS}", text):
        return text
    blocks = (token.map for token in markdown().parse(text) if token.type in ("fence", "code_block"))
    code = {number for block in blocks if block for number in range(*block)}
    tamed = "\n".join(
        line if number in code else re.sub(rf"\\.|{_CODE_SPAN}|{_LIVE}|{_SIGNS}", _tamed, line)
        for number, line in enumerate(text.split("\n"))
    )
    tokens = MarkdownIt("commonmark").enable("table").parse(tamed)
    exposed = {each.type for token in tokens for each in (token, *(token.children or ()))} & _LIVE_TOKENS
    return re.sub(_LIVE, _tamed, text) if exposed else tamed


def _tamed(match: re.Match[str]) -> str:
    return _TAMED.get(match[0], match[0])
