"""Reads a project's written conventions and declared versions, from the folders above a changed file."""

import posixpath
import re
from collections.abc import Callable, Iterable, Iterator, Sequence

from madcap_tui.core.evidence import Excerpt
from madcap_tui.parsing.definitions import imported_names
from madcap_tui.tools.files.repository import Repository
from madcap_tui.tools.git.languages import source_kind

_CONVENTION_CHARACTERS = 10_000
_MAX_LINE_LENGTH = 200
_RULE_FILES = ("AGENTS.md", "CLAUDE.md", "CONTRIBUTING.md")
_MANIFESTS = {
    "py": ("pyproject.toml", "requirements.txt", "setup.cfg", "setup.py", "Pipfile"),
    "js": ("package.json",),
    "go": ("go.mod",),
    "rs": ("Cargo.toml",),
    "rb": ("Gemfile",),
}
_LANGUAGE_VERSION = re.compile(
    r'\s*(?:requires-python|python_requires|python =|go \d|edition|rust-version|"node"|ruby )'
)
_DECLARED = re.compile(
    r"""([A-Za-z@][\w@/.-]*+)(?:\[[\w,-]*+\])?["']?\s*+(?:[<>=~!:,]|v(?=\d))(?:\W|version){0,12}\d"""
)


def conventions(
    paths: Iterable[str], base: Repository, is_excluded: Callable[[str], bool]
) -> tuple[Excerpt, ...]:
    """The rule files above the changed paths. Long ones share the room, and each keeps its start."""
    folders = sorted({folder for path in paths for folder in _folders_above(path)})
    places = [posixpath.join(folder, name) for name in _RULE_FILES for folder in folders]
    texts: dict[str, str] = {}
    for path in (*places, ".github/CONTRIBUTING.md", "docs/CONTRIBUTING.md"):
        if not is_excluded(path) and (text := "\n".join(base.lines_if_readable(path)).rstrip()):
            texts.setdefault(text, path)
    room, found = _CONVENTION_CHARACTERS, []
    for index, text in enumerate(sorted(texts, key=len)):
        share = room // (len(texts) - index)
        if kept := text if len(text) <= share else text[:share].rpartition("\n")[0]:
            found.append(Excerpt(path=texts[text], line=1, text=kept))
            room -= len(kept)
    return tuple(sorted(found, key=lambda excerpt: excerpt.path))


def dependencies(path: str, lines: Sequence[str], read: Callable[[str], list[str]]) -> Iterator[Excerpt]:
    """From the nearest manifests: the version of the language, and of each package that the file imports."""
    if not lines or not (names := _MANIFESTS.get(source_kind(path))):
        return
    imported = {f"{_import_name(name)}/" for name in imported_names("\n".join(lines))}
    for folder in _folders_above(path):
        manifests = [place for name in names if read(place := posixpath.join(folder, name))]
        for manifest in manifests:
            for number, line in enumerate(read(manifest), 1):
                if len(line) > _MAX_LINE_LENGTH:
                    continue
                declared = tuple(f"{_import_name(name)}/" for name in _DECLARED.findall(line))
                if _LANGUAGE_VERSION.match(line) or any(name.startswith(declared) for name in imported):
                    yield Excerpt(path=manifest, line=number, text=line)
        if manifests:
            return


def _import_name(package: str) -> str:
    """So that `PyYAML` is `yaml`, and `python-dateutil` is `dateutil`."""
    return package.lower().replace("-", "_").removeprefix("python_").removeprefix("py")


def _folders_above(path: str) -> Iterator[str]:
    """The nearest first, and the root last."""
    while path:
        yield (path := path.rpartition("/")[0])
