"""Coding agents in whole runs: found, offered, seated, stopped and resumed."""

import os
import signal
import subprocess
import sys

import pytest

from madcap_tui.core.settings import Config
from madcap_tui.store.config import read_families
from tests.agents.standing_in import CLAUDE, CODEX, wait_until
from tests.debaters import CRITIC

CAST = ("--answerer", CLAUDE, "--critic", CODEX, "--judge", "claude-code/opus")
USED_UP = {
    "frames": [{"type": "turn.failed", "error": {"message": "You hit your usage limit. Try again at 5 PM."}}]
}


@pytest.fixture
def discovering(agents, configure, monkeypatch):
    monkeypatch.setenv("MADCAP_DISCOVER", "claude-code,codex")


def test_two_plans_hold_a_debate_whatever_the_budget(agents, madcap):
    result = madcap("ask", "Which queue?", *CAST, "--judge", "codex/gpt-5-mini", "--budget", 0.0001, "--json")
    assert (result.json["verdict"]["reasons"], result.json["usage"]["cost"]) == ([], 0)
    assert result.json["usage"]["input_tokens"] == 1000 * len(agents.calls)
    assert f"{CODEX} (remote)" in result.err
    assert [result.err.count(f"under {maker}'s terms") for maker in ("Anthropic", "OpenAI")] == [1, 1]
    assert "tokens · on your plan" in result.err
    assert agents.left_behind == []


@pytest.mark.parametrize(
    ("seat", "family"),
    [("claude-code/default", "anthropic"), ("claude-code/fable", "anthropic"), ("codex/x", "openai")],
)
def test_an_agent_is_of_its_makers_family(seat, family):
    assert read_families(Config()).of(seat) == {family}


def test_a_used_up_plan_stops_the_run_though_another_critic_is_left(agents, models, madcap):
    agents.play(codex=USED_UP)
    stopped = madcap("ask", "Which queue?", "--critic", CODEX, "--critic", CRITIC, "--json")
    assert (stopped.status, stopped.json["status"], stopped.json["verdict"]) == (1, "stopped", None)
    assert all(part in stopped.err for part in ("plan is used up", "resets at 5 PM", "madcap resume"))
    assert len(agents.calls) == 1
    agents.play()
    assert madcap("resume", "last", "--json").json["verdict"]["confidence"] == "high"
    assert (len(models.asked("Answer")), len(models.asked("Critique"))) == (1, 1)


def test_a_used_up_plan_stops_an_eval_and_marks_nothing_wrong(agents, models, madcap, tmp_path):
    agents.play(codex=USED_UP)
    (questions := tmp_path / "questions.csv").write_text("question,answer\nOne?,42\nTwo?,42\n")
    result = madcap("eval", questions, "--mode", "single", "--answerer", CODEX, "--jobs", 1)
    assert (result.status, len(agents.calls)) == (1, 1)
    assert "resets at 5 PM" in result.err
    assert result.err.count("under OpenAI's terms") == 1


def test_a_signed_out_agent_is_refused_before_any_seat_is_asked(agents, models, madcap):
    agents.play(codex={"stores": {}})
    assert "Run `codex login`" in madcap("ask", "Q?", "--critic", CODEX).err
    assert (models.calls, agents.calls) == ([], [])


def test_doctor_finds_the_agents_and_calls_none_that_is_not_named(agents, discovering, madcap):
    agents.play(claude={"account": {"tokenSource": "none"}})
    checks = {each["subject"]: each for each in madcap("doctor", "--json").json}
    assert [checks[name]["status"] for name in ("codex", "claude-code")] == ["ok", "off"]
    assert f"2 models at {agents.bin / 'codex'} (remote)" in checks["codex"]["detail"]
    assert "OpenAI's terms" in checks["codex"]["detail"]
    assert "claude auth login" in checks["claude-code"]["detail"]
    assert CODEX in checks["cast"]["detail"]
    assert agents.calls == []


def test_doctor_calls_each_agent_that_is_named(agents, madcap):
    result = madcap("doctor", *CAST)
    assert (result.status, len(agents.calls)) == (0, 3)
    assert "as claude-opus-4-5" in result.out


@pytest.mark.parametrize(("discover", "started"), [([], set()), (["codex"], {"codex"})])
async def test_discovery_starts_only_the_agents_that_it_is_told_to(agents, open_gateway, discover, started):
    await open_gateway(agents.environ, discover=discover).discover()
    assert {run["name"] for run in agents.runs} == started


async def test_with_no_setting_discovery_looks_at_the_agents_that_are_installed(agents, open_gateway):
    import httpx

    (agents.bin / "claude").unlink()
    nowhere = httpx.MockTransport(lambda _: httpx.Response(404))
    found = await open_gateway(agents.environ, nowhere, discover=None).discover()
    assert {each.provider for each in found} & {"codex", "claude-code"} == {"codex"}


def test_an_agent_is_offered_and_never_proposed(agents, discovering, madcap, at_a_terminal):
    result = madcap("ask", "Q?")
    assert (result.status, agents.calls) == (2, [])
    assert f"such as {CLAUDE} or {CODEX}" in result.err


def test_a_first_run_on_local_models_does_not_wait_for_an_agent(agents, models, madcap, monkeypatch):
    monkeypatch.setenv("MADCAP_DISCOVER", "work,codex,claude-code")
    models.configure(cast="")
    models.listed = ["qwen3", "gemma-3", "llama-3.3"]
    assert (madcap("ask", "Q?").status, agents.runs) == (0, [])


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_however_madcap_is_stopped_the_program_and_its_children_end(agents, number):
    agents.play(claude={"hangs": True})
    command = [sys.executable, "-m", "madcap_tui", "ask", "Q?", *CAST]
    with subprocess.Popen(
        command, env=os.environ, stdin=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True
    ) as running:
        wait_until(lambda: agents.calls)
        running.send_signal(number)
        assert "Traceback" not in running.communicate()[1]
    wait_until(lambda: not agents.left_behind and not any(agents.temporary.iterdir()))


async def test_the_models_screen_offers_an_agent_with_its_terms(agents, discovering, app):
    async with app() as user:
        await user.press("f4")
        await user.sees("A coding agent of yours", "Name a model yourself")
        assert "Use this cast" not in user.screen
        await user.press("end", "enter")
        await user.type("codex mini")
        await user.sees("codex/gpt-5-mini remote · openai family", "under OpenAI's terms", "Sent to codex")
    assert agents.calls == []


async def test_the_app_gives_the_notice_and_its_stop_ends_the_program(agents, models, app):
    models.configure(cast=f'[cast]\nanswerer = "{CLAUDE}"\ncritic = "{CRITIC}"\njudge = "{CODEX}"\n')
    agents.play(codex={"hangs": True})
    async with app(question="Q?") as user:
        await user.is_told("under Anthropic's terms")
        await user.until(lambda: agents.calls)
        await user.press("escape")
        await user.until(lambda: user.state.status == "stopped" and not agents.left_behind)
