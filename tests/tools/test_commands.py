"""The `check` tool, in a real sandbox where one works."""

import asyncio
import fcntl
import os
import select
import shutil
import socket
import subprocess
import sys
from pathlib import Path

import pytest

from madcap_tui.tools.check import running
from madcap_tui.tools.check.installation import installation

SECRET = "plain words nobody masks"
PATH = os.pathsep.join(
    [str(Path(sys.executable).parent), os.defpath, str(Path(shutil.which("bwrap") or "/bin/sh").parent)]
)
PROBE = ["bwrap", "--unshare-all", "--unshare-user", "--disable-userns", "--ro-bind", "/", "/", "true"]

sandboxed = pytest.mark.skipif(
    not shutil.which("bwrap") or subprocess.run(PROBE, capture_output=True).returncode != 0,
    reason="needs bubblewrap 0.8 or later, with user namespaces",
)


@pytest.fixture
def check(open_toolbox):
    return lambda *command, path=PATH: open_toolbox(checks={"it": command}, path=path).run("check", "it")


def program(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    path.chmod(0o755)
    return path


@sandboxed
async def test_a_real_test_suite_runs_from_its_environment(check, write):
    write({"test_a.py": "def test_sum():\n    assert 1 + 1 == 3\n"})
    result = await check("pytest", "-q", "-p", "no:cacheprovider")
    assert result.outcome == "ok"
    assert "1 failed" in result.text
    assert "Exit status 1." in result.text


@sandboxed
async def test_a_check_writes_only_to_its_own_scratch_folder(check, repo, write, tmp_path):
    write({"a.txt": "before"})
    script = (
        f"echo x > a.txt; echo x > b.txt; echo x > {tmp_path}/c.txt; echo kept > $TMPDIR/d; cat $TMPDIR/d"
    )
    result = await check("sh", "-c", script)
    assert result.text.endswith("kept\nExit status 0.")
    assert (repo / "a.txt").read_text() == "before"
    assert not (repo / "b.txt").exists()
    assert not (tmp_path / "c.txt").exists()


@sandboxed
async def test_a_check_sees_no_key_no_neighbour_and_no_environment(check, repo, write, tmp_path, monkeypatch):
    monkeypatch.setenv("SHOP_SETTING", "from outside")
    write({"next_door.txt": SECRET}, tmp_path)
    write({".gitignore": ".env\nbuild\n", "a.txt": "in plain sight"})
    write(dict.fromkeys((".env", "build/id_rsa", ".git/notes", "dev"), SECRET))
    write({"deploy": f"-----BEGIN RSA PRIVATE KEY-----\n{SECRET}"})
    (repo / ".env.local").symlink_to("dev")
    (repo / "out").symlink_to(tmp_path / "next_door.txt")
    result = await check(
        "sh", "-c", "cat a.txt .env .env.local dev build/* .git/notes deploy out ../*.txt; env"
    )
    assert "in plain sight" in result.text
    assert SECRET not in result.text
    assert "from outside" not in result.text


@sandboxed
async def test_a_check_sees_nothing_that_is_excluded(open_toolbox, repo, write):
    write(dict.fromkeys(("a.csv", "app/b.csv", "private/prod"), SECRET))
    write({"a.txt": "in plain sight", "node_modules/x/ca.pem": "a certificate"})
    (repo / "alias").symlink_to("a.csv")
    (repo / ".env").symlink_to("private/prod")
    checks = {"it": ["sh", "-c", "cat * */* */*/* .env; true"]}
    result = await open_toolbox(checks=checks, path=PATH, exclude=["*.csv", "private/"]).run("check", "it")
    assert [each in result.text for each in ("in plain sight", "a certificate", SECRET)] == [
        True,
        True,
        False,
    ]
    assert "3 paths that the user excluded" in result.text


@sandboxed
@pytest.mark.parametrize(("glob", "is_seen"), [("dist", True), ("node_modules/x/dist", False)])
async def test_an_exclusion_reaches_a_checks_dependencies_only_by_name(open_toolbox, write, glob, is_seen):
    write({"node_modules/x/dist/index.js": "the library"})
    toolbox = open_toolbox(checks={"it": ["cat", "node_modules/x/dist/index.js"]}, path=PATH, exclude=[glob])
    assert ("the library" in (await toolbox.run("check", "it")).text) == is_seen


@sandboxed
@pytest.mark.parametrize("family", [socket.AF_INET, socket.AF_UNIX])
async def test_a_check_reaches_no_server(check, repo, monkeypatch, family):
    monkeypatch.chdir(repo)
    with socket.create_server(
        ("127.0.0.1", 0) if family == socket.AF_INET else "db.sock", family=family
    ) as server:
        script = f"import socket; socket.socket({family:d}).connect({server.getsockname()!r})"
        assert "ConnectionRefusedError" in (await check("python", "-c", script)).text


@sandboxed
async def test_memory_and_output_are_capped(check):
    assert "MemoryError" in (await check("python", "-c", "bytearray(5 * 10**9)")).text
    result = await check("yes", "x" * 99)
    assert (result.outcome, result.cut) == ("error", True)
    assert "printed over 4 MB" in result.text


@sandboxed
@pytest.mark.parametrize("ending", ["time", "cancel"])
async def test_a_check_that_hangs_is_killed_with_its_children(check, repo, write, monkeypatch, ending):
    write({"lock": ""})
    monkeypatch.setattr(running, "MAX_SECONDS", 2 if ending == "time" else 3_600)
    look = asyncio.create_task(check("sh", "-c", "setsid flock lock sleep 600 & sleep 600"))
    with (repo / "lock").open() as lock:
        while not look.done() and is_free(lock):  # noqa: ASYNC110 - another process takes it
            await asyncio.sleep(0.01)
        if ending == "time":
            assert "neither passed nor failed" in (await look).text
        else:
            assert look.cancel()
        async with asyncio.timeout(30):
            await asyncio.wait([look])
            while not is_free(lock):  # noqa: ASYNC110
                await asyncio.sleep(0.01)


def test_a_check_ends_with_a_killed_madcap(repo, tmp_path):
    """This stand-in for the sandbox does not die with its parent, and neither does sandbox-exec."""
    os.mkfifo(pipe := tmp_path / "running")
    script = f"#!/bin/sh\nsleep 0.2\nexec sleep 60 3> {pipe}\n"
    sandbox = program(tmp_path / "bin/sandbox", script)
    checking = (
        f"import asyncio, pathlib; from {running.__name__} import run_check\n"
        f"asyncio.run(run_check(['sh'], [pathlib.Path({str(repo)!r})], {str(sandbox)!r}, '/bin'))"
    )
    with subprocess.Popen([sys.executable, "-c", checking]) as madcap, pipe.open() as output:
        madcap.kill()
        assert select.select([output], [], [], 30)[0]


def is_free(lock):
    try:
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    fcntl.flock(lock, fcntl.LOCK_UN)
    return True


@sandboxed
async def test_a_program_of_the_repository_runs_when_the_user_names_its_path(check, repo):
    program(repo / "scripts/test", "#!/usr/bin/env python\nprint('ran')\n")
    assert (await check("scripts/test")).text == "$ scripts/test\nran\nExit status 0."


@sandboxed
@pytest.mark.parametrize("command", [["no-such-program"], ["sh", "-c", "no-such-program"]])
async def test_a_missing_program_is_no_failed_check(check, command):
    assert (await check(*command)).outcome == "cannot run here"


@pytest.mark.parametrize("sandbox", ["missing", "broken", "in the repository"])
async def test_without_a_working_sandbox_nothing_runs(open_toolbox, repo, tmp_path, sandbox):
    marking = f"#!/bin/sh\n: > {tmp_path}/ran\n"
    program(tmp_path / "bin/tests", marking)
    for name in ("bwrap", "sandbox-exec"):
        if sandbox == "broken":
            program(tmp_path / "bin" / name, "#!/bin/sh\necho 'no user namespaces' >&2; exit 1\n")
        elif sandbox == "in the repository":
            program(repo / "bin" / name, marking)
    toolbox = open_toolbox(checks={"tests": ["tests"]}, path=f"{repo}/bin:{tmp_path}/bin")
    assert (await toolbox.run("check", "tests")).outcome == "cannot run here"
    assert ("check" in toolbox.descriptions) == (sandbox == "broken")
    assert not (tmp_path / "ran").exists()


async def test_a_seat_gives_a_name_and_never_a_command(open_toolbox):
    result = await open_toolbox(checks={"tests": ["true"], "lint": ["true"]}).run("check", "tests; echo x")
    assert (result.outcome, result.text[-12:]) == ("error", "tests, lint.")


def test_an_installation_holds_none_of_the_users_own_files(tmp_path, repo, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    real = program(tmp_path / "tools/lint/bin/lint", "")
    for name in ("tools/lint/lib/x", "tools/lint/credentials.toml", ".local/share/x", ".local/bin/x"):
        program(tmp_path / name, "")
    (link := tmp_path / ".local/bin/lint").symlink_to(real)
    assert installation(link, repo, "") == {link, real.parent, tmp_path / "tools/lint/lib"}
    assert installation(own := program(tmp_path / "bin/own", ""), repo, "") == {own}
