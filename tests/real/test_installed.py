"""The product as a user gets it: installed elsewhere from a wheel, on the tiny model."""

import json

import pytest

from madcap_tui.core.choices import MODES
from tests.real.installing import Installed, from_wheel, install, with_uv_tool


@pytest.fixture(scope="module")
def scripts(tmp_path_factory):
    return install(tmp_path_factory.mktemp("installed"), from_wheel, with_uv_tool)


@pytest.fixture
def installed(scripts, models_dir, tmp_path):
    return Installed(scripts, models_dir, tmp_path)


@pytest.mark.real
def test_the_tiny_model_debates_to_a_verdict_that_is_never_high(installed):
    installed.check_a_debate()


@pytest.mark.release
def test_it_debates_with_a_second_reader(installed):
    reader = "local/smollm2-360m"
    assert installed.check_a_debate("--reader", reader)["rounds"][0]["reading"]["reader"] == reader


@pytest.mark.release
@pytest.mark.parametrize("mode", MODES[1:])
def test_each_other_mode_runs_on_it(installed, mode):
    pipeline = ["--pipeline", "research"] * (mode == "pipeline")
    assert installed.finishes("--mode", mode, "--rounds", "1", *pipeline)["mode"] == mode


@pytest.mark.release
def test_eval_runs_on_it_from_a_spreadsheet(installed, tmp_path):
    (tmp_path / "questions.csv").write_bytes("\ufeffQuestion;Gold\r\nWhat is 2 + 2?;4\r\n;\r\n".encode())
    result = installed.on_the_tiny_model("eval", "questions.csv", "--mode", "vote,single")
    assert [(row["mode"], row["questions"]) for row in json.loads(result.stdout)] == [
        ("vote", 1),
        ("single", 1),
    ]


@pytest.mark.real
def test_the_app_finds_its_stylesheet_and_themes(installed):
    installed.check_the_app()
