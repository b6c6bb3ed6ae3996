"""Keeps the coding agents of the machine's owner away from the tests."""

import os
from pathlib import Path

COMMANDS = ("claude", "codex")


def without_agents(path: str, scratch: Path) -> str:
    """A folder of PATH that holds an agent gives way to one with links to its other programs."""
    folders = []
    for number, folder in enumerate(map(Path, filter(os.path.isabs, path.split(os.pathsep)))):
        if any(os.path.lexists(folder / command) for command in COMMANDS):
            (links := scratch / str(number)).mkdir()
            for program in folder.iterdir():
                if program.name not in COMMANDS:
                    (links / program.name).symlink_to(program)
            folders.append(links)
        else:
            folders.append(folder)
    return os.pathsep.join(map(str, folders))
