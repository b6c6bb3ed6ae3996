"""The example mode of the manual is built from its page, in a copy of the package."""

import json
import os
import shutil
import subprocess
import sys
from dataclasses import MISSING, fields

import pytest

from madcap_tui.core.choices import MODES
from madcap_tui.engine.mode import Mode
from madcap_tui.modes import mode_named
from tests.manual import ROOT, tokens


@pytest.fixture
def crosscheck(tmp_path, models):
    package = shutil.copytree(ROOT / "madcap_tui", tmp_path / "madcap_tui")
    (package / "modes" / "crosscheck").mkdir()
    for token in tokens(ROOT / "docs" / "architecture.md"):
        if token.info == "python":
            (package / token.content.partition("\n")[0].removeprefix("# ")).write_text(token.content)
    choices = package / "core" / "choices.py"
    choices.write_text(choices.read_text().replace('"debate",', '"debate", "crosscheck",'))

    def run(*args):
        return subprocess.run(
            [sys.executable, "-m", "madcap_tui", *args],
            cwd=tmp_path,
            env=os.environ,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
        )

    return run


def test_the_example_is_one_folder_and_one_line_and_cannot_fail_open(crosscheck, models):
    run = json.loads(crosscheck("ask", "Which queue?", "--mode", "crosscheck", "--json").stdout)
    assert models.kinds == ["Rephrasing", "Ballot", "Ballot", "Ballot", "Verdict"]
    assert (run["verdict"]["confidence"], run["verdict"]["reasons"]) == (
        "medium",
        ["Nothing shows how the members stood."],
    )
    assert "Use the database." in crosscheck("history", "export", "last", "--full").stdout
    related = crosscheck("ask", "Which queue?", "--mode", "crosscheck", "--panel", "work/qwen3,work/qwen2")
    assert (related.returncode, "two families" in related.stderr) == (2, True)


def test_a_mode_has_no_default_gate_or_caps():
    required = {each.name for each in fields(Mode) if each.default is each.default_factory is MISSING}
    assert {"gate", "caps"} <= required


@pytest.mark.parametrize("name", MODES)
def test_each_name_has_its_declaration(name):
    assert mode_named(name).name == name
