"""Compares texts line by line with git's algorithm, without writing their text to disk."""

from collections.abc import Sequence

from madcap_tui.core.changes import Hunk
from madcap_tui.core.processes import scratch_folder
from madcap_tui.parsing.diffs import parse_diff
from madcap_tui.tools.git.command import Git


def line_diffs(git: Git, pairs: Sequence[tuple[Sequence[str], Sequence[str]]]) -> list[list[Hunk]]:
    """The hunks of each pair of old and new lines. They hold placeholders, which `with_text` replaces.

    Git's diff of the files themselves would follow the user's settings and the change's own attributes,
    fail on UTF-16, and give only pieces, in which a secret is harder to tell than in a whole file.
    """
    with scratch_folder() as parent:
        folders = [parent / name for name in "ab"]
        for folder in folders:
            folder.mkdir()
        for index, pair in enumerate(pairs):
            distinct = enumerate({*pair[0], *pair[1]})
            placeholders = {line: _placeholder(line, number) for number, line in distinct}
            for folder, lines in zip(folders, pair, strict=True):
                (folder / str(index)).write_bytes("".join(map(placeholders.__getitem__, lines)).encode())
        found = {patch.path: patch.hunks for patch in parse_diff(git.compare_folders(parent, "a", "b"))}
    return [found.get(str(index), []) for index in range(len(pairs))]


def with_text(hunk: Hunk, old: Sequence[str], new: Sequence[str]) -> Hunk:
    """The hunk with the lines of these texts, which are numbered like those that were compared."""
    lines, old_number = [], hunk.old_start
    for margin, number, _ in hunk.numbered():
        lines.append(margin + (old[old_number - 1] if margin == "-" else new[number - 1]))
        old_number += margin != "+"
    return hunk.model_copy(update={"lines": tuple(lines)})


def _placeholder(line: str, number: int) -> str:
    """Indents and blank lines stay, since git places the edges of a hunk by them."""
    rest = line.lstrip(" \t")
    return f"{line[: len(line) - len(rest)]}{number if rest else ''}\n"
