"""Who decides that two answers are one: the program where it is certain, and otherwise a model."""

import re

import pytest

from tests.debaters import Held, ballot, verdict
from tests.modes.test_voting import FIVE, THREE, statuses


def grouping(*answers):
    """Groups these answers, or all of them."""

    def reply(call):
        listed = re.findall(r"^(\d+)\. (.*)", call.text.partition("<answers>")[2], re.MULTILINE)
        return {"groups": [[int(number) for number, text in listed if not answers or text in answers]]}

    return reply


@pytest.fixture
def poll(models, madcap):
    def run(answers, *options, panel=THREE, mode="vote"):
        models.will_vote(**dict(zip(panel, answers, strict=True)))
        seats = ",".join(f"work/{model}" for model in panel)
        return madcap("ask", "Which?", "--json", "--mode", mode, "--panel", seats, *options).json

    return run


def clusters(run):
    return [len(each["members"]) for each in run["polls"][-1]["clusters"]]


@pytest.mark.parametrize("judge", [{"groups": []}, grouping()], ids=["kept apart", "overlooked"])
@pytest.mark.parametrize(
    ("bare", "conditional"),
    [
        ("Yes", "Yes, when the table is empty"),
        ("No", "No, on Windows"),
        ("Ja", "Ja, wenn die Tabelle leer ist"),
        ("네", "네, 테이블이 비어 있을 때"),
    ],
)
def test_a_condition_that_most_gave_is_in_the_verdict(models, poll, judge, bare, conditional):
    models.will(Grouping=judge)
    assert poll([bare, conditional, conditional])["verdict"]["answer"] == conditional


@pytest.mark.parametrize(
    ("one", "other"),
    [("6'", '6"'), ("B", "B) and C)"), ("f'(x)", "f''(x)"), ("!x", "x"), ("5 nm", "5 Nm"), ("Co", "CO")],
)
def test_a_sign_or_a_capital_is_not_merged_away(poll, one, other):
    run = poll([one, other, one])
    assert (clusters(run), run["verdict"]["answer"], run["verdict"]["confidence"]) == ([2, 1], one, "medium")


@pytest.mark.parametrize(
    "answers",
    [
        ("No", "No, 91 = 7 × 13", "No, it is divisible by 7"),
        ("Python 3.10", "3.10", "CPython 3.10 or later"),
        ("1969-07-20", "20.07.1969", "le 20 juillet 1969"),
        ("0.33", "1/3", "33.3%"),
    ],
)
def test_the_judges_word_makes_one_answer(models, poll, answers):
    models.will(Grouping=grouping())
    run = poll(answers)
    assert (run["status"], clusters(run)) == ("done", [3])


@pytest.mark.parametrize(
    "answers", [("1969-07-20", "July 20, 1969", "20 July 1969"), ("3 PM", "3:00 PM", "15:00")]
)
def test_spellings_of_a_date_or_time_need_no_call(models, poll, answers):
    assert (poll(answers)["verdict"]["confidence"], models.asked("Grouping")) == ("high", [])


def test_the_judges_word_does_not_join_what_certainly_differs(models, poll):
    models.will(Grouping=grouping())
    assert clusters(poll(["Use 3 replicas", "Use 5 replicas", "Use several"])) == [1, 1, 1]


def test_a_vote_that_is_settled_early_is_still_compared(models, poll):
    models.will(Grouping=grouping())
    # Members of equal trust are asked in the order of their names.
    run = poll(
        [Held(), "No, it is divisible by 7", "No", "No", "No"], "--thrifty", "--rule", "majority", panel=FIVE
    )
    assert (statuses(run)["qwen"], clusters(run)) == ("not waited for", [4])


def test_a_vote_is_not_settled_while_its_rivals_may_be_one_answer(models, poll):
    models.will(Grouping=grouping("NYC", "New York", "The Big Apple", "New York City"))
    panel = ["command-r", "gemma", "granite", "llama", "mistral", "phi", "qwen"]
    answers = ["NYC", "New York", "The Big Apple", "Boston", "Boston", "Boston", "New York City"]
    run = poll(answers, "--thrifty", "--threshold", "0.4", panel=panel)
    assert (run["verdict"]["answer"], clusters(run)) == ("NYC", [4, 3])


