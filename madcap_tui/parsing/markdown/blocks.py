"""A markdown-it plugin for quotations, lists and tables that drops no sign, number or cell."""

import re
from collections.abc import Callable

from markdown_it import MarkdownIt, rules_block
from markdown_it.rules_block import StateBlock
from markdown_it.rules_core import StateCore
from markdown_it.token import Token

from madcap_tui.parsing.markdown.parser import CODE_SPAN

_BlockRule = Callable[[StateBlock, int, int, bool], bool]

# The parser drops whatever lies deeper than its `maxNesting`.
_DEEPEST = 20
_CRON = r"\*\s+\*\s"
_PIPE = r"(?P<pipe>(?<!\\)\|)"
# From the likeliest reading of a row with too many pipes: some are in code, or else within a word.
_SEPARATORS = (
    re.compile(_PIPE),
    re.compile(f"{CODE_SPAN}|{_PIPE}"),
    re.compile(rf"{CODE_SPAN}|(?P<pipe>(?<!\S)\|(?!\S))"),
)


def lossless_blocks(parser: MarkdownIt) -> None:
    interrupts = ["paragraph", "reference", "blockquote"]
    ruler = parser.disable("reference").block.ruler
    ruler.at("table", _table, {"alt": ["paragraph", "reference"]})
    ruler.at(
        "blockquote",
        _unless(r"\s*>(?:\S|\s\d++(?![.)]\s))", rules_block.blockquote),
        {"alt": [*interrupts, "list"]},
    )
    ruler.at("hr", _unless(rf"\s*{_CRON}+\*\s+\*", rules_block.hr), {"alt": [*interrupts, "list"]})
    ruler.at("list", _unless(rf"\+|\s*{_CRON}", rules_block.list_block), {"alt": interrupts})
    parser.core.ruler.after("block", "numbers", _keep_numbers)


def _unless(pattern: str, rule: _BlockRule) -> _BlockRule:
    """Skip `rule` on lines that match `pattern`: `>= 3`, diffs and crontabs only start like markup."""
    lookalike = re.compile(pattern)

    def guarded(state: StateBlock, first: int, last: int, silent: bool) -> bool:
        if state.level > _DEEPEST or lookalike.match(state.src, state.bMarks[first], state.eMarks[first]):
            return False
        return rule(state, first, last, silent)

    return guarded


def _table(state: StateBlock, first: int, last: int, silent: bool) -> bool:
    """Parse a table, keeping cells beyond the header's, which the stock rule drops."""
    before = len(state.tokens)
    if not rules_block.table(state, first, last, silent):
        return False
    rows: dict[int, list[Token]] = {}
    for token in state.tokens[before:]:
        if token.type == "inline" and token.map:
            rows.setdefault(token.map[0], []).append(token)
    for number, cells in rows.items():
        line = state.src[state.bMarks[number] + state.tShift[number] : state.eMarks[number]]
        for cell, content in zip(cells, _cells(line, len(cells)), strict=False):
            cell.content = content.strip().replace("\\|", "|")
    return True


def _cells(line: str, columns: int) -> list[str]:
    """Split a row into cells. If no reading gives one for each column, the last takes the rest."""
    row = re.sub(r"\A\||(?<!\\)\|\Z", "", line.strip())
    readings = [[each.start() for each in pattern.finditer(row) if each["pipe"]] for pattern in _SEPARATORS]
    cuts = next((each for each in readings if len(each) == columns - 1), readings[1])[: columns - 1]
    cells = [row[start + 1 : end] for start, end in zip([-1, *cuts], [*cuts, len(row)], strict=True)]
    return cells + [""] * (columns - len(cells))


def _keep_numbers(state: StateCore) -> None:
    """Start a new list where the numbers jump, so that "404." and "500." are not shown as 404 and 405."""
    tokens: list[Token] = []
    last_numbers: dict[int, int] = {}
    for token in state.tokens:
        if token.type == "ordered_list_open":
            last_numbers.pop(token.level + 1, None)
        elif token.type == "list_item_open" and token.info:
            number, last = int(token.info), last_numbers.get(token.level)
            if last is not None and number != last + 1 and not number == last == 1:
                level = token.level - 1
                tokens += [
                    Token("ordered_list_close", "ol", -1, level=level, block=True),
                    Token("ordered_list_open", "ol", 1, {"start": number}, level=level, block=True),
                ]
            last_numbers[token.level] = number
        tokens.append(token)
    state.tokens = tokens
