"""An answer that the user gives is attacked in place of a first one."""

import pytest

import madcap_tui
from madcap_tui.core.domain import Cast
from madcap_tui.core.steps import Step
from madcap_tui.engine.plan import Plan
from madcap_tui.modes import mode_named
from madcap_tui.parsing.exhibits import Exhibits
from madcap_tui.parsing.exhibits.finding import with_code_fenced
from tests.debaters import CLAIM, CRITIC, changes, claims, critique, refusal, rephrasing, verdict

GIVEN = "Honestly, the database is a fine queue."
CODE = "def take(db):\n    return db.execute('SELECT 1 FOR UPDATE')\n"
REBUTTAL = "**O1** Right.\n\n---\n\nUse a broker."


@pytest.fixture
def reply(tmp_path):
    (path := tmp_path / "reply.md").write_text(GIVEN)
    return path


def ruling(given, *statuses, **more):
    return verdict(*statuses) | {"given_answer": given} | more


def test_it_stands_with_no_call_of_the_answerer_and_the_critic_gets_its_code_but_not_its_prose(
    ask, models, reply
):
    reply.write_text(f"{GIVEN}\n\n```python\n{CODE}```")
    run = ask("--answer", reply)

    assert models.kinds == ["Rephrasing", "Restatement", "Critique", "Verdict"]
    sees_prose = [call.kind for call in models.calls if "Honestly" in call.text and call.kind != "Fidelity"]
    assert sees_prose == ["Restatement", "Verdict"]
    assert CODE in models.asked("Critique")[0].text
    assert (run["verdict"]["given_answer"], run["verdict"]["confidence"]) == ("stood", "high")
    assert run["verdict"]["position"] == reply.read_text()
    assert run["rounds"][0]["given"]
    assert run["usage"]["calls"] == len(models.calls)
    (author,) = [link for link in run["verdict"]["chain"] if "Who wrote" in link["text"]]
    assert (author["holds"], author["lowers"]) == (False, False)


def test_the_seat_of_an_answerer_that_was_not_heard_adds_no_family(ask, reply):
    run = ask("--answer", reply, "--judge", "work/gemma-2")
    assert run["verdict"]["reasons"] == ["The seats that were heard are all of one family."]


def test_a_high_label_on_the_replacement_is_no_approval(madcap, models, reply):
    models.will(Critique=critique("It locks."), Answer=REBUTTAL, Verdict=ruling("fell", "conceded"))
    done = madcap("ask", "Which queue?", "--answer", reply, "--min-confidence", "high")

    assert done.status == 3
    assert done.out.startswith("The given answer FELL.")
    assert "HIGH" in done.out
    assert done.err.count(GIVEN) == 1
    assert madcap("history", "export", "last").out.startswith("**The given answer FELL.")
    assert "no seat wrote" in madcap("history", "export", "last", "--full").out
    assert "no seat wrote" in madcap("history", "show", "last").out
    assert "fell (" in madcap("history", "search", "honestly").out
    (answering,) = models.asked("Answer")
    assert "abandon it" in answering.text
    assert "assistant" not in [message["role"] for message in answering.body["messages"]]


@pytest.mark.parametrize(
    ("severity", "ruled", "outcome"),
    [
        (None, ruling(None), "stood"),
        (None, ruling("stood", stance="amends"), "amended"),
        (None, ruling("stood", stance="overrules"), "fell"),
        (None, ruling(None, stance=None), "unsettled"),
        ("minor", ruling("stood", "accepted"), "amended"),
        ("minor", ruling("stood", "rebutted"), "stood"),
        ("major", ruling("stood", "rebutted"), "stood"),
        ("major", ruling(None, "rebutted"), "unsettled"),
        ("major", ruling("fell", "rebutted"), "fell"),
        ("major", ruling("stood", "conceded"), "amended"),
        ("major", ruling(None, "conceded"), "fell"),
        ("major", ruling("stood", "open"), "unsettled"),
    ],
)
def test_the_record_can_only_lower_the_judges_word(ask, models, reply, severity, ruled, outcome):
    models.will(Critique=critique(*["It locks."] * bool(severity), severity=severity))
    models.will(Answer=REBUTTAL, Verdict=ruled)
    found = ask("--answer", reply)["verdict"]
    assert found["given_answer"] == outcome
    if severity == "major":
        assert (GIVEN in found["position"]) == (outcome == "stood")


def test_a_critic_that_only_copies_settles_nothing(ask, models, reply):
    models.will(Critique=critique(CLAIM), Verdict=ruling("stood"))
    assert ask("--answer", reply)["verdict"]["given_answer"] == "unsettled"


def test_it_does_not_stand_on_an_attack_that_missed_part_of_it(ask, models, reply):
    reply.write_text(f"{GIVEN} Disable fsync.")
    lost = changes("Disable fsync", kind="lost")
    models.will(Fidelity=[lambda call: lost if "Disable fsync" in call.text else changes()] * 3)
    models.will(Verdict=ruling("stood"))
    assert ask("--answer", reply)["verdict"]["given_answer"] == "unsettled"


def test_a_judge_under_2b_cannot_say_that_it_stood(madcap, models, reply):
    models.will(Verdict=ruling("stood"))
    small = ("--judge", "work/mistral-1b")
    done = madcap("ask", "Which queue?", "--answer", reply, *small, "--min-confidence", "medium")
    assert (done.status, done.out.startswith("The given answer is UNSETTLED.")) == (3, True)
    assert "Answerer's words" not in done.out


