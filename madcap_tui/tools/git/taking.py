"""Takes the change that a review is about, with its purpose and its context."""

import os
import posixpath
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import cache
from pathlib import Path

from madcap_tui.checks.secrets.key_files import is_private_key
from madcap_tui.core.changes import CodeChange, FileChange, GitRevision, Selection
from madcap_tui.core.errors import UsageError
from madcap_tui.core.text import first_few, one_line
from madcap_tui.store.attachments.git_rules import excluded_by, generated_by
from madcap_tui.store.attachments.sources import MAX_FILES
from madcap_tui.tools.files.repository import Repository
from madcap_tui.tools.files.tree import Tree
from madcap_tui.tools.git import entries as listing
from madcap_tui.tools.git.command import Git, GitError
from madcap_tui.tools.git.comparison import GitComparison, comparison_for
from madcap_tui.tools.git.context import with_context
from madcap_tui.tools.git.entries import LINK, ChangedEntry, working_tree
from madcap_tui.tools.git.languages import source_kind
from madcap_tui.tools.git.patches import (
    MAX_FILE_BYTES,
    NARROW,
    FileRules,
    masked_code,
    missing_objects,
    patched,
    text_of,
)
from madcap_tui.tools.git.project_files import conventions
from madcap_tui.tools.git.stored_tree import StoredTree
from madcap_tui.tools.results import LookError, cleaned, with_masked_paths

MAX_ABOUT = 8_000

_MAX_MESSAGE = 2_000


class NoChangeError(UsageError):
    """Nothing changed."""


def take_change(folder: Path, selection: Selection, known_secrets: Sequence[str]) -> CodeChange:
    """The change in the repository that holds the folder. Paths are taken from the folder."""
    if len(selection.about) > MAX_ABOUT:
        raise UsageError(
            f"`--about` is longer than {MAX_ABOUT:,} characters, which is the limit. Shorten it."
        )
    git = Git(folder)
    if Path.home().resolve().is_relative_to(git.root):
        raise UsageError(
            "This repository holds your whole home folder, which a review would open to the models. "
            "Attach the diff instead: `git diff | madcap ask --pipeline code-review`."
        )
    try:
        return _read_change(git, folder.resolve(), selection, known_secrets)
    except GitError as error:
        if "promisor" in str(error) or "unable to read" in str(error):
            raise missing_objects() from None
        raise
    except OSError as error:
        name = one_line(str(error.filename or "A file"))
        raise UsageError(f"{name} cannot be read: {error.strerror}. Check it, and review again.") from None


def file_reader(change: CodeChange, known_secrets: Sequence[str]) -> Callable[[str], str | None]:
    """Reads a file's masked text as of the change, which for uncommitted work is as it is on disk now."""

    @cache  # Opening it runs git several times.
    def tree() -> Tree:
        root = Path(change.root)
        return StoredTree(Git(root), change.revision) if change.revision else working_tree(root)

    def read(path: str) -> str | None:
        with suppress(UsageError, LookError, OSError, ValueError):
            with tree().open(path) as stream:
                data = stream.read(MAX_FILE_BYTES + 1)
            if len(data) <= MAX_FILE_BYTES and (found := text_of(data)) and not is_private_key(found[0]):
                return masked_code(found[0], known_secrets, path)
        return None

    return read


