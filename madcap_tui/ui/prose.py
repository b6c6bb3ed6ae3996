"""Markdown as rows of a sheet. Links are shown, never followed, and raw HTML stays text."""

from functools import lru_cache
from typing import TYPE_CHECKING

from textual.content import Content

from madcap_tui.rules.cutting import blocks
from madcap_tui.rules.markdown import markdown
from madcap_tui.text import printable
from madcap_tui.ui.sheet import BLANK, Grid, Indented, Part, Row, Sheet, line, plain, spaced

if TYPE_CHECKING:
    from markdown_it.tree import SyntaxTreeNode as Node

_INLINE_STYLES = {"strong": "bold", "em": "italic", "s": "strike", "link": "underline"}
_BAR = Content.styled("▏ ", "$line")


def prose(text: str) -> list[Part]:
    """Blocks are drawn one by one and remembered, so that only the last is redone while a reply streams."""
    return spaced(map(_block_rows, blocks(text)))


def bare(text: str) -> str:
    """The words of a little Markdown, without its marks."""
    return printable(_words(_tree(text))) or text


def _words(node: "Node") -> str:
    if node.token and not node.children:
        return "\n" if node.type.endswith("break") else node.content
    parts = map(_words, node.children)
    if node.type == "inline" or not (node.is_root or node.block):
        return "".join(parts)
    return (" | " if node.type == "tr" else "\n").join(part.rstrip() for part in parts if part)


def _tree(text: str) -> "Node":
    from markdown_it.tree import SyntaxTreeNode

    return SyntaxTreeNode(markdown().parse(text))


def code_blocks(text: str) -> list[str]:
    return [token.content for token in markdown().parse(text) if token.type == "fence"]


@lru_cache(maxsize=512)
def _block_rows(block: str) -> list[Part]:
    return spaced(map(_rows, _tree(block).children))


def _rows(node: "Node") -> list[Part]:
    match node.type:
        case "heading":
            return [Row(_inline(node).stylize("bold"))]
        case "fence" | "code_block":
            return [Indented(Row(_code(node.content, node.info)), _BAR, repeats=True)]
        case "bullet_list" | "ordered_list":
            first = int(node.attrs.get("start", 1))
            marks = (
                f"{number}. " if node.type == "ordered_list" else "• "
                for number in range(first, first + len(node.children))
            )
            return [
                Indented(_item(item), plain(mark, "$muted"))
                for item, mark in zip(node.children, marks, strict=True)
            ]
        case "blockquote":
            return [Indented(Sheet(spaced(map(_rows, node.children))), _BAR, repeats=True)]
        case "table":
            return _table(node)
        case "hr":
            return [line("───", "$line")]
        case _:
            return [Row(_inline(node))]


def _item(item: "Node") -> Part:
    return Sheet([row for child in item.children for row in _rows(child)] or [BLANK])


def _table(node: "Node") -> list[Part]:
    head, *body = [
        [_inline(cell) for cell in row.children] for part in node.children for row in part.children
    ]
    return [Grid([[cell.stylize("bold") for cell in head], *body])]


def _code(code: str, info: str) -> Content:
    from textual.highlight import highlight

    return highlight(printable(code), language=info.strip().partition(" ")[0] or "text", tab_size=4)


def _inline(node: "Node") -> Content:
    match node.type:
        case "text":
            return plain(node.content)
        case "code_inline":
            return plain(node.content, "$accent")
        case "softbreak" | "hardbreak":
            return Content("\n")
    content = Content("").join(map(_inline, node.children))
    if style := _INLINE_STYLES.get(node.type):
        content = content.stylize(style)
    address = str(node.attrs.get("href") or node.attrs.get("src") or "")
    return content + plain(f" ({address})", "$muted") if address not in ("", content.plain) else content
