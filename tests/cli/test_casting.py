"""The gate, the first run, and the doctor."""

import pytest

from tests.debaters import refusal


@pytest.fixture
def found(models, monkeypatch):
    """No cast is set, and discovery finds these models."""

    def offer(*names):
        monkeypatch.setenv("MADCAP_DISCOVER", "work")
        models.configure(cast="")
        models.listed = names

    return offer


@pytest.fixture
def remote(monkeypatch):
    monkeypatch.setattr("madcap_tui.llm.providers.is_loopback", lambda _url: False)


def test_the_gate_names_the_rule_and_a_model_that_would_pass(models, madcap, found):
    found("qwen3", "qwen2.5-coder", "gemma-3", "llama-3.3")
    result = madcap(
        "ask", "Q?", "--answerer", "work/qwen3", "--critic", "work/qwen2.5-coder", "--judge", "work/llama-3.3"
    )
    assert (result.status, models.calls) == (2, [])
    assert all(part in result.err for part in ("another family", "both qwen", "work/gemma-3 would pass"))


def test_the_judge_may_not_be_the_answerers_model(models, madcap):
    assert "Judge must not be" in madcap("ask", "Q?", "--judge", "work/Qwen3:latest").err


def test_nor_may_the_restater(models, madcap):
    assert "Restater must not be" in madcap("ask", "Q?", "--restater", "work/qwen3").err


def test_families_can_be_set(models, madcap):
    models.configure(more='[families]\n"work/house" = "Qwen"')
    assert madcap("ask", "Q?", "--critic", "work/house").status == 2


def test_with_nothing_found_the_built_in_engine_is_offered(madcap):
    result = madcap("ask", "Q?")
    assert (result.status, "--local tiny" in result.err) == (2, True)


def test_local_models_of_three_families_need_no_set_up(ask, found):
    found("qwen3", "qwen2.5", "gemma-3", "llama-3.3")
    assert ask()["verdict"]["confidence"] == "high"


def test_with_two_models_the_judge_shares_the_critics(ask, found):
    found("qwen3", "gemma-3")
    cast = ask()["cast"]
    assert [cast["judge"]] == cast["critics"] != [cast["answerer"]]


def test_one_family_needs_the_users_word(models, madcap, found):
    found("qwen3", "qwen2.5", "qwq")
    result = madcap("ask", "Q?")
    assert (result.status, "--allow-echo" in result.err, models.calls) == (2, True, [])
    assert len({seat["seat"] for seat in madcap("ask", "Q?", "--allow-echo", "--json").json["seats"]}) == 3


@pytest.mark.usefixtures("remote")
class TestDiscoveredRemoteModels:
    def test_with_no_terminal_they_get_no_text_and_the_flags_are_printed(self, models, madcap, found):
        found("qwen3", "gemma-3", "llama-3.3")
        result = madcap("ask", "Q?")
        assert (result.status, models.calls) == (2, [])
        assert all(part in result.err for part in ("(remote)", "cost unknown"))
        assert madcap("ask", "Q?", *result.err.rpartition("pass:")[2].split()).status == 0

    def test_they_are_accepted_once(self, models, madcap, found, at_a_terminal):
        found("qwen3", "gemma-3", "llama-3.3")
        at_a_terminal.extend(["", "y"])
        assert (madcap("ask", "Q?").status, models.calls) == (2, [])
        assert [madcap("ask", "Q?").status for _ in range(2)] == [0, 0]

    def test_a_cast_written_later_in_the_config_wins(self, models, ask, found, at_a_terminal):
        found("mistral", "phi-4", "granite")
        at_a_terminal.append("y")
        ask()
        models.listed = []
        models.configure()
        assert ask()["cast"]["answerer"] == "work/qwen3"

    def test_the_doctor_does_not_call_them(self, models, madcap, found):
        found("qwen3", "gemma-3", "llama-3.3")
        assert ("nothing was sent" in madcap("doctor").out, models.calls) == (True, [])


def test_the_doctor_calls_each_seat_and_says_what_is_wrong(models, madcap):
    models.will("gemma-3", Answer=refusal())
    result = madcap("doctor", "--json")
    seats = {check["subject"]: check for check in result.json if "/" in check["subject"]}
    assert (result.status, [check["status"] for check in seats.values()]) == (1, ["ok", "broken", "ok"])
    assert "Insufficient credit" in seats["work/gemma-3"]["detail"]


def test_a_seat_with_no_provider_is_refused_before_a_cast_is_proposed(madcap):
    assert "provider/model" in madcap("ask", "Q?", "--answerer", "gpt-5").err
    assert "provider/model" in madcap("doctor", "--answerer", "gpt-5").out


def test_the_doctor_names_a_damaged_state_file_and_goes_on(models, madcap, home):
    (home / "state.toml").write_text("[[", encoding="utf-8")
    checks = {check["subject"]: check["status"] for check in madcap("doctor", "--json").json}
    assert (checks["state"], checks["built-in engine"] != "broken") == ("broken", True)


def test_consent_to_a_remote_seat_names_the_repository(models, madcap, found, remote, tmp_path):
    found("qwen3", "gemma-3", "llama-3.3")
    (repo := tmp_path / "shop").mkdir()
    assert f"whatever any seat reads in {repo}." in madcap("ask", "Q?", "--repo", repo).err
    assert "get your question and attachments." in madcap("ask", "Q?").err
    assert models.calls == []


@pytest.mark.parametrize("sandbox", [None, "echo 'no user namespaces' >&2; exit 1"])
def test_the_doctor_says_when_checks_cannot_run(models, madcap, monkeypatch, tmp_path, sandbox):
    def reports():
        return [each for each in madcap("doctor", "--json").json if each["subject"] == "checks"]

    monkeypatch.setenv("PATH", str(tmp_path))
    for name in ("bwrap", "sandbox-exec") if sandbox else ():
        (tmp_path / name).write_text(f"#!/bin/sh\n{sandbox}\n")
        (tmp_path / name).chmod(0o755)
    assert reports() == []
    models.configure(more='[checks]\ntests = ["pytest"]')
    (report,) = reports()
    assert (report["status"], "install bubblewrap" in report["detail"]) == ("broken", True)
