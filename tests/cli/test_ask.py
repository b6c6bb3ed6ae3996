import json
import os
import stat
import subprocess
import sys
from pathlib import Path

import pytest

from tests.debaters import ANSWER, CLAIM, REPHRASED, Held, claims, critique, verdict

HOSTILE = "a\x1b]52;c;SGk=\x1b\\b\x9b2J [/bold] [@click=app.quit]x[/] \u202e \ud83d"


def test_the_verdict_goes_to_stdout_and_progress_to_stderr(models, madcap):
    result = madcap("ask", "Which queue?")
    assert result.status == 0
    assert result.out.startswith(f"Question: {REPHRASED}\n\nUse the database.")
    assert all(part in result.out for part in ("HIGH", "The peak load."))
    assert (CLAIM in result.err, CLAIM in result.out, ANSWER in result.out) == (True, False, True)


@pytest.mark.parametrize(
    ("label", "least", "status"), [("medium", "high", 3), ("medium", "medium", 0), ("low", "medium", 3)]
)
def test_min_confidence(models, madcap, label, least, status):
    models.will(Verdict=verdict(confidence=label))
    assert madcap("ask", "Which queue?", "--min-confidence", least).status == status


@pytest.mark.parametrize(
    ("given", "named"),
    [
        (["--rounds", "0"], "--rounds"),
        (["--budget", "nan"], "--budget"),
        (["--judge", "llama"], "provider/model"),
        (["--judge", "wrok/llama"], "work"),
        (["--persona", "securty"], "`security`"),
        (["--persona", "~" + "x" * 300], "`~xxx"),
        (["--threshold", "2"], "--threshold"),
        (["--mode", "pipeline"], "--pipeline"),
        (["--local", "huge"], "tiny"),
        (["and", "why?"], "in quotes"),
        (["--mode", "audit", "--threshold", "0.9"], "--threshold does nothing in --mode audit"),
        (["--mode", "debate", "--verifier", "work/mistral"], "use --mode vote"),
        (["--mode", "vote", "--persona", "cost"], "--persona does nothing"),
        (["--panel", "work/qwen3,work/gemma-3", "--persona", "cost"], "Add --mode"),
        (["--continue"], "no debate to continue"),
        (["-f", "nowhere.txt"], "nowhere.txt"),
        (["--persona", "cost"] * 9, "at most 8"),
    ],
)
def test_bad_usage_exits_2_before_any_call_and_json_still_prints(models, madcap, given, named):
    result = madcap("ask", "Which queue?", "--json", *given)
    assert (result.status, result.json["status"], models.calls) == (2, "failed", [])
    assert named in result.json["error"]


@pytest.mark.parametrize("question", ["  ", "x" * 200_001])
def test_an_empty_or_endless_question_is_refused(models, madcap, question):
    assert (madcap("ask", question).status, models.calls) == (2, [])


@pytest.mark.parametrize(
    ("words", "hint"),
    [
        ("histroy", "Did you mean `history`?"),
        ("config", "--help"),
        ("--allow-echo doctor", "before the options"),
    ],
)
def test_a_lone_word_is_taken_for_a_command_and_not_debated(madcap, words, hint):
    result = madcap(*words.split())
    assert (result.status, hint in result.err) == (2, True)


def test_the_reply_to_the_last_critique_is_not_counted_as_a_round(models, madcap):
    models.will_concede()
    for text in (
        madcap("ask", "Which queue?", "--rounds", "1").err,
        madcap("history", "export", "last", "--full").out,
    ):
        assert ("Round 1" in text, "Last reply" in text, "Round 2" in text) == (True, True, False)


def test_help_is_a_command_too(madcap):
    assert madcap("help", "history", "rate").out == madcap("history", "rate", "--help").out


@pytest.mark.parametrize(
    ("given", "notice"),
    [
        ("--mode Review --panel work/qwen3,work/gemma-3", "--panel does nothing in --mode review"),
        ("--mode single --critic work/phi-4", "--critic does nothing in --mode single"),
        ("--embedder work/e5", "--embedder does nothing in --mode debate"),
        ("--thrifty --rounds 2", "--rounds does nothing in --mode vote"),
    ],
)
def test_an_option_that_the_mode_can_do_without_is_mentioned(models, madcap, given, notice):
    result = madcap("ask", "Which queue?", *given.split())
    assert (result.status, notice in result.err) == (0, True)


