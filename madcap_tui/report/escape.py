"""Escapes outside text as standard Markdown, which shows every character and runs or loads nothing."""

import re
from itertools import groupby

from madcap_tui.core.text import one_line, printable
from madcap_tui.parsing.exhibits import fenced
from madcap_tui.parsing.markdown.parser import CODE_SPAN, markdown

_PUNCTUATION = r"[!-/:-@\[-`{-~]"
# What GitHub could take for markup anywhere in a line. The rest is left alone, so that the source reads well.
_MARKUP = re.compile(
    rf"\\(?={_PUNCTUATION}|\Z)|[`~]|(?<! )\*|\*(?! )|(?<![^\W_])_|_(?![^\W_])|<(?![ =])|&(?=#?\w+;)"
    r"|\](?=[(:]|\Z)|\[(?=\^)|\$(?=[^\s$][^$]*+\$(?!\w))|(?<!\S)#(?=#*+\s*+\Z)"
)
_BLOCK_START = re.compile(r"\A(?:\d{1,9}(?=[.)](?:\s|\Z))|(?=[#>=|]|[-+](?:\s|\Z)|[-:][-:|\s]*+\Z))")
# GitHub links a bare address before it reads escapes, so it would show their backslashes.
_ADDRESS = re.compile(r"""(https?://(?:(?!&#?\w+;)[^\s<>`\\|])+(?<![.,:;!?'")\]]))""")


def inline(text: str) -> str:
    """Escape plain text onto one line. Only code spans are markup, so `__init__` keeps its name."""
    return _line(one_line(text))


def plain(text: str) -> str:
    """Escape plain text and keep its lines. Those that are fenced or indented are shown as code."""
    text = printable(text).strip("\n").rstrip()
    lines, parts, done = text.split("\n"), [], 0
    for token in markdown().parse(text) if "```" in text or "~~~" in text else ():
        if token.type == "fence" and token.map and not token.level:
            parts += [*_paragraphs(lines[done : token.map[0]]), code_block(token.content, token.info)]
            done = token.map[1]
    return joined(*parts, *_paragraphs(lines[done:]))


def after(lead: str, text: str) -> str:
    """Put plain text on the line of `lead`, or below it if it has lines of its own to keep."""
    return joined(lead, quoted(plain(text))) if "\n" in text.strip() else f"{lead} {inline(text)}"


def quoted(source: str) -> str:
    """Make a quotation of Markdown that is already escaped."""
    return "\n".join(f"> {line}" if line else ">" for line in source.split("\n")) if source else ""


def item(marker: str, source: str) -> str:
    """Make a list item of Markdown that is already escaped."""
    first, *rest = source.split("\n")
    margin = " " * (len(marker) + 1)
    return "\n".join([f"{marker} {first}".rstrip(), *(line and margin + line for line in rest)])


def grid(head: list[str], rows: list[list[str]], rules: list[str] | None = None) -> str:
    """Make a table of cells that are already escaped."""
    lines = (head, rules or ["---"] * len(head), *rows)
    return "\n".join("| " + " | ".join(cell.replace("|", "\\|") for cell in line) + " |" for line in lines)


def code_block(code: str, info: str = "") -> str:
    return fenced(printable(code), one_line(info.replace("`", "")).lstrip("~"))


def joined(*blocks: str) -> str:
    return "\n\n".join(filter(None, blocks))


def escaped(text: str, *, starts_line: bool, ends_line: bool, in_link: bool = False) -> str:
    """Escape one line, so that nothing in it is markup."""
    line = (
        re.sub(rf"[\[\]]|{_MARKUP.pattern}", r"\\\g<0>", text) if in_link else _outside_links(text, ends_line)
    )
    if starts_line and (start := _BLOCK_START.match(line)):
        at = start.end()
        return f"&#124;{line[1:]}" if line.startswith("|") else f"{line[:at]}\\{line[at:]}"
    return line


def _outside_links(text: str, ends_line: bool) -> str:
    parts = _ADDRESS.split(text)
    safe = [_MARKUP.sub(r"\\\g<0>", part) for part in parts]
    for place in range(1, len(parts), 2):
        rest, space, _ = parts[place + 1].partition(" ")
        if _MARKUP.search(parts[place] + rest) or not (space or ends_line):
            safe[place] = f"<{parts[place]}>"
    return "".join(safe)


def _line(text: str) -> str:
    parts, done = [], 0
    for span in re.finditer(CODE_SPAN, text):
        parts += [escaped(text[done : span.start()], starts_line=not done, ends_line=False), span[0]]
        done = span.end()
    return "".join([*parts, escaped(text[done:], starts_line=not done, ends_line=True)])


def _paragraphs(lines: list[str]) -> list[str]:
    paragraphs = [list(group) for filled, group in groupby(lines, lambda line: bool(line.strip())) if filled]
    return [
        code_block("\n".join(each))
        if any(line[0] in " \t" for line in each)
        else "  \n".join(_line(line.rstrip()) for line in each)
        for each in paragraphs
    ]
