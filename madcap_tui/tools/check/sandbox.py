"""Builds the command that runs a check in bubblewrap or sandbox-exec."""

import json
import os
import stat
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from madcap_tui.checks.secrets.key_files import is_key_file, is_private_key
from madcap_tui.store.attachments.folders import walk
from madcap_tui.tools.files.tree import DEPENDENCY_FOLDERS, NoRules, is_in_dependencies

_MAX_MEMORY = 4_000_000_000
_MAX_SCRATCH = 1_000_000_000
_MAX_PROCESSES = 4_096
_MAX_KEY_BYTES = 20_000

_LINUX_SYSTEM = [
    *["/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/nix/store"],
    *(f"/etc/{name}" for name in ("alternatives", "ld.so.cache", "ssl/certs", "localtime")),
    *(f"/etc/{name}" for name in ("passwd", "group", "hosts", "nsswitch.conf")),
]
_MACOS_SYSTEM = [
    *["/usr", "/bin", "/sbin", "/System/Library", "/System/Cryptexes", "/System/Volumes/Preboot"],
    *["/Library/Developer", "/Library/Frameworks", "/Applications/Xcode.app", "/nix/store"],
    *["/opt/homebrew/Cellar", "/opt/homebrew/opt", "/opt/homebrew/lib", "/private/var/select"],
    *["/private/var/db/timezone", "/private/var/db/dyld", "/private/etc/ssl", "/private/etc/localtime"],
    *["/dev/null", "/dev/zero", "/dev/random", "/dev/urandom", "/dev/fd"],
]


@dataclass(frozen=True)
class Mounts:
    """What a check may read. It starts in the first root."""

    roots: Sequence[Path]
    installation: Sequence[Path]
    private: set[Path]
    excluded: set[Path]

    @property
    def hidden(self) -> list[Path]:
        """Nothing can be mounted inside a folder that is hidden already."""
        paths = self.private | self.excluded
        return sorted(path for path in paths if paths.isdisjoint(path.parents))


def private_paths(root: Path) -> Iterator[Path]:
    """What a check must not see: key files, `.git`, and sockets, which work even on a read-only mount."""
    pending = [root]
    while pending:
        folder = pending.pop()
        try:
            children = list(folder.iterdir())
        except OSError:
            yield folder
            continue
        for path in children:
            with suppress(OSError):
                status = path.lstat()
                if stat.S_ISLNK(status.st_mode):
                    if _links_to_key(path, root):
                        yield path.resolve()
                elif path.name == ".git":
                    yield path
                elif stat.S_ISDIR(status.st_mode):
                    # A dependency's own certificates are no secret, and it fails without them.
                    if path.name not in DEPENDENCY_FOLDERS:
                        pending.append(path)
                elif not _is_harmless(path, status):
                    yield path


def excluded_paths(root: Path, globs: Sequence[str]) -> Iterator[Path]:
    """What `--exclude` names, even among ignored files. A link cannot be hidden, but its target can."""
    # `--exclude dist` must not break the installed packages that have a folder of that name.
    spares_dependencies = not any(map(is_in_dependencies, globs))
    for entry in walk(root, globs, NoRules()) if globs else ():
        if entry.kind == "excluded" and not entry.path.is_symlink():
            folder = entry.path.parent.relative_to(root).as_posix()
            if not (spares_dependencies and is_in_dependencies(folder)):
                yield entry.path


def _links_to_key(link: Path, root: Path) -> bool:
    return link.is_file() and is_key_file(link.as_posix()) and link.resolve().is_relative_to(root)


def _is_harmless(file: Path, status: os.stat_result) -> bool:
    if not stat.S_ISREG(status.st_mode) or is_key_file(file.as_posix()):
        return False
    return status.st_size > _MAX_KEY_BYTES or not is_private_key(file.read_bytes()[:200].decode("latin-1"))


def in_bubblewrap(mounts: Mounts) -> list[str]:
    """The arguments that come before the command."""
    words = ["--unshare-all", "--unshare-user", "--disable-userns", "--cap-drop", "ALL"]
    words += ["--die-with-parent", "--new-session", "--proc", "/proc", "--dev", "/dev"]
    for scratch in ("/tmp", "/dev/shm"):
        words += ["--size", str(_MAX_SCRATCH), "--tmpfs", scratch]
    mounted: list[Path] = []
    for path in sorted({*map(Path, _LINUX_SYSTEM), *mounts.installation, *mounts.roots}):
        if not any(map(path.is_relative_to, mounted)):
            mounted.append(path)
            words += ["--ro-bind-try", str(path), str(path)]
    for path in mounts.hidden:
        if path.is_dir():
            words += ["--tmpfs", str(path), "--remount-ro", str(path)]
        else:
            words += ["--dev-bind", os.devnull, str(path)]
    words += ["--remount-ro", "/", "--remount-ro", "/dev", "--chdir", str(mounts.roots[0])]
    return [*words, "prlimit", f"--data={_MAX_MEMORY}", f"--nproc={_MAX_PROCESSES}", "--core=0", "--"]


def in_sandbox_exec(mounts: Mounts, scratch: Path) -> list[str]:
    """The arguments that come before the command. In a profile, the last rule that matches decides."""

    def below(paths: Sequence[Path]) -> str:
        return " ".join(
            f"(subpath {json.dumps(os.path.realpath(path), ensure_ascii=False)})" for path in paths
        )

    rules = [
        "(version 1) (deny default)",
        "(allow process-exec process-fork sysctl-read file-read-metadata)",
        "(allow signal (target same-sandbox))",
        f"(allow file-read* {below([*map(Path, _MACOS_SYSTEM), *mounts.installation, *mounts.roots])})",
        '(allow file-read* (literal "/"))',
        f'(allow file-read* file-write* {below([scratch])} (literal "/dev/null"))',
    ]
    if mounts.hidden:
        rules.append(f"(deny file-read* {below(mounts.hidden)})")
    return ["-p", "\n".join(rules)]
