import pytest

from tests.debaters import ANSWERER, critique, note, refusal, rephrasing, verdict

TEN_THINGS = ["uptime", "growth", "trust", "backups", "speed", "order", "clocks", "memory", "disks", "luck"]
HABIT = "Ignores long-term costs."


@pytest.fixture
def sight(models, ask):
    def debate(habit=HABIT, *options):
        models.will_concede(habit)
        return ask(*options)

    return debate


@pytest.fixture
def notes(madcap):
    return lambda: [
        (each["text"], each["count"], each["status"]) for each in madcap("profile", "list", "--json").json
    ]


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (HABIT, "The long-term cost is ignored"),
        ("상관관계를 인과관계로 단정한다.", "인과관계로 상관관계를 단정함"),
    ],
)
def test_pending_after_one_debate_surfaced_after_two_sent_in_the_third(
    models, ask, sight, notes, first, second
):
    sight(first)
    assert notes() == [(first, 1, "pending")]
    sight(second)
    assert notes() == [(first, 2, "surfaced")]
    assert not any(first in call.text for call in models.asked("Critique"))
    assert not models.asked("NoteMatch")
    ask()
    assert first in models.asked("Critique")[-1].text


def test_one_habit_in_two_wordings_with_no_word_in_common(models, sight, notes):
    sight()
    models.will(NoteMatch={"same_as": 1})
    sight("Forgets upkeep expenses.")
    assert notes() == [(HABIT, 2, "surfaced")]
    assert HABIT not in models.asked("Note")[1].text


def test_two_habits_in_nearly_the_same_words(sight, notes):
    sight()
    sight("Ignores long-term risks.")
    assert [count for _, count, _ in notes()] == [1, 1]


@pytest.mark.parametrize(
    ("severity", "status"), [("major", "rebutted"), ("minor", "conceded"), ("minor", "open")]
)
def test_only_a_major_objection_that_held_is_a_source(models, ask, severity, status):
    models.will(Critique=critique("It locks.", severity=severity), Verdict=verdict(status))
    ask()
    assert not models.asked("Note")


def test_the_note_writer_sees_no_rebutted_objection(models, ask):
    models.will(Critique=critique("A phantom.", "It locks."), Verdict=verdict("rebutted", "open"))
    ask()
    assert ("phantom" in models.asked("Note")[0].text, "locks" in models.asked("Note")[0].text) == (
        False,
        True,
    )


@pytest.mark.parametrize(
    "reply",
    [note("Tends to write very long answers."), note("답변이 너무 길고 장황하다."), note(HABIT, "style")],
)
def test_style_is_refused_whatever_the_judge_calls_it(models, sight, notes, reply):
    models.will(Note=reply)
    assert sight(None)["note"]["outcome"] == "refused"
    assert notes() == []


def test_a_note_that_names_the_project_is_written_again(models, sight, notes):
    models.will(Rephrasing=rephrasing("Which queue suits Falcon?"), Note=note("Misjudges what Falcon needs."))
    sight()
    assert notes() == [(HABIT, 1, "pending")]


def test_when_full_the_oldest_pending_note_goes(madcap, sight, notes):
    madcap("profile", "add", "Assumes my own thing.", "--count", 1)
    habits = [f"Assumes {thing}." for thing in TEN_THINGS]
    for habit in habits:
        sight(habit)
    assert [text for text, _, _ in notes()] == ["Assumes my own thing.", *habits[1:]]


def test_when_full_with_nothing_pending_the_new_note_is_refused(madcap, sight, notes):
    for thing in TEN_THINGS:
        madcap("profile", "add", f"Assumes {thing}.")
    assert "profile is full" in sight()["note"]["summary"]
    assert len(notes()) == 10


def test_a_muted_note_absorbs_repeats_and_is_never_sent(models, madcap, sight, notes):
    madcap("profile", "mute", madcap("profile", "add", HABIT).out.strip())
    sight()
    assert notes() == [(HABIT, 3, "muted")]
    assert HABIT not in models.asked("Critique")[0].text


def test_each_model_has_its_own_profile(models, madcap, ask):
    madcap("profile", "add", HABIT, "--model", ANSWERER)
    ask("--answerer", "work/mistral")
    assert HABIT not in models.asked("Critique")[0].text


def test_no_profile_neither_reads_nor_writes(models, madcap, sight, notes):
    madcap("profile", "add", HABIT)
    sight(HABIT, "--no-profile")
    assert HABIT not in models.asked("Critique")[0].text
    assert notes() == [(HABIT, 2, "surfaced")]


def test_a_note_that_fails_leaves_the_verdict_standing(models, sight):
    models.will(Note=refusal())
    run = sight(None)
    assert (run["status"], run["note"]["outcome"]) == ("done", "failed")


def test_a_note_sleeps_after_30_debates_and_30_days_and_wakes_at_a_sighting(models, home, ask, sight, notes):
    (home / "profile.toml").write_text(
        f'[[notes]]\nmodel = "{ANSWERER}"\ntext = "{HABIT}"\nlast_seen = 2020-01-01\nquiet_debates = 29\n'
    )
    assert notes() == [(HABIT, 2, "surfaced")]
    ask()
    assert notes() == [(HABIT, 2, "dormant")]
    sight()
    assert HABIT not in models.asked("Critique")[1].text
    assert notes() == [(HABIT, 3, "surfaced")]


def test_deleting_a_run_takes_back_its_sighting(madcap, sight, notes, home):
    first, second = sight()["id"], sight()["id"]
    madcap("profile", "edit", madcap("profile", "list", "--json").json[0]["id"], "--count", 3)
    madcap("history", "rm", first)
    assert notes() == [(HABIT, 2, "surfaced")]
    madcap("history", "rm", second)
    assert notes() == []
    assert not any(HABIT.encode() in path.read_bytes() for path in home.iterdir() if path.is_file())
