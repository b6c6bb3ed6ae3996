"""Reads both sides of each changed file, and makes its masked hunks or says why it is left out."""

import os
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from madcap_tui.checks.secrets.key_files import is_key_file, is_private_key
from madcap_tui.core.changes import FileChange, FileStatus, Hunk
from madcap_tui.core.errors import UsageError
from madcap_tui.core.text import first_few, without_escapes
from madcap_tui.store.attachments import file_kinds
from madcap_tui.store.attachments.contents import MAX_BYTES, size_in_words
from madcap_tui.store.attachments.documents import document_format
from madcap_tui.store.attachments.sources import GENERATED, KEY_FILE, UNREADABLE
from madcap_tui.store.decoding import decoded
from madcap_tui.tools.git.command import HEAD_BYTES, Git
from madcap_tui.tools.git.entries import LINK, SUBMODULE, ChangedEntry, Version, is_readable, shown_path
from madcap_tui.tools.git.line_diff import line_diffs, with_text
from madcap_tui.tools.git.notes import DecodedFile, encoding_notes, masking_notes, mode_notes
from madcap_tui.tools.results import cleaned

MAX_FILE_BYTES = 2_000_000
MAX_READ_BYTES = 64_000_000
NARROW = "Name the paths that matter, leave some out with --exclude, or review one commit at a time."


class FileRules(NamedTuple):
    """What the user and the base say of a path."""

    is_excluded: Callable[[str], bool]
    is_generated: Callable[[str], bool | None]
    """None where nothing says either way."""
    base_paths: Collection[str]

    def base_has_the_like(self, path: str) -> bool:
        """Whether the project already keeps generated files of the kind that this name claims."""
        ending = file_kinds.generated_ending(path)
        return bool(ending) and any(each.endswith(ending) for each in self.base_paths)


class Patched(NamedTuple):
    file: FileChange
    lines: list[str]
    """The whole of the new file, masked. Empty if it has no hunks."""


class _Omission(NamedTuple):
    reason: str
    is_gap: bool = False


@dataclass
class _Draft:
    entry: ChangedEntry
    omission: _Omission | None
    texts: tuple[str, str] = ("", "")
    hunks: list[Hunk] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def patched(
    git: Git, entries: Sequence[ChangedEntry], rules: FileRules, known_secrets: Sequence[str]
) -> list[Patched]:
    drafts = [_Draft(entry, _omission_by_name(git, entry, rules)) for entry in entries]
    to_read = [draft for draft in drafts if not draft.omission and not _is_only_moved(draft.entry)]
    contents = _contents(git, [version for draft in to_read for version in draft.entry.versions])
    for draft in to_read:
        _decode(draft, contents, rules)
    to_compare = [draft for draft in to_read if not draft.omission]
    pairs = [(_lines_of(draft.texts[0]), _lines_of(draft.texts[1])) for draft in to_compare]
    sizes = {}
    for draft, pair, hunks in zip(to_compare, pairs, line_diffs(git, pairs), strict=True):
        draft.hunks = [with_text(hunk, *pair) for hunk in hunks]
        sizes[draft.entry.path] = sum(len(line) for hunk in draft.hunks for line in hunk.lines)
    _check_size(sizes, MAX_BYTES, "The diff comes")
    return [_finished(draft, known_secrets) for draft in drafts]


def _lines_of(text: str) -> list[str]:
    return text.removesuffix("\n").split("\n") if text else []


def text_of(data: bytes) -> tuple[str, str] | None:
    """The text with plain line ends, and its encoding. None if it is binary."""
    if document_format(data[:HEAD_BYTES], ""):
        return None
    # Whatever its first bytes look like, or a line such as `GIF89a = 1` would keep code from the reviewers.
    if b"\0" not in data and "\ufffd" not in (text := data.decode("utf-8-sig", "replace")):
        return _with_plain_ends(text), "utf-8"
    return (found.text, found.encoding) if (found := decoded(data)) else None


def masked_code(text: str, known_secrets: Sequence[str], path: str) -> str:
    """Mask a file's text. What looks like a terminal's title sequence is kept, since it may enclose code."""
    return cleaned(text.replace("\x1b]", "]"), known_secrets, path)


