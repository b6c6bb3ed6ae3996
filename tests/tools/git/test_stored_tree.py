"""Seats read the tree as of the change."""

import os

import pytest

from madcap_tui.tools.git.command import Git
from madcap_tui.tools.git.entries import is_checked_out
from madcap_tui.tools.toolbox import Toolbox


@pytest.fixture(params=[{"staged": True}, {"commit": "HEAD"}])
def revision(request, project, take):
    files = {f"src/{number:02}.py": f"value = {number}\n" for number in range(40)}
    project.commit(
        files | {"gone.py": "value = 'gone'\n", ".env": "value=1\n", ".gitignore": "node_modules\n"}
    )
    (project.root / "link").symlink_to("src")
    project.stage(
        {"src/39.py": "value = 'reviewed'\n", "gone.py": None, "node_modules/x/index.js": "installed\n"}
    )
    if "commit" in request.param:
        project.commit({})
    return take(**request.param).revision


@pytest.mark.parametrize("reads_ahead", [False, True])
async def test_seats_read_the_revision_and_not_the_disk(project, revision, reads_ahead):
    project.write({"src/39.py": "value = 'later'\n", "later.py": "value = 'later'\n"})
    toolbox = Toolbox([project.root], {}, {}, (), revision=revision)
    if reads_ahead:
        toolbox.read_ahead()
    expected = {
        ("search", "value = '"): "src/39.py\n1| value = 'reviewed'\n1 matching line in 1 of 41 files.",
        ("search", "value"): "40 matching lines",
        ("read", "src/39.py"): "1| value = 'reviewed'",
        ("list", "src/0*"): "src/09.py",
        ("read", "node_modules/x/index.js"): "1| installed",
        ("read", "later.py"): "does not exist",
        ("read", "gone.py"): "does not exist",
        ("read", ".git/config"): "does not exist",
        ("read", ".env"): "is a key file",
        ("read", "link/00.py"): "link is a link to src",
    }

    for look, text in expected.items():
        assert text in (await toolbox.run(*look)).shown
    await toolbox.aclose()


async def test_a_check_does_not_run_on_other_code(project, revision, tmp_path):
    os.utime(project.root / "src/00.py", (1, 1))
    project.write({"untracked.txt": "new\n"})
    assert is_checked_out(Git(project.root), revision)
    project.write({"src/39.py": "value = 'later'\n"})
    for sandbox in ("bwrap", "sandbox-exec"):
        (tmp_path / sandbox).touch(0o755)
    toolbox = Toolbox([project.root], {"tests": ["true"]}, {"PATH": str(tmp_path)}, (), revision=revision)

    result = await toolbox.run("check", "tests")

    assert (result.outcome, "not the code under review" in result.text) == ("cannot run here", True)
    await toolbox.aclose()
