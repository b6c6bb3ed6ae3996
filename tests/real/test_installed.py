"""The product as a user gets it: installed elsewhere from a wheel, on the tiny model."""

import json

import pytest

from madcap_tui.core.choices import MODES
from tests.real.installing import Installed, from_wheel, install, with_pip

pytestmark = pytest.mark.real


@pytest.fixture(scope="module")
def scripts(tmp_path_factory):
    return install(tmp_path_factory.mktemp("installed"), from_wheel, with_pip)


@pytest.fixture
def installed(scripts, models_dir, tmp_path):
    return Installed(scripts, models_dir, tmp_path)


def test_the_tiny_model_debates_to_a_verdict_that_is_never_high(installed):
    installed.check_a_debate()


@pytest.mark.parametrize("mode", MODES[1:])
def test_each_other_mode_runs_on_it(installed, mode):
    pipeline = ["--pipeline", "research"] * (mode == "pipeline")
    result = installed.finishes("Is 7 a prime number?", "--mode", mode, "--rounds", "1", *pipeline)
    assert (result["mode"], result["verdict"]["confidence"] != "high") == (mode, True)


def test_eval_runs_on_it_from_a_spreadsheet(installed, tmp_path):
    (tmp_path / "questions.csv").write_bytes("\ufeffQuestion;Gold\r\nWhat is 2 + 2?;4\r\n;\r\n".encode())
    result = installed.run(
        "madcap", "eval", "questions.csv", "--local", "tiny", "--mode", "vote,single", "--json"
    )
    assert [(row["mode"], row["questions"]) for row in json.loads(result.stdout)] == [
        ("vote", 1),
        ("single", 1),
    ]


def test_the_app_finds_its_stylesheet_and_themes(installed):
    installed.check_the_app()