def _with_plain_ends(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")


def _is_only_moved(entry: ChangedEntry) -> bool:
    old, new = entry
    return bool(old and new and old.id == new.id and LINK not in (old.mode, new.mode))


def _omission_by_name(git: Git, entry: ChangedEntry, rules: FileRules) -> _Omission | None:
    """A renamed file is a lock file, or generated, only if it is one by both its names."""
    new, paths = entry.new, [version.path for version in entry.versions]
    if rules.is_excluded(entry.path):
        return _Omission("excluded")
    if entry.versions[-1].mode == SUBMODULE:
        return _Omission("submodule")
    if any(is_key_file(f"{git.root.name}/{path}") for path in paths):
        return _Omission(KEY_FILE, is_gap=bool(new))
    names = [(path.rpartition("/")[2], rules.is_generated(path)) for path in paths]
    if all(file_kinds.is_lock_file(name, said) for name, said in names):
        return _Omission("lock file")
    # The change itself chose the name of new code, so that alone exempts none.
    is_new_code = not entry.old and names[0][1] is None and file_kinds.is_source(entry.path)
    if not is_new_code and all(file_kinds.is_generated(name, said) for name, said in names):
        return _Omission(GENERATED)
    if new and new.filter == "lfs":
        return _Omission("in Git LFS", file_kinds.is_source(new.path))
    if new and new.filter:
        return _Omission(
            f"needs git's filter {shown_path(new.filter)}; stage it and use --staged", is_gap=True
        )
    if new and new.on_disk and not is_readable(git, new):
        return _Omission(UNREADABLE, is_gap=True)
    return None


def _contents(git: Git, versions: Sequence[Version]) -> dict[Version, tuple[bytes, bool]]:
    """The bytes of each version, and whether they are whole. Of a large file there is only the start."""
    versions = [version for version in versions if version.mode != SUBMODULE]
    stored = git.sizes(version.id for version in versions if not version.on_disk)
    sizes = {}
    for version in versions:
        if not version.on_disk and version.id not in stored:
            raise missing_objects()
        sizes[version] = (git.root / version.path).lstat().st_size if version.on_disk else stored[version.id]
    whole = {
        version: size
        for version, size in sizes.items()
        if size <= (HEAD_BYTES if file_kinds.is_image(version.path) else MAX_FILE_BYTES)
    }
    _check_size({version.path: size for version, size in whole.items()}, MAX_READ_BYTES, "The files come")
    blobs = git.blobs(version.id for version in whole if not version.on_disk)

    def read(version: Version) -> bytes:
        if not version.on_disk:
            return blobs[version.id] if version in whole else git.head_of(version.id)
        if (path := git.root / version.path).is_symlink():
            return os.fsencode(os.readlink(path))  # noqa: PTH115 - the exact text
        with path.open("rb") as stream:
            return stream.read(MAX_FILE_BYTES if version in whole else HEAD_BYTES)

    return {version: (read(version), version in whole) for version in versions}


def missing_objects() -> UsageError:
    return UsageError(
        "This clone lacks files of the change, and a review fetches nothing. If it is a partial clone, "
        "run `git diff` or `git show` on the change once, which fetches them."
    )


def _check_size(sizes: dict[str, int], limit: int, subject: str) -> None:
    if (total := sum(sizes.values())) > limit:
        largest = sorted(sizes, key=sizes.__getitem__, reverse=True)
        named = first_few([f"{shown_path(path)} {size_in_words(sizes[path])}" for path in largest], ", ")
        raise UsageError(
            f"{subject} to {size_in_words(total)} ({named}), and the limit is {size_in_words(limit)}. "
            + NARROW
        )


def _decode(draft: _Draft, contents: dict[Version, tuple[bytes, bool]], rules: FileRules) -> None:
    entry, new = draft.entry, draft.entry.new
    (old_data, old_is_whole), (new_data, new_is_whole) = (
        contents.get(version, (b"", True)) if version else (b"", True) for version in entry
    )
    before, after = text_of(old_data), text_of(new_data)
    if after is None or (before is None and not new):
        may_be_code = bool(old_data and before) or file_kinds.is_source(entry.path) or new_data[:2] == b"#!"
        draft.omission = _Omission("binary", is_gap=bool(new) and may_be_code)
        return
    (old_text, old_encoding), (new_text, new_encoding) = before or ("", after[1]), after
    if any(is_private_key(without_escapes(text)) for text in (old_text, new_text)):
        draft.omission = _Omission(KEY_FILE, is_gap=bool(new))
    elif _looks_generated(entry, old_text, new_text, rules):
        draft.omission = _Omission(GENERATED)
    elif not (old_is_whole and new_is_whole):
        draft.omission = _Omission(f"larger than {size_in_words(MAX_FILE_BYTES)}", is_gap=bool(new))
    # Two guesses at one legacy encoding may differ, and every accent would then seem changed.
    if before and not any(each.startswith("utf") for each in (old_encoding, new_encoding)):
        old_text, old_encoding = _with_plain_ends(old_data.decode(new_encoding, "replace")), new_encoding
    draft.texts = old_text, new_text
    if before is None:
        draft.notes.append("was binary")
    if new_encoding != "utf-8":
        draft.notes.append(f"read as {new_encoding}")
    if old_text and new_text and new and new.mode != LINK:
        old_file = DecodedFile(old_data, old_text, old_encoding)
        draft.notes += encoding_notes(old_file, DecodedFile(new_data, new_text, new_encoding), new)


def _looks_generated(entry: ChangedEntry, old_text: str, new_text: str, rules: FileRules) -> bool:
    """The base must agree, so that a change can neither exempt a file with a comment nor take one over."""
    path = entry.versions[0].path
    return (
        rules.is_generated(path) is None
        and file_kinds.looks_generated(path, new_text or old_text)
        and (file_kinds.looks_generated(path, old_text) if entry.old else rules.base_has_the_like(path))
    )


def _finished(draft: _Draft, known_secrets: Sequence[str]) -> Patched:
    old, new = entry = draft.entry
    path, hunks, after = shown_path(entry.path), draft.hunks, []
    notes = [*mode_notes(entry), *([] if draft.omission else draft.notes)]
    margins = [line[0] for hunk in hunks for line in hunk.lines]
    if hunks:
        old_text, new_text = draft.texts
        before = masked_code(old_text, known_secrets, old.path).split("\n") if old and "-" in margins else []
        after = masked_code(new_text, known_secrets, entry.path).split("\n")[: len(_lines_of(new_text))]
        hunks = [with_text(hunk, before, after) for hunk in draft.hunks]
        notes += masking_notes(draft.hunks, hunks)
    status: FileStatus = "added" if not old else "deleted" if not new else "modified"
    old_path = shown_path(old.path) if old and old.path != entry.path else None
    reason, is_gap = draft.omission or _Omission("")
    file = FileChange(
        path=path,
        status="renamed" if old_path else status,
        old_path=old_path,
        language=file_kinds.language_of(path, ""),
        hunks=tuple(hunks),
        notes=tuple(notes),
        left_out=reason,
        unreviewed=is_gap,
        added=margins.count("+"),
        removed=margins.count("-"),
    )
    return Patched(file, after)
