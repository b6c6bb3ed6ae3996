import os
import subprocess

import pytest

from madcap_tui.tools.toolbox import Toolbox


@pytest.fixture
def repo(tmp_path):
    root = tmp_path / "shop"
    root.mkdir()
    subprocess.run(["git", "init", "-q", root], check=True)
    return root


@pytest.fixture
def write(repo):
    def write(files, root=repo):
        for name, content in files.items():
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            (root / name).write_bytes(content.encode() if isinstance(content, str) else content)

    return write


@pytest.fixture
async def open_toolbox(repo):
    opened = []

    def open_toolbox(roots=(repo,), checks=None, path=os.defpath, secrets=(), exclude=()):
        environ = {"PATH": path, "SHOP_SETTING": "from outside"}
        opened.append(Toolbox(roots, checks or {}, environ, secrets, exclude=exclude))
        return opened[-1]

    yield open_toolbox
    for toolbox in opened:
        await toolbox.aclose()


@pytest.fixture
def look(open_toolbox):
    return open_toolbox().run