def _read_change(git: Git, folder: Path, selection: Selection, known_secrets: Sequence[str]) -> CodeChange:
    comparison = comparison_for(git, selection)
    scopes = [_scope(git.root, folder, typed) for typed in selection.paths]
    is_excluded = excluded_by(git.root, folder, selection.exclude)
    entries, revision = _changed(git, comparison, selection.staged, scopes)
    base = StoredTree(git, GitRevision(commit=comparison.old))
    for scope in scopes:
        if not any(map(scope.covers, entries)) and not scope.exists_in(git.root, base):
            raise UsageError(
                f"{scope.typed} is no file or folder here. Check its spelling. To name a branch, use --base."
            )
    if not entries and scopes:
        named = first_few([scope.typed for scope in scopes], ", ")
        raise NoChangeError(f"{comparison.title}: nothing changed in {named}. Name other paths, or none.")
    if not entries:
        raise NoChangeError(comparison.if_empty)
    if (count := sum(not is_excluded(entry.path) for entry in entries)) > MAX_FILES:
        raise UsageError(f"The change has {count:,} files, and the limit is {MAX_FILES:,}. {NARROW}")

    is_generated, named_files = generated_by(_attribute_files(base)), {scope.path for scope in scopes}
    rules = FileRules(
        is_excluded, lambda path: False if path in named_files else is_generated(path), base.entries
    )
    files = patched(git, sorted(entries, key=lambda entry: entry.path), rules, known_secrets)
    tree = StoredTree(git, revision, source_kind) if revision else working_tree(git.root)
    before = Repository([git.root], known_secrets, lambda _: base)
    after = Repository([git.root], known_secrets, lambda _: tree)
    rule_files = conventions([file.path for file, _ in files], before, is_excluded)
    return CodeChange(
        root=str(git.root),
        revision=revision,
        title=cleaned(comparison.title, known_secrets),
        about=cleaned(selection.about, known_secrets).strip(),
        messages=tuple(cleaned(message, known_secrets)[:_MAX_MESSAGE] for message in comparison.messages),
        files=tuple(
            _with_masked_names(each, known_secrets) for each in with_context(files, after, is_excluded)
        ),
        conventions=with_masked_paths(rule_files, known_secrets),
    )


def _with_masked_names(file: FileChange, known_secrets: Sequence[str]) -> FileChange:
    return file.model_copy(
        update={
            "path": cleaned(file.path, known_secrets),
            "old_path": file.old_path and cleaned(file.old_path, known_secrets),
            "enclosing": with_masked_paths(file.enclosing, known_secrets),
            "uses": with_masked_paths(file.uses, known_secrets),
            "dependencies": with_masked_paths(file.dependencies, known_secrets),
        }
    )


@dataclass(frozen=True)
class _Scope:
    """A path that the user named."""

    typed: str
    path: str
    """From the root."""
    is_glob: bool

    def covers(self, entry: ChangedEntry) -> bool:
        return any(self._holds(version.path) for version in entry.versions)

    def exists_in(self, root: Path, base: StoredTree) -> bool:
        return os.path.lexists(root / self.path) or any(map(self._holds, base.entries))

    def _holds(self, path: str) -> bool:
        is_within = f"{path}/".startswith(f"{self.path}/".lstrip("/"))
        return is_within or (self.is_glob and fnmatchcase(path, self.path))


def _scope(root: Path, folder: Path, typed: str) -> _Scope:
    if not typed or "\0" in typed:
        raise UsageError("A path is empty. Name a file or a folder, or none to review the whole change.")
    path = Path(os.path.normpath(folder / os.path.expanduser(typed)))  # noqa: PTH111 - it never raises
    # The last name is kept, since a link may be what changed.
    path = path.parent.resolve() / path.name if path.resolve() != root else root
    if not path.is_relative_to(root):
        raise UsageError(f"{one_line(typed)} is outside the repository. Name a path inside it.")
    inner = "/".join(path.relative_to(root).parts)
    return _Scope(one_line(typed), inner, is_glob=not os.path.lexists(path))


def _changed(
    git: Git, comparison: GitComparison, staged: bool, scopes: Sequence[_Scope]
) -> tuple[list[ChangedEntry], GitRevision | None]:
    def is_wanted(entry: ChangedEntry) -> bool:
        return not scopes or any(scope.covers(entry) for scope in scopes)

    if comparison.new:
        entries = listing.between_commits(git, comparison.old, comparison.new)
        revision = GitRevision(commit=comparison.new)
    elif staged:
        entries = listing.in_index(git, comparison.old)
        revision = listing.revision_of(comparison.old, entries)
    else:
        return listing.in_working_tree(git, comparison.old, is_wanted), None
    return list(filter(is_wanted, entries)), revision


def _attribute_files(base: StoredTree) -> dict[str, list[str]]:
    """The lines of each `.gitattributes` before the change, by its folder."""
    found = {}
    for path, (mode, _) in base.entries.items():
        if posixpath.basename(path) == ".gitattributes" and mode != LINK:
            with suppress(OSError), base.open(path) as stream:
                found[posixpath.dirname(path)] = stream.read().decode("utf-8-sig", "replace").splitlines()
    return found
