import json
import signal
import subprocess
import sys
from collections import Counter

import pytest

from tests.debaters import ANSWERER, Held, critique, looks, note, refusal, verdict

STEPS = [
    "Rephrasing",
    "Answer",
    "Restatement",
    "Critique",
    "Answer",
    "Restatement",
    "Critique",
    "Verdict",
    "Note",
]


def start(*args):
    return subprocess.Popen(
        [sys.executable, "-m", "madcap_tui", *args],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
    )


@pytest.mark.parametrize("step", range(len(STEPS)), ids=STEPS)
def test_killed_at_each_step_it_resumes_with_no_finished_call_repeated(models, madcap, step):
    held = Held("{")
    replies = [
        None,
        "First.",
        None,
        critique("It locks."),
        "Second.",
        None,
        critique(),
        verdict("conceded"),
        note("Assumes luck."),
    ]
    for place, (kind, reply) in enumerate(zip(STEPS, replies, strict=True)):
        if place == step:
            models.will(**{kind: held})
        if reply := reply or {"Rephrasing": None, "Restatement": {"claims": ["It is so."]}}[kind]:
            models.will(**{kind: reply})
    with start("ask", "Which queue?") as process:
        assert held.reached.wait(30)
        process.kill()
    assert madcap("history", "list", "--json").json[0]["status"] == "stopped"

    run = madcap("resume", "last", "--json").json
    assert (run["status"], [each["answer"] for each in run["rounds"]]) == ("done", ["First.", "Second."])
    assert Counter(models.kinds) == Counter([*STEPS, STEPS[step]])
    assert [each["count"] for each in madcap("profile", "list", "--json").json] == [1]


@pytest.mark.skipif(sys.platform == "win32", reason="needs SIGINT")
def test_ctrl_c_exits_130_and_a_live_run_cannot_be_resumed_twice(models, madcap):
    models.will(Answer=(held := Held("Half an ans")))
    with start("ask", "Which queue?", "--json") as process:
        assert held.reached.wait(30)
        assert madcap("history", "list", "--json").json[0]["status"] == "running"
        assert "still going on" in madcap("resume", "last").err
        process.send_signal(signal.SIGINT)
        out, err = process.communicate()
    assert (process.returncode, json.loads(out)["status"]) == (130, "stopped")
    assert b"Traceback" not in err


def test_a_failed_seat_can_be_given_to_another_model(models, ask, madcap):
    models.will(Verdict=refusal(404, "Model retired"))
    failed = ask()
    run = madcap("resume", failed["id"][:6], "--judge", "work/mistral", "--json").json
    assert (run["id"], run["status"], models.kinds[4:]) == (failed["id"], "done", ["Verdict", "Verdict"])
    assert models.asked("Verdict")[-1].body["model"] == "mistral"


def test_a_swapped_seat_passes_the_gate_again(models, ask, madcap):
    models.will(Verdict=refusal())
    assert madcap("resume", ask()["id"], "--judge", ANSWERER).status == 2


def test_resuming_a_finished_run_makes_no_call(models, ask, madcap):
    run = ask()
    assert madcap("resume", run["id"], "--json").json == run
    assert len(models.calls) == run["usage"]["calls"]


def test_the_notes_sent_do_not_change_on_resume(models, ask, madcap):
    models.will(Critique=refusal())
    ask()
    madcap("profile", "add", "Assumes luck.")
    madcap("resume", "last")
    assert "luck" not in models.asked("Critique")[1].text


@pytest.mark.parametrize(
    ("mode", "last_step", "calls"),
    [
        ("vote", "Ballot", 4),
        ("roundtable", "Verdict", 5),
        ("audit", "Report", 15),
        ("review", "Arbitration", 4),
        ("pipeline", "Verdict", 5),
        ("self-refine", "Critique", 3),
    ],
)
def test_each_mode_resumes_after_a_kill(models, madcap, mode, last_step, calls):
    # On one slot, every earlier call has finished by the time that the held one is made.
    models.configure(provider="concurrency = 1")
    models.will(**{last_step: (held := Held("{"))})
    with start("ask", "Which queue?", "--mode", mode, "--pipeline", "research") as process:
        assert held.reached.wait(30)
        process.kill()
    assert (madcap("resume", "last", "--json").json["status"], len(models.kinds)) == ("done", calls + 1)


def test_killed_in_a_look_it_keeps_the_results_that_were_in(models, madcap, tmp_path):
    (repo := tmp_path / "repo").mkdir()
    (repo / "a.py").write_text("first = 1\n")
    models.will(Critique=looks(("read", "a.py"), ("python", "while True: pass")))
    with start("ask", "Which queue?", "--repo", str(repo)) as process:
        assert any(b"read" in line and b"a.py" in line and b"line" in line for line in process.stderr)
        process.kill()
    (repo / "a.py").write_text("second = 2\n")
    models.calls.clear()

    run = madcap("resume", "last", "--json").json
    assert (run["status"], [each["tool"] for each in run["evidence"]]) == ("done", ["read", "python"])
    assert models.kinds == ["Critique", "Verdict"]
    assert "first = 1" in models.asked("Critique")[0].text