@pytest.mark.skipif(sys.platform == "win32", reason="POSIX signals")
def test_a_terminated_run_prints_its_json_and_resumes(models, madcap):
    models.will(Answer=(held := Held("Frankly")))
    command = [sys.executable, "-m", "madcap_tui", "ask", "Which queue?", "--json"]
    with subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE) as process:
        assert held.reached.wait(60)
        process.terminate()
        printed = json.loads(process.stdout.read())
    assert (process.returncode, printed["status"]) == (130, "stopped")
    assert madcap("resume", printed["id"], "--json").json["status"] == "done"


@pytest.mark.skipif(sys.platform != "linux", reason="/dev/full")
def test_a_verdict_that_cannot_be_written_fails_the_command_and_is_kept(models, madcap, monkeypatch):
    monkeypatch.delenv("PYTHONUNBUFFERED", raising=False)
    with Path("/dev/full").open("w") as full:
        command = [sys.executable, "-m", "madcap_tui", "ask", "Which queue?"]
        result = subprocess.run(command, stdin=subprocess.DEVNULL, stdout=full, stderr=subprocess.PIPE)
    assert result.returncode == 1
    assert result.stderr.endswith(b"No space left on device. Send it somewhere else.\n")
    assert madcap("resume", "last").out.startswith(f"Question: {REPHRASED}\n\nUse the database.")


def test_the_app_says_when_it_has_no_terminal(models):
    result = subprocess.run(
        [sys.executable, "-m", "madcap_tui"], stdin=subprocess.DEVNULL, capture_output=True, text=True
    )
    assert (result.returncode, "madcap ask" in result.stderr) == (2, True)


def test_terminal_escapes_never_reach_the_terminal_or_another_model(models, madcap):
    escaped = HOSTILE.replace("\ud83d", "")
    models.will(
        Answer=HOSTILE,
        Restatement=claims(escaped),
        Critique=critique(escaped),
        Verdict=verdict(answer=escaped),
    )
    asked = madcap("ask", "Which\x1b[2J queue?")
    exports = (
        madcap("history", "export", "last", "--full", "--format", form).out
        for form in ("markdown", "html", "json")
    )
    for text in (
        asked.out,
        asked.err,
        madcap("history", "show", "last").out,
        *exports,
        *(call.text for call in models.calls),
    ):
        assert not set(text) & set("\x1b\x9b\u202e\ud83d")
    assert "[/bold] [@click=app.quit]x[/]" in asked.out


def test_output_is_utf8_whatever_the_locale(models):
    models.will(Verdict=verdict(answer="큐 → 데이터베이스"))
    command = [sys.executable, "-m", "madcap_tui", "ask", "Which queue?"]
    result = subprocess.run(
        command,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        env=os.environ | {"PYTHONIOENCODING": "cp1252"},
    )
    assert "\n큐 → 데이터베이스\n" in result.stdout.decode()


def test_help_imports_nothing_heavy():
    result = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "madcap_tui", "--help"], capture_output=True, text=True
    )
    imported = {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}
    assert "click" in imported
    assert not imported & {"textual", "httpx", "pydantic"}


def test_a_secret_in_a_persona_or_a_note_is_masked(models, madcap, tmp_path):
    secret = "ghp_" + "a1B2" * 9
    (tmp_path / "mine.md").write_text(f"Mind {secret}")
    madcap("profile", "add", f"Assumes {secret} works.")
    madcap("ask", "Which queue?", "--persona", tmp_path / "mine.md")
    assert models.asked("Critique")[0].text.count("[masked]") == 2


@pytest.mark.parametrize(
    ("typed", "offered"),
    [("his", "history"), ("ask --mode v", "vote"), ("--mode v", "vote"), ("Why? --jud", "--judge")],
)
def test_shell_completion(madcap, monkeypatch, typed, offered):
    assert "_MADCAP_COMPLETE" in madcap("completion", "zsh").out
    monkeypatch.setenv("_MADCAP_COMPLETE", "bash_complete")
    monkeypatch.setenv("COMP_WORDS", f"madcap {typed}")
    monkeypatch.setenv("COMP_CWORD", str(len(typed.split())))
    assert madcap().out.split() == [f"plain,{offered}"]


@pytest.mark.skipif(sys.platform == "win32", reason="POSIX permissions")
def test_only_the_owner_can_read_what_is_stored(models, ask, home):
    models.will_concede("Assumes luck.")
    ask()
    assert {stat.S_IMODE((home / name).stat().st_mode) for name in ("history.db", "profile.toml")} == {0o600}


