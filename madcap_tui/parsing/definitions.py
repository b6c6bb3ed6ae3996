"""Finds definitions and imports in source code by indents and common keywords, in any usual language."""

import re
from collections.abc import Sequence

_NAME = r"([A-Za-z_]\w*+)"
_MODIFIERS = r"(?:[\w()]++ ++){0,4}?"
_NO_DEFINITION = re.compile(
    r"(?:if|else|elif|for|foreach|while|switch|match|case|catch|except|with|using|return|yield|await|raise"
    r"|throw|new|assert|import|from|and|or|not|in|go|defer|del|lambda)\b"
)
_TYPES_AND_NAME = rf"(?:[\w<>\[\]:,?*&]++ ++){{0,6}}[*&]*+(?:\w++::)*+{_NAME}"
_FUNCTIONS = [
    re.compile(pattern)
    for pattern in (
        rf"{_MODIFIERS}(?:def|fn|func|function\*?|fun) (?:\([^()]*+\) |self\.)?{_NAME}[?!]? ?(?:$|[(<\[])",
        rf"{_MODIFIERS}{_NAME}(?::[^=]+)? ?= (?:async )?(?:function\b|\([^()]*+\)[^=]*+=>|\w++ =>)",
        # As in C and Java, with the brace on this line or on a later one.
        rf"{_TYPES_AND_NAME} ?\((?!.*(?:=>|\bfunc))[^;]*\{{$",
        rf"(?=[^(,:]* ){_TYPES_AND_NAME}\([^;()]*+\)?$",
    )
]
_TYPE = re.compile(
    rf"{_MODIFIERS}(?:class|struct|enum|trait|interface|type) {_NAME}"
    r" *+(?:$|[(:{<=\[]|(?:extends|implements|struct|interface)\b)"
)
_CONSTANT = re.compile(rf"#define {_NAME}|{_MODIFIERS}{_NAME}(?::[^=]+)? = ")
_CONTINUES = re.compile(r"[)\]{#]|where\b|\w+:$")
_CLOSES = re.compile(r"\}|end\b")
_MAX_LINE_LENGTH, _FARTHEST = 300, 2_000
_IMPORT = re.compile(
    r"""^[ \t]*+(?:(?:pub[ ])?(?:import|from|use)[ ]++(\w++)(?![^\n]*["'])
    | (?:(?:import\b|export\b|\})[^\n"']*+ | [^\n"']*\brequire[ (] | (?:\w++[ ])?(?="[\w-]++\.))
      ["']([\w@/.-]++)["'])""",
    re.MULTILINE | re.VERBOSE,
)


def function_name(line: str) -> str | None:
    """The name of the function that starts on this line, if one does."""
    text = line.strip()
    if len(text) > _MAX_LINE_LENGTH or _NO_DEFINITION.match(text):
        return None
    return next((found[1] for pattern in _FUNCTIONS if (found := pattern.match(text))), None)


def defined_name(line: str) -> str | None:
    """The name of the function, the type, or the constant at the top level that this line defines."""
    if len(line) > _MAX_LINE_LENGTH:
        return None
    found = _TYPE.match(line.strip()) or _CONSTANT.match(line)
    return function_name(line) or (found and found[found.lastindex or 1])


def enclosing_function(lines: Sequence[str], row: int, indent: int) -> range | None:
    """The rows of the innermost function that holds a line with this indent at this row, counted from 0."""
    if row < len(lines) and indent_of(lines[row]) == indent and function_name(lines[row]):
        return _function_at(lines, row)
    if not indent:
        return None
    for start in range(min(row, len(lines)) - 1, max(row - _FARTHEST, -1), -1):
        text = lines[start].strip()
        if text and indent_of(lines[start]) < indent and not _CONTINUES.match(text):
            if function_name(text):
                return _function_at(lines, start)
            if not (indent := indent_of(lines[start])):
                break
    return None


def indent_of(line: str) -> int:
    return len(line) - len(line.lstrip())


def imported_names(text: str) -> set[str]:
    """The modules and packages that the code imports, as it writes them."""
    return {bare or quoted for bare, quoted in _IMPORT.findall(text)}


def _function_at(lines: Sequence[str], start: int) -> range:
    indent, end = indent_of(lines[start]), start + 1
    for row in range(start + 1, min(start + _FARTHEST, len(lines))):
        if not (text := lines[row].strip()):
            continue
        if indent_of(lines[row]) > indent:
            end = row + 1
        elif not _CONTINUES.match(text):
            end = row + 1 if _CLOSES.match(text) and indent_of(lines[row]) == indent else end
            break
    while start and lines[start - 1].lstrip().startswith(("@", "#[")):
        start -= 1
    return range(start, end)
