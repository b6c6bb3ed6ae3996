"""What a Judge under 2B rewrites never takes the place of the original."""

import pytest

from tests.debaters import critique, rephrasing, verdict

SMALL, LARGER = ("--judge", "work/mistral-1b"), ("--judge", "work/mistral-4b")
NO_READER = ("--answerer", "work/qwen3-4b", "--critic", "work/gemma-3-4b")


def test_it_rules_on_the_objections_and_the_answerer_words_the_result(models, ask):
    models.will(
        Answer="Use a table.\n\nIt is enough.",
        Critique=critique("It is vague.", severity="minor"),
        Verdict={**verdict("open", answer="Modify the function."), "stance": "overrules"},
    )
    given = ask(*SMALL)["verdict"]
    assert (given["answer"], given["stance"], given["confidence"]) == ("Use a table.", None, "medium")
    assert "rules only on the objections" in given["explanation"]
    assert not {"explanation", "stance", "looks"} & set(models.asked("Verdict")[0].schema)


def test_it_is_given_no_room_to_run_on(models, ask):
    ask(*SMALL)
    schema = models.asked("Verdict")[0].schema
    texts = [
        schema["answer"],
        schema["unchecked"]["items"],
        schema["rulings"]["items"]["properties"]["reason"],
    ]
    assert all({"enum", "maxLength"} & set(text) for text in texts)


def test_a_position_that_is_all_in_the_ruling_is_printed_once(models, madcap):
    models.will(Answer="Use a table.")
    assert madcap("ask", "Which queue?", *SMALL).out.count("Use a table.") == 1


def test_a_major_objection_that_it_leaves_open_still_makes_the_label_low(models, ask):
    models.will(Critique=critique("It locks."), Verdict=verdict("open"))
    assert ask(*SMALL, "--rounds", "1")["verdict"]["confidence"] == "low"


def test_a_larger_one_writes_the_ruling(models, ask):
    models.will(Verdict=verdict(answer="Use the database."))
    assert ask(*LARGER)["verdict"]["answer"] == "Use the database."


@pytest.mark.parametrize(
    ("cast", "sent"), [((*SMALL, *NO_READER), True), (SMALL, False), ((*LARGER, *NO_READER), False)]
)
def test_the_users_words_go_with_a_rephrasing_that_nobody_could_check(models, ask, cast, sent):
    models.will(Rephrasing=rephrasing("Which queue suits a team?"))
    ask(*cast, question="Surely a broker is the queue for us?")
    assert ("Surely a broker" in models.asked("Answer")[0].text) == sent


def test_a_doubt_that_it_repeats_is_listed_once(models, ask):
    models.will(Verdict={**verdict(), "unchecked": ["The port is 8080."] * 5})
    assert ask(*SMALL)["verdict"]["unchecked"] == ["The port is 8080."]