def test_no_history_leaves_nothing_behind(models, ask, home):
    models.will_concede("Assumes luck.")
    assert ask("--no-history")["status"] == "done"
    assert [path.name for path in home.iterdir()] == ["config.toml"]


class TestAttachments:
    def test_a_piped_diff_reaches_the_answerer_and_the_critic(self, models, madcap):
        diff = "diff --git a/q.py b/q.py\n-    lock.acquire()\n+    pass\n"
        result = madcap("ask", "Is this safe to merge?", stdin=diff)
        assert all(diff in models.asked(seat)[0].text for seat in ("Answer", "Critique"))
        assert "sent stdin" in result.err

    def test_an_empty_pipe_is_no_attachment_unless_one_was_asked_for(self, models, madcap):
        result = madcap("ask", "Safe?", stdin="")
        assert (result.status, "left out stdin" in result.err) == (0, True)
        assert madcap("ask", "Safe?", "-f", "-", stdin="").status == 2

    def test_what_cannot_fit_is_refused_before_any_call_with_the_sizes(self, models, madcap):
        models.configure(provider="context_tokens = 4096")
        result = madcap("ask", "Safe?", stdin="word " * 7000)
        assert (result.status, models.calls) == (2, [])
        assert all(size in result.err for size in ("10,0", "4,096"))

    def test_no_planted_secret_reaches_a_request_the_history_or_an_export(
        self, models, madcap, home, tmp_path, monkeypatch
    ):
        secrets = [
            "ghp_" + "a1B2" * 9,
            "s3cr3t" + "Passw0rd",
            "AKIA" + "Q7" * 8,
            "own-" + "key-12345",
            "sk-ant-" + "x9Y" * 12,
        ]
        monkeypatch.setenv("WORK_KEY", secrets[3])
        models.configure(provider='api_key_env = "WORK_KEY"')
        (project := tmp_path / "project").mkdir()
        (project / ".env").write_text(f"TOKEN={secrets[0]}")
        (project / "app.py").write_text(f'url = "postgres://app:{secrets[1]}@db/app"\n# {secrets[3]}\n')
        result = madcap(
            "ask", f"Why is {secrets[4]} refused?", "-f", project, stdin=f"key {secrets[2]} was used\n"
        )
        seen = [result.out, result.err, *(call.text for call in models.calls)]
        seen += [
            madcap("history", "export", "last", "--full", "--format", form).out
            for form in ("markdown", "html", "json")
        ]
        seen += [path.read_bytes().decode(errors="ignore") for path in home.rglob("*") if path.is_file()]
        assert [secret for secret in secrets if secret in "".join(seen)] == []
        assert "key [masked] was used" in models.asked("Answer")[0].text


class TestConfig:
    @pytest.mark.parametrize(
        ("text", "named"),
        [
            ('[cast]\nanswrer = "a/b"', "`cast.answrer` is not a setting. Did you mean `answerer`?"),
            ('[providers.work]\nbaseurl = "x"', "Did you mean `base_url`?"),
            ("[Limits]\nrounds = 2", "Did you mean `limits`?"),
            ('[prices."a/b"]\ninput = 1\noutpt = 2', "Did you mean `output`?"),
            ("[limits]\nrounds = 99", "`limits.rounds`"),
            ("[cast\n", "line 1"),
        ],
    )
    def test_a_mistake_is_named(self, configure, madcap, text, named):
        configure(text)
        result = madcap("ask", "Which queue?")
        assert (result.status, named in result.err, "config.toml" in result.err) == (2, True, True)

    def test_a_key_pasted_into_the_file_is_not_echoed(self, configure, madcap):
        configure('[providers.work]\napi_key = "hunter2hunter2"')
        complaint = madcap("doctor").err
        assert ("api_key_env" in complaint, "hunter2" in complaint) == (True, False)

    def test_a_bom_and_crlf_read_like_a_clean_file(self, ask, home):
        path = home / "config.toml"
        path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n"))
        assert ask()["status"] == "done"


@pytest.mark.usefixtures("headless")
@pytest.mark.parametrize(("options", "status"), [([], 0), (["--min-confidence", "high"], 3)])
def test_the_app_leaves_its_verdict_in_the_terminal(models, madcap, options, status):
    models.will(Verdict=verdict(confidence="medium"))
    result = madcap("Which queue?", *options)
    assert (result.status, result.out) == (status, madcap("resume", "last").out)
    assert all(part in result.out for part in ("Use the database.", ANSWER, "Confidence: ●●○ MEDIUM"))
    assert "madcap history show" in result.err
