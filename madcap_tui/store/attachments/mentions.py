"""Finds and completes `@path` mentions in a typed question."""

import os
import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from madcap_tui.store.attachments.git_rules import GitRules

_CODE_OR_MENTION = re.compile(
    r"""^[ \t]*(?P<fence>`{3,}+(?![^\n]*`)|~{3,}+) .*? (?:^[ \t]*(?P=fence)|\Z)
    | (?<!`)(?P<ticks>`++) [^\n]*? (?<!`)(?P=ticks)(?!`)
    | (?<![^\s(\[{,"'“‘]) @ (?: "(?P<quoted>[^"\n]+)" | (?P<bare>[^\s`,]+) )""",
    re.VERBOSE | re.MULTILINE | re.DOTALL,
)
_PUNCTUATION = r"""[.;:!?)\]}"'”’…。、？！]"""
_PARTICLE = (
    "(?:은|는|이|가|을|를|의|에|에서|에게|와|과|도|만|로|으로|랑|이랑|하고|나|이나|부터|까지|보다|처럼|요)"
)
_TAIL = re.compile(rf"{_PUNCTUATION}*(?:['’]s|(?::\d+)+(?:-\d+)?|{_PARTICLE}{{1,3}})?{_PUNCTUATION}*")
_MAX_TAIL_LENGTH = 16


def mentioned(text: str) -> list[str]:
    """The files and folders that the text names with `@`, as typed."""
    paths: list[str] = []
    for found in _CODE_OR_MENTION.finditer(text):
        readings = [found["quoted"]] if found["quoted"] else _readings(found["bare"] or "")
        paths += islice(filter(_exists, readings), 1)
    return list(dict.fromkeys(paths))


def completions(prefix: str, limit: int = 8) -> list[str]:
    """Paths that start with the prefix. Hidden ones need their dot, and ignored ones a first letter."""
    if prefix == "~":
        return ["~/"]
    typed_folder, slash, start = prefix.rpartition("/")
    try:
        folder = Path(typed_folder + slash).expanduser()
        with os.scandir(folder) as listing:
            matches = [child for child in listing if child.name.lower().startswith(start.lower())]
        matches.sort(key=lambda child: child.name)
        names = _offered(matches, GitRules() if start else GitRules.at(folder), hidden=bool(start))
        return [typed_folder + slash + name for name in islice(names, limit)]
    except (OSError, RuntimeError, ValueError):
        return []


def _offered(children: list[os.DirEntry[str]], rules: GitRules, *, hidden: bool) -> Iterator[str]:
    for child in children:
        if child.name == ".git" or (child.name.startswith(".") and not hidden):
            continue
        is_folder = os.path.isdir(child)  # noqa: PTH112 - Path.is_dir raises where access is denied
        if not rules.ignore(child.name, is_folder=is_folder):
            yield f"{child.name}/" if is_folder else child.name


def _readings(word: str) -> list[str]:
    """The paths that a word may mean: itself, then without final punctuation, line numbers or particles."""
    ends = range(len(word), max(len(word) - _MAX_TAIL_LENGTH, 0), -1)
    readings = [word[:end] for end in ends if _TAIL.fullmatch(word, end)]
    # A stray `@.` or `@/` in prose must not attach a whole tree.
    return [reading for reading in readings if reading.strip("./~") or reading in ("./", "../")]


def _exists(typed: str) -> bool:
    try:
        return Path(typed).expanduser().exists()
    except (OSError, RuntimeError):
        return False
