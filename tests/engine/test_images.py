"""Runs with an image: who gets it, what it costs, and where it is kept."""

import sqlite3
from contextlib import closing

import pytest

from madcap_tui.core.choices import MODES
from madcap_tui.core.settings import Config
from madcap_tui.llm.gateway import Gateway
from tests.conftest import CAST
from tests.debaters import ANSWERER, CRITIC, JUDGE, refusal
from tests.store.attaching import attach, picture, write

CLERICAL = {"Rephrasing", "Restatement", "Fidelity", "Note", "Grouping"}
SHOT = ("-f", "shot.png")


@pytest.fixture(autouse=True)
def image(tmp_path, monkeypatch, models):
    monkeypatch.chdir(tmp_path)
    models.configure("vision = true")
    write({"shot.png": picture(size=(1280, 720)), "a.css": "a { top: 3px }"})
    return attach("shot.png").images[0]


def copies_kept(home, image):
    with closing(sqlite3.connect(next(home.rglob("history.db")))) as db:
        return "".join(db.iterdump()).count(image.data)


@pytest.mark.parametrize("mode", MODES)
def test_whoever_gets_the_attachments_gets_the_image(ask, models, image, mode):
    more = ("--pipeline", "code-review") if mode == "pipeline" else ()
    assert ask(*SHOT, "-f", "a.css", "--mode", mode, *more)["verdict"]
    assert {bool(call.images) for call in models.calls} == {True, False}
    for call in models.calls:
        assert call.images == ([image.data_url] if "top: 3px" in call.text else [])
    assert "shot.png (an image)" in models.asked("Rephrasing")[0].text


def test_a_clerical_seat_may_be_blind_even_if_the_answer_repeats_the_mark(ask, models, image):
    models.configure('vision = ["qwen3", "gemma-3", "llama-3.3"]')
    models.will(Answer=f"The database is a fine queue, as {image.mark} shows.")
    assert ask(*SHOT, "--restater", "work/mistral-small", "--reader", "work/phi-4")["verdict"]
    assert not any(call.images for call in models.calls if call.kind in CLERICAL)


@pytest.mark.parametrize("blind", [ANSWERER, CRITIC, JUDGE])
def test_a_debater_not_known_to_see_is_refused_before_any_call(madcap, models, blind):
    seeing = [seat.removeprefix("work/") for seat in (ANSWERER, CRITIC, JUDGE) if seat != blind]
    models.configure(f"vision = {seeing}")
    result = madcap("ask", "Why?", *SHOT)
    assert (result.status, models.calls) == (2, [])
    assert f"Whether {blind} can see is not known" in " ".join(result.err.split())
    assert "[providers.work]" in result.err


def test_a_votes_verifier_must_see(madcap, models):
    models.configure('vision = ["qwen3", "gemma-3", "llama-3.3"]')
    result = madcap("ask", "Why?", *SHOT, "--mode", "vote", "--verifier", "work/phi-4")
    assert (result.status, models.calls) == (2, [])
    assert "work/phi-4" in result.err


def test_the_built_in_engine_is_refused_before_its_download(madcap, models, monkeypatch):
    monkeypatch.setenv("HF_ENDPOINT", models.url)
    result = madcap("ask", "Why?", *SHOT, "--critic", "local/gemma-4-e2b")
    assert (result.status, models.calls) == (2, [])
    assert "local/gemma-4-e2b cannot be shown images" in " ".join(result.err.split())


def test_a_coding_agent_is_blind(tmp_path):
    assert Gateway(Config(), {"PATH": ""}, tmp_path).sees("claude-code/claude-opus-5-6") is False


def test_a_server_that_refuses_the_image_fails_the_run_at_once(madcap, models):
    models.will(Answer=refusal(500, "image input is not supported - hint: provide the mmproj"))
    result = madcap("ask", "Why?", *SHOT)
    assert (result.status, len(models.asked("Answer"))) == (1, 1)
    assert "cannot see images" in " ".join(result.err.split())


def test_an_image_is_kept_once_for_resume_and_follow_ups_and_goes_with_its_run(
    madcap, ask, models, home, image, tmp_path
):
    models.will(Critique=refusal())
    first = ask(*SHOT)["id"]
    (tmp_path / "shot.png").unlink()
    assert madcap("resume", first).status == 0
    assert ask("--continue", question="And the footer?")["verdict"]
    assert all(call.images == [image.data_url] for call in models.calls if call.kind not in CLERICAL)
    assert copies_kept(home, image) == 1
    assert madcap("history", "rm", first).status == 0
    assert copies_kept(home, image) == 0


def test_a_follow_up_needs_seats_that_see_the_earlier_image(madcap, ask, models):
    ask(*SHOT)
    models.calls.clear()
    models.configure("vision = false")
    assert (madcap("ask", "And?", "--continue").status, models.calls) == (2, [])


def test_a_conversation_has_a_limit_of_images(madcap, ask):
    write(files := {f"{width}.png": picture(size=(width, 1)) for width in range(1, 21)})
    ask(*(word for name in files for word in ("-f", name)))
    assert "This conversation has 21 images" in madcap("ask", "And?", "--continue", *SHOT).err


@pytest.mark.parametrize("kind", ["markdown", "html", "json"])
def test_an_export_names_the_image_and_does_not_hold_it(madcap, ask, image, kind):
    exported = madcap("history", "export", ask(*SHOT)["id"], "--full", "--format", kind).out
    assert "not checked for secrets" in exported
    assert image.data[:40] not in exported


def test_the_budget_and_the_context_count_an_image(madcap, models):
    prices = "".join(f'"{seat}" = {{ input = 10, output = 0.01 }}\n' for seat in (ANSWERER, CRITIC, JUDGE))
    for settings, limit, words in [
        ("", "0.16", "cannot be sure to pay"),
        ("context_tokens = 2200", "9", "has room for"),
    ]:
        models.configure(f"vision = true\n{settings}", f"[prices]\n{prices}", CAST)
        assert madcap("ask", "Why?", "--budget", limit).status == 0
        models.calls.clear()
        result = madcap("ask", "Why?", *SHOT, "--budget", limit)
        assert (result.status, models.calls) == (2, [])
        assert words in " ".join(result.err.split())