def test_an_embedder_leaves_a_condition_to_the_judge(models, poll):
    answers = ["Yes", "Yes, when it is empty", "Yes, on Linux"]
    models.embeddings = {answer: [1, 0] for answer in answers}
    run = poll(answers, "--embedder", "work/embed")
    assert (clusters(run), len(models.asked("Grouping"))) == ([1, 1, 1], 1)


@pytest.mark.parametrize("stated", [8, "7", 9.5, 10, 250])
def test_a_confidence_of_unknown_scale_counts_as_none_given(poll, stated):
    run = poll([ballot("42", stated), ballot("42", None), ballot("41", 0.9)], "--rule", "confidence")
    assert [each["confidence"] for each in run["ballots"]] == [None, None, 0.9]
    assert (run["status"], run["verdict"]["answer"]) == ("done", "42")


def test_seats_of_unknown_lineage_are_not_called_families(poll):
    reasons = poll(["42"] * 3, panel=["alpha", "beta", "gamma"])["verdict"]["reasons"]
    assert ("families agree" in " ".join(reasons), "3 members agree" in " ".join(reasons)) == (False, True)


def test_a_rating_does_not_count_against_the_right_answer_in_other_words(poll, madcap):
    poll(["It is Canberra, of course", "Sydney", "Sydney"])
    madcap("history", "rate", "last", "wrong", "--answer", "Canberra")
    shares = {
        each["answer"]: each["share"]
        for each in poll(["7", "8", "9"], "--rule", "trust")["polls"][0]["clusters"]
    }
    assert shares["7"] > shares["8"] == shares["9"]


class TestRoundTable:
    @pytest.mark.parametrize(
        ("agreed", "written", "departs"),
        [
            ("500 mg", "0.5 g", False),
            ("500 mg", "Take 0.5 g.", False),
            ("500 mg", "Half a gram, every 6 hours.", False),
            ("1024", "It is 2^10.", False),
            ("3 PM", "15:00", False),
            ("No", "No, 91 = 7 × 13.", False),
            ("500 mg", "Take 5 g.", True),
            ("No", "Yes, it is prime.", True),
        ],
    )
    def test_the_judge_departs_only_by_a_certain_difference(self, models, poll, agreed, written, departs):
        models.will(Verdict=verdict(answer=written))
        assert (poll([agreed] * 3, mode="roundtable")["verdict"]["confidence"] == "low") == departs

    def test_another_unit_costs_no_confidence(self, models, poll):
        models.will(Verdict=verdict(answer="0.5 g"))
        assert poll(["500 mg"] * 3, mode="roundtable")["verdict"]["confidence"] == "high"

    @pytest.mark.parametrize(("own", "status"), [("42.0", "done"), ("41", "needs_human")])
    def test_the_verifier_checks_what_was_agreed(self, models, poll, own, status):
        models.will_vote(phi=own)
        models.will(Verdict=verdict(answer="42"))
        run = poll(["42"] * 3, "--verifier", "work/phi", mode="roundtable")
        assert (run["status"], run["polls"][0]["verifier"]["answer"]) == (status, own)

    def test_a_member_who_only_rewords_has_not_changed_position(self, models, poll, madcap):
        models.will(Grouping=[grouping("No", "No, 7 divides it"), grouping()])
        poll([["No", "No, it is 7 × 13"], ["No, 7 divides it", "No"], ["Yes", "No"]], mode="roundtable")
        assert re.findall(r"(\w+) → ", madcap("history", "export", "last", "--full").out) == ["Yes"]


@pytest.mark.parametrize("dissent", ["Yes, unless it is partitioned", "Not sure"])
def test_a_models_merge_never_lifts_the_label(models, ask, dissent):
    models.will_vote(qwen3="Yes", gemma_3="Yes")
    models.will_vote(**{"llama_3.3": dissent})
    models.will(Grouping={"groups": [[1, 2]]})
    assert ask("--mode", "vote")["verdict"]["confidence"] != "high"
