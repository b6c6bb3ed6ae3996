"""A markdown-it plugin that tells emphasis, links and escapes from code and arithmetic."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from markdown_it import MarkdownIt, rules_inline
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token

_TAGS = {"*": "em", "_": "em", "**": "strong", "__": "strong", "~~": "s"}
_RUN = re.compile(r"\*+|_+|~+")
_WORD = re.compile("[A-Za-z0-9]")
# Not after a name, a bracket or an operator, nor as the first argument of a call.
_BEFORE_OPENER = re.compile(r"""(?:\A|\s|[\[{"'*_~]|(?<![\w)\]])\(|[^\W\d]{2}:|\*/|[^\x00-\x7f])\Z""")
_AFTER_SINGLE_OPENER = re.compile(r"""[^\W_]|[`"'(\[$*]|[^\x00-\x7f]""")
_BEFORE_SINGLE_CLOSER = re.compile(r"""[^\W_]|[`"')\].!?:%*]|[^\x00-\x7f]""")
# An assignment, a product, Python's arguments, C's pointers, and `*table or t.*`.
_CODE_BETWEEN_STARS = re.compile(
    r"=|\w\*\w|\Aargs\W|\s(?:char|void|int|float|double|FILE|\w+_t)\Z|\A[a-z].*\.\Z"
)
_PHRASE = re.compile(r"[A-Z].*\s.*|.*\s.*[.!?:)]|\w+ \w+|[^\x00-\x7f].*\s.*", re.DOTALL)
_ESCAPED_EMPHASIS = re.compile(r"(?<!\S)((?:\\\*){1,2})(\w[\w ]{0,200}+)\1")
_WEB_ADDRESS = re.compile(r"\((?:https?://|mailto:)(?:[^\s()]|\([^\s()]*+\))++\)")
_RELATIVE_ADDRESS = re.compile(r"\((?:#[\w-]++|[\w./-]+\.(?:md|html)(?:#[\w-]++)?)\)")
_AUTOLINK = re.compile("<https?://")


class _Delimiter(NamedTuple):
    token: Token
    start: int
    end: int


def lossless_spans(parser: MarkdownIt) -> None:
    parser.disable(["entity", "image"])
    parser.inline.ruler.at("escape", _escaped_emphasis)
    parser.inline.ruler.at("emphasis", _run_of_marks)
    parser.inline.ruler.at("link", _link)
    parser.inline.ruler.at("autolink", _autolink)
    parser.inline.ruler2.at("emphasis", _pair_marks)
    # These would show an address with its percent signs decoded, and again beside it as written.
    vars(parser).update(normalizeLink=str, normalizeLinkText=str)


def _escaped_emphasis(state: StateInline, silent: bool) -> bool:
    r"""A backslash belongs to a path or a pattern, except in `\*this\*`."""
    if not (escaped := _ESCAPED_EMPHASIS.match(state.src, state.pos, state.posMax)):
        return False
    if not silent:
        state.push("text", "", 0).content = escaped[0].replace("\\", "")
    state.pos = escaped.end()
    return True


def _link(state: StateInline, silent: bool) -> bool:
    """`handlers[i](event)` is a call: a link needs an address. An image stays text, and is never loaded."""
    source, start = state.src, state.pos
    if source[start] != "[" or source[start - 1 : start] == "!":
        return False
    if (end := state.md.helpers.parseLinkLabel(state, start, True)) <= start + 1:
        return False
    relative = _RELATIVE_ADDRESS.match(source, end + 1) and not _WORD.match(source[start - 1 : start])
    return bool(relative or _WEB_ADDRESS.match(source, end + 1)) and rules_inline.link(state, silent)


def _autolink(state: StateInline, silent: bool) -> bool:
    """To CommonMark, `<std::string>` is an address too."""
    return bool(_AUTOLINK.match(state.src, state.pos)) and rules_inline.autolink(state, silent)


def _run_of_marks(state: StateInline, silent: bool) -> bool:
    """Each run becomes text, which `_pair_marks` may turn into a tag."""
    if silent or not (run := _RUN.match(state.src, state.pos, state.posMax)):
        return False
    # Three stars are two marks, and which of them is the inner one shows only when they are paired.
    for _ in range(2 if run[0] == "***" else 1):
        token = state.push("text", "", 0)
        token.meta["span"] = run.span()
    token.content = run[0]
    state.pos = run.end()
    return True


def _pair_marks(state: StateInline) -> None:
    """A mark closes the latest like it. Those in a link's text pair only there."""
    scopes: list[dict[str, _Delimiter]] = [{}]
    for mark in _marks(state, scopes):
        waiting, sign = scopes[-1], mark.token.content
        if (opener := waiting.get(sign)) and _closes(state.src, opener, mark):
            scopes[-1] = {each: other for each, other in waiting.items() if other.start < opener.start}
            if _is_emphasis(sign, state.src[opener.end : mark.start]):
                _make_tag(opener.token, 1)
                _make_tag(mark.token, -1)
        elif sign in _TAGS and _opens(state.src, mark):
            waiting[sign] = mark


def _marks(state: StateInline, scopes: list[dict[str, _Delimiter]]) -> Iterator[_Delimiter]:
    tokens = iter(state.tokens)
    for token in tokens:
        if token.type == "link_open":
            scopes.append({})
        elif token.type == "link_close":
            scopes.pop()
        elif span := token.meta.pop("span", None):
            start, end = span
            if token.content:
                yield _Delimiter(token, start, end)
                continue
            second, waiting = next(tokens), scopes[-1]
            second.meta.clear()
            bold_is_inner = "**" in waiting and "*" in waiting and waiting["**"].start > waiting["*"].start
            token.content, second.content = ("**", "*") if bold_is_inner else ("*", "**")
            yield _Delimiter(token, start, start + len(token.content))
            yield _Delimiter(second, start + len(token.content), end)


def _opens(source: str, mark: _Delimiter) -> bool:
    before, after = source[mark.start - 1 : mark.start], source[mark.end : mark.end + 1]
    if not after.strip() or not _BEFORE_OPENER.search(source, max(0, mark.start - 3), mark.start):
        return False
    if mark.token.content in ("**", "~~"):
        return True
    # In any script, a star between two words multiplies them. After `=`, it follows a pointer.
    if before.isalnum() or source.endswith("= ", 0, mark.start):
        return False
    return bool(_AFTER_SINGLE_OPENER.match(after))


def _closes(source: str, opener: _Delimiter, mark: _Delimiter) -> bool:
    before, after = source[mark.start - 1], source[mark.end : mark.end + 1]
    if before.isspace() or before == "/":
        return False
    if mark.token.content == "**":
        is_initial = mark.start - opener.end == 1 and before.isupper()
        return is_initial or not _WORD.match(after)
    if _WORD.match(after) or after in ("(", "-"):
        return False
    return mark.token.content == "~~" or bool(_BEFORE_SINGLE_CLOSER.match(before))


def _is_emphasis(sign: str, inside: str) -> bool:
    prose = "".join(inside.split("`")[::2])
    if not inside.strip("*_~") or not _brackets_open_first(prose):
        return False
    if sign == "*":
        return not _CODE_BETWEEN_STARS.search(prose)
    return sign in ("**", "~~") or (
        "_" not in prose and bool(_PHRASE.fullmatch(inside[:100] + inside[100:][-100:]))
    )


def _brackets_open_first(text: str) -> bool:
    """Not so between the stars of `(*p) and (q*)`."""
    return not (-1 < text.find(")") < text.find("(") and text.rfind(")") < text.rfind("("))


def _make_tag(token: Token, nesting: int) -> None:
    token.tag, token.markup, token.content = _TAGS[token.content], token.content, ""
    token.type, token.nesting = (f"{token.tag}_open", 1) if nesting > 0 else (f"{token.tag}_close", -1)