def test_a_plain_debate_is_not_asked_about_one(ask, models):
    models.will(Verdict=ruling("fell"))
    assert ask()["verdict"]["given_answer"] is None
    assert not any("given_answer" in str(call.body) for call in models.calls)


def test_neither_the_profile_nor_the_health_of_the_cast_learns_from_it(ask, madcap, models, reply):
    health = madcap("health").out
    models.will_concede("It forgets locking.")
    assert ask("--answer", reply)["note"] is None
    assert not models.asked("Note")
    assert madcap("health").out == health


def test_it_outlasts_a_mended_question_and_a_resume_but_is_not_the_answer_to_a_follow_up(
    ask, madcap, models, reply
):
    models.will(Rephrasing=[rephrasing("Which stack?"), rephrasing()], Fidelity=changes("stack"))
    models.will(CRITIC.partition("/")[2], Critique=[refusal(), refusal()])
    assert ask("--answer", reply)["status"] == "failed"
    reply.unlink()
    run = madcap("resume", "last", "--critic", "work/mistral", "--json").json
    assert ([each["answer"] for each in run["rounds"]], run["verdict"]["given_answer"]) == ([GIVEN], "stood")

    assert ask("--continue", "--critic", "work/mistral")["verdict"]["given_answer"] is None
    assert f"<given_answer>\n{GIVEN}" in models.asked("Answer")[0].text


def test_a_long_one_is_restated_in_parts(ask, models, reply):
    paragraphs = [f"Point {'abcdefgh'[at]} holds. " * 60 for at in range(8)]
    reply.write_text("\n\n".join(paragraphs))
    models.will(Restatement=[claims(*(f"Point {each} holds." for each in "abcdefgh"))] * 3)
    ask("--answer", reply)
    parts = [call.text.partition("<answer>")[2] for call in models.asked("Restatement")]
    assert len(parts) == 3
    assert all(sum(each.strip() in part for part in parts) == 1 for each in paragraphs)


def test_a_piped_one_is_masked_and_not_also_attached(madcap, models):
    run = madcap("ask", "Which?", "--answer", "-", "--json", stdin='Set password = "hunter2Xy9" there.').json
    assert [(line["name"], line["outcome"]) for line in run["receipt"]] == [("the given answer", "masked")]
    assert "hunter2Xy9" not in str([run, *(call.body for call in models.calls)])


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_source_file_saved_on_windows_is_one_block_of_code(ask, tmp_path, encoding):
    (path := tmp_path / "fix.py").write_text(CODE, encoding=encoding, newline="\r\n")
    assert [each["content"] for each in ask("--answer", path)["rounds"][0]["exhibits"]] == [CODE]


def test_code_that_lost_its_fences_is_still_an_exhibit_and_markdown_is_left_alone():
    copied = with_code_fenced(f"Use this function:\n\n{CODE}\nIt is safe under load.")
    prose, (exhibit,) = Exhibits().lift_from_answer(copied)
    assert (prose, exhibit.content) == ("Use this function:\n\n[Exhibit 1]\n\nIt is safe under load.", CODE)
    markdown = "# Plan\n\n- **Cost:** low\n- Run `make`.\n\n| a | b |\n|---|---|\n| 1 | 2 |\n\n> Mind it."
    assert with_code_fenced(markdown) == markdown


@pytest.mark.parametrize(
    ("content", "more", "complaint"),
    [
        (b" \n", [], "(empty)"),
        (bytes(range(256)) * 9, [], "binary"),
        (b"word " * 9000, [], "the limit is 40,000"),
        (b"word " * 1_700_000, [], "far over the limit"),
        (b"Yes.", ["--mode", "vote"], "use --mode debate"),
        (b"Yes.", ["--answer", "Yes, it is."], "there is no file `Yes, it is.`"),
        (b"Yes.", ["--answer", "."], "there is no file"),
        (b"Yes.", ["--answer", "-"], "reads a pipe, and there is none"),
        (b"Yes.", ["--answer", "-", "-f", "-"], "cannot both"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_cannot_be_attacked_is_refused_before_any_call(madcap, models, reply, content, more, complaint):
    reply.write_bytes(content)
    done = madcap("ask", "Which?", "--answer", reply, *more)
    assert (done.status, models.calls) == (2, [])
    assert complaint in " ".join(done.err.split())


@pytest.mark.usefixtures("models")
def test_python_gives_the_text():
    assert madcap_tui.ask("Which?", answer=GIVEN).verdict.given_answer == "stood"
    for options in ({"answer": ""}, {"answer": "", "mode": "vote"}, {"answer": GIVEN, "mode": "audit"}):
        with pytest.raises(madcap_tui.UsageError, match="answer"):
            madcap_tui.ask("Which?", **options)


def test_the_estimate_has_no_call_for_it_and_none_for_a_note():
    cast = Cast(answerer="a/one", critics=("b/two",), judge="c/three")
    plain, given = (Plan(mode_named("debate"), cast, answer_given=each).calls(2) for each in (False, True))
    saved = {(call.step, call.round) for call in set(plain) - set(given)}
    assert saved == {(Step.ANSWER, 1), (Step.NOTE, 0)}
