"""Rewrites a model's Markdown so that any renderer shows what the app shows."""

import re
from itertools import groupby

from markdown_it.token import Token
from markdown_it.tree import SyntaxTreeNode as Node

from madcap_tui.core.text import printable
from madcap_tui.parsing.markdown.parser import markdown
from madcap_tui.report.escape import code_block, escaped, grid, item, joined, quoted

# The export's own headings take the first three levels, so that no model's can pass for one of them.
_OWN_LEVELS = 3
_SIGNS = {"em": "*", "strong": "**", "s": "~~"}
_RULES = {"text-align:left": ":--", "text-align:center": ":-:", "text-align:right": "--:"}


def prose(text: str) -> str:
    return joined(*_blocks(Node(markdown().parse(printable(text)))))


def _blocks(parent: Node) -> list[str]:
    """Write each child block. Lists in a row alternate their markers, or they would be read as one."""
    return [
        _block(node, other_marker=place % 2 == 1)
        for _, alike in groupby(parent.children, lambda node: node.type)
        for place, node in enumerate(alike)
    ]


def _block(node: Node, *, other_marker: bool) -> str:
    match node.type:
        case "heading":
            level = min(6, max(int(node.tag[1]) + 1, _OWN_LEVELS + 1))
            return f"{'#' * level} {_spans(node, ' ')}"
        case "fence" | "code_block":
            return code_block(node.content, node.info)
        case "bullet_list":
            return _list(node, ["*" if other_marker else "-"] * len(node.children))
        case "ordered_list":
            first, dot = int(node.attrs.get("start", 1)), ")" if other_marker else "."
            return _list(node, [f"{first + place}{dot}" for place in range(len(node.children))])
        case "blockquote":
            return quoted(joined(*_blocks(node))) or ">"
        case "table":
            head, *body = (row.children for part in node.children for row in part.children)
            rules = [_RULES.get(str(cell.attrs.get("style")), "---") for cell in head]
            return grid(list(map(_spans, head)), [list(map(_spans, row)) for row in body], rules)
        case "hr":
            return "___"
    return _spans(node)


def _list(node: Node, markers: list[str]) -> str:
    items = [item(marker, _item_body(each)) for marker, each in zip(markers, node.children, strict=True)]
    return ("\n\n" if any("\n\n" in each for each in items) else "\n").join(items)


def _item_body(node: Node) -> str:
    blocks = _blocks(node)
    is_tight = len(blocks) == 2 and node.children[0].hidden and re.match(r"(?:-|1\.) \S", blocks[1])
    return "\n".join(blocks) if is_tight else joined(*blocks)


def _spans(parent: Node, line_break: str = "  \n") -> str:
    inline = parent.children[0].token
    tokens = [each for each in (inline and inline.children) or () if each.type != "text" or each.content]
    parts: list[str] = []
    addresses: list[str] = []
    for token in tokens:
        if token.type == "text":
            starts_line = not parts or parts[-1].endswith("\n")
            parts.append(
                escaped(
                    token.content,
                    starts_line=starts_line,
                    ends_line=token is tokens[-1],
                    in_link=bool(addresses),
                )
            )
        elif token.type == "code_inline":
            parts.append(_code_span(token.content))
        elif token.type == "link_open":
            addresses.append(re.sub(r"[()<>\\]|&(?=#?\w+;)", r"\\\g<0>", str(token.attrs["href"])))
            if parts and parts[-1].endswith("!"):
                parts[-1] = parts[-1][:-1] + "\\!"
            parts.append("[")
        elif token.type == "link_close":
            parts.append(f"]({addresses.pop()})")
        else:
            parts.append(_SIGNS.get(token.tag, line_break))
    _separate_emphasis(tokens, parts)
    return "".join(parts)


def _code_span(code: str) -> str:
    ticks = "`" * (max(map(len, re.findall("`+", code)), default=0) + 1)
    gap = " " if "`" in code or (code.strip() and code[0] == code[-1] == " ") else ""
    return f"{ticks}{gap}{code}{gap}{ticks}"


def _separate_emphasis(tokens: list[Token], parts: list[str]) -> None:
    """Write a letter beside an emphasis sign as an entity, which counts as punctuation.

    CommonMark ignores a sign between punctuation and a letter, as in Korean's `**(요점)**은`.
    """
    for place, token in enumerate(tokens[1:-1], 1):
        if token.tag in _SIGNS:
            before, after = parts[place - 1], parts[place + 1]
            if token.nesting > 0 and _is_letter(before[-1]) and not after[0].isalnum():
                parts[place - 1] = f"{before[:-1]}&#{ord(before[-1])};"
            elif token.nesting < 0 and _is_letter(after[0]) and not before[-1].isalnum():
                parts[place + 1] = f"&#{ord(after[0])};{after[1:]}"


def _is_letter(character: str) -> bool:
    """Whether GitHub takes it for a letter, as it does an emoji."""
    return not character.isspace() and (character.isalnum() or not character.isascii())
