import pytest

from tests.loopback import Response, openai_end, openai_text

PANEL = [f"work/{name}" for name in ("qwen3", "gemma-3", "mistral", "granite", "phi-4", "olmo")]
LONG_ANSWER = Response(openai_text("Use the database.") + openai_end(tokens=(100_000, 20_000)))


@pytest.fixture
def remote(monkeypatch):
    monkeypatch.setattr("madcap_tui.models.providers.is_loopback", lambda _url: False)


def test_a_remote_model_with_no_price_is_stopped_and_its_cost_stays_unknown(models, madcap, remote):
    models.will(Answer=LONG_ANSWER)
    stopped = madcap("ask", "Q?", "--json")
    assert (stopped.json["status"], stopped.json["usage"]["cost"]) == ("stopped", None)
    assert "[prices]" in stopped.json["error"]
    assert madcap("resume", "last", "--budget", 2, "--json").json["status"] == "done"


def test_a_model_on_this_machine_is_never_stopped(models, ask):
    models.will(Answer=LONG_ANSWER)
    assert ask()["status"] == "done"


def test_calls_made_at_once_pass_the_budget_by_one_call_at_most(models, ask):
    prices = "".join(f'"{seat}" = {{ input = 0, output = 20000 }}\n' for seat in PANEL)
    models.configure(more=f"[prices]\n{prices}")
    run = ask("--mode", "vote", "--panel", ",".join(PANEL))
    assert (run["status"], len(models.asked("Ballot"))) == ("stopped", 3)


def test_a_call_that_the_budget_holds_back_says_so_once(models, madcap):
    prices = "".join(f'"{seat}" = {{ input = 0, output = 300 }}\n' for seat in PANEL)
    models.configure(more=f"[prices]\n{prices}")
    result = madcap("ask", "Q?", "--mode", "vote", "--panel", ",".join(PANEL))
    assert (result.status, result.err.count("is queued")) == (0, len(PANEL) - 1)
