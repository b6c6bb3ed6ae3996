"""The product as a user gets it: installed elsewhere, on the tiny model."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.real

CHECKOUT = Path(__file__).parents[2]


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("installed")
    source = shutil.copytree(
        CHECKOUT, folder / "source", ignore=shutil.ignore_patterns(".*", "build", "*.egg-info")
    )
    subprocess.run([sys.executable, "-m", "venv", folder / "venv"], check=True)
    scripts = folder / "venv" / ("Scripts" if os.name == "nt" else "bin")
    subprocess.run([scripts / "pip", "install", "-q", f"{source}[local]"], check=True)
    shutil.rmtree(source)
    return scripts


@pytest.fixture
def run(installed, models_dir, tmp_path):
    def run_there(program, *args):
        environ = os.environ | {"MADCAP_MODELS": str(models_dir)}
        command = [installed / program, *args]
        return subprocess.run(
            command, cwd=tmp_path, env=environ, stdin=subprocess.DEVNULL, capture_output=True, text=True
        )

    return run_there


@pytest.fixture
def finished(run):
    """The installed model samples. When it loops twice a user would resume, and when it has rambled past
    its context, ask again."""

    def ask(*args):
        afresh = ("madcap", "ask", "--local", "tiny", "--json", *args)
        result = run(*afresh)
        for attempt in range(1, 9):
            error = json.loads(result.stdout)["error"] or ""
            if "and the second" in error or "does not fit" in error:
                stuck = "does not fit" in error or attempt % 3 == 0
                result = run(*afresh) if stuck else run("madcap", "resume", "last", "--json")
        assert result.returncode in (0, 3), result.stderr
        return json.loads(result.stdout)

    return ask


def test_the_tiny_model_debates_to_a_verdict_that_is_never_high(finished):
    debate = finished("Is 91 a prime number?")
    assert debate["status"] == "done"
    assert debate["verdict"]["answer"]
    assert debate["verdict"]["confidence"] in ("low", "medium")
    assert debate["rounds"][0]["claims"]


@pytest.mark.parametrize(
    "mode", ["vote", "roundtable", "audit", "review", "pipeline", "single", "self-refine"]
)
def test_each_mode_runs_on_it(finished, mode):
    result = finished("Is 7 a prime number?", "--mode", mode, "--pipeline", "research", "--rounds", "1")
    assert (result["mode"], result["verdict"]["confidence"] != "high") == (mode, True)


def test_eval_runs_on_it_from_a_spreadsheet(run, tmp_path):
    (tmp_path / "questions.csv").write_bytes("\ufeffQuestion;Gold\r\nWhat is 2 + 2?;4\r\n;\r\n".encode())
    result = run("madcap", "eval", "questions.csv", "--local", "tiny", "--mode", "vote,single", "--json")
    assert [(row["mode"], row["questions"]) for row in json.loads(result.stdout)] == [
        ("vote", 1),
        ("single", 1),
    ]


def test_the_app_finds_its_stylesheet_and_themes(run):
    script = (
        "import os; from madcap_tui.service import Service; from madcap_tui.ui.app import MadcapApp;"
        "from madcap_tui.ui.launch import Launch; app = MadcapApp(Service(os.environ), Launch())\n"
        "async def look(pilot): app.exit(sorted(app.available_themes))\n"
        "print(app.run(headless=True, auto_pilot=look))"
    )
    assert run("python", "-c", script).stdout.strip() == "['contrast', 'dark', 'ember', 'light']"
