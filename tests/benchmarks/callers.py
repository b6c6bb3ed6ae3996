"""The same runs through the command line, the Python API and MCP, on the reference timing."""

import asyncio
import shutil
import subprocess
import sys
import sysconfig
import tempfile
import time
from contextlib import chdir
from pathlib import Path

from tests.benchmarks.reference import Reference, home_for, madcap, report
from tests.benchmarks.review_chain import Reviewers, changed_project, longest_chain
from tests.benchmarks.schedule import FLOOR
from tests.mcp_server.serving import served

_QUESTION = "Which queue?"
_LARGE_CONTEXT = "context_tokens = 1000000"


def by_command(environ, mode, files):
    if mode == "code-review":
        return madcap(environ, mode, expect=3).to_verdict
    return madcap(environ, "ask", _QUESTION, "--mode", mode, *(f"--file={each}" for each in files)).to_verdict


def by_python(environ, mode, files):
    """From the launch of a script."""
    call = "code_review()" if mode == "code-review" else f"ask({_QUESTION!r}, {mode=}, {files=})"
    command = [sys.executable, "-uc", f"import madcap_tui; print(madcap_tui.{call}.verdict.confidence)"]
    began = time.monotonic()
    with subprocess.Popen(command, env=environ, stdout=subprocess.PIPE) as script:
        assert script.stdout.readline()
        return time.monotonic() - began


def by_mcp(environ, mode, files):
    """From the call, since a client starts its server beforehand."""

    async def call():
        async with served(Path.cwd(), MADCAP_HOME=environ["MADCAP_HOME"]) as agent:
            await agent.client.list_tools()
            began = time.monotonic()
            reply = await (
                agent.call("code_review") if mode == "code-review" else agent.ask(mode=mode, files=files)
            )
            assert reply["status"] == "done", reply["report"]
            return time.monotonic() - began

    return asyncio.run(call())


def measure(caller):
    for what, mode, files in (
        ("Debate", "debate", []),
        ("Debate with Python's asyncio attached", "debate", ["source"]),
        ("Vote of three", "vote", []),
    ):
        with Reference() as server, home_for(server, provider=_LARGE_CONTEXT) as environ:
            seconds = caller(environ, mode, files)
        if mode == "vote":
            report(f"  {what}", f"{seconds:.2f} s", "at most 6.2 s")
        else:
            report(f"  {what}", f"{seconds:.1f} s, {seconds / FLOOR:.2f} × floor", "at most 1.25 ×")
    with Reviewers() as server, home_for(server) as environ, changed_project():
        seconds = caller(environ, "code-review", [])
    ratio = seconds / longest_chain(server)
    report("  Review of 200 lines", f"{seconds:.1f} s, {ratio:.2f} × its longest chain", "at most 1.15 ×")


def main():
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        package = Path(sysconfig.get_path("stdlib"), "asyncio")
        shutil.copytree(package, "source", ignore=shutil.ignore_patterns("__pycache__"))
        for name, caller in (("Command line", by_command), ("Python", by_python), ("MCP", by_mcp)):
            print(f"  {name}")
            measure(caller)
