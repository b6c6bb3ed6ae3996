import os

import pytest

from madcap_tui.core.choices import MODES
from madcap_tui.service.service import Service
from tests.debaters import DEFAULTS, ballot, choosing, claims, verdict


@pytest.fixture
def evaluate(madcap, models, tmp_path):
    def run(*options, questions=1, gold="42"):
        path = tmp_path / "questions.csv"
        path.write_text("question,gold\n" + "".join(f"Which {'q' * at}?,{gold}\n" for at in range(questions)))
        return madcap("eval", path, "--json", *options)

    return run


def test_every_mode_is_graded_and_each_run_can_be_looked_up(models, evaluate, madcap):
    said = "The total is 42."
    models.will(Answer=[said] * 30, Restatement=claims(said), Verdict=[verdict(answer=said)] * 9)
    models.will(Report={**DEFAULTS["Report"], "conclusion": said})
    models.will(Arbitration=choosing("Use a table.", answer=said))
    rows = evaluate("--mode", ",".join(MODES), "--pipeline", "research").json
    assert [(row["mode"], row["right"]) for row in rows] == [(mode, 1) for mode in MODES]
    (run,) = rows[0]["runs"]
    assert (run["answer"], run["gold"], run["confidence"]) == ("42", "42", "high")
    assert madcap("history", "show", run["id"], "--json").json["question"] == run["question"]


def test_a_sentence_with_no_spaces_is_not_taken_for_a_bare_answer(models, evaluate):
    models.will(Answer="答案是四十二。", Ballot=ballot("四十二"))
    assert evaluate("--mode", "single").json[0]["runs"][0]["answer"] == "四十二"


def test_a_setting_that_a_mode_ignores_does_not_make_it_pay_again(models, evaluate):
    evaluate("--mode", "single,vote,debate")
    models.calls.clear()
    evaluate("--mode", "single,vote,debate", "--rounds", 1)
    assert len(models.asked("Rephrasing")) == 1


def test_trials_without_tools_are_others_but_a_baseline_never_has_tools(evaluate):
    def ids(*options):
        return [row["runs"][0]["id"] for row in evaluate("--mode", "debate,vote,single", *options).json]

    with_tools, without = ids(), ids("--no-tools")
    assert [one == other for one, other in zip(with_tools, without, strict=True)] == [False, False, True]
    assert (ids(), ids("--no-tools")) == (with_tools, without)


@pytest.mark.parametrize(
    ("mode", "key"),
    [
        ("debate", "eb8e2ac368f8b9771ec98e8f87038e80ab4dc92cc4c229aa98ef298b98b5e0fa"),
        ("vote", "369d53f4626fdc015808d7a3f8dfb28572efd0a92f554cfdc9001ce80e17a6fb"),
        ("single", "f1e7adc25f01a713b8dff1810970f88faf1f472d0c8dca5b4a93feaedcd73d8b"),
        ("self-refine", "4f9106eba542e7b74af617a010c651c32cd0317955e2dfbde14e9167e20e07b4"),
        ("audit", "591d8226248d00c01b340f6eb9c0e0551db5c142d6ae7261b4bddfa512c835fc"),
        ("review", "b8b556bbc3538e16e0e24c5b2a9e566bc7129ff9ceeaae5a04bd745b4a31c5fa"),
        ("roundtable", "1bd52eed17a0ded932fd53002ba45c3c7ad4f088b11fb78d193207d9e8d57a8c"),
    ],
)
def test_without_tools_a_trial_has_the_key_that_1_0_0_gave_it(models, evaluate, mode, key):
    run = evaluate("--mode", mode, "--no-tools").json[0]["runs"][0]
    assert not any("looks" in str(call.body.get("response_format")) for call in models.calls)
    assert Service(os.environ).history.trial(key) == run["id"]


def test_each_baseline_that_ran_gets_an_interval(models, evaluate, madcap, tmp_path):
    models.will(Answer=["41"] * 9, Ballot=[ballot("42")] * 9)
    vote, baseline = evaluate("--mode", "vote,self-refine").json
    assert (vote["against_self_refine"]["difference"], vote["against_single"]) == (1, None)
    assert baseline["against_self_refine"] is None
    table = madcap("eval", tmp_path / "questions.csv", "--mode", "vote,self-refine").out
    assert ("Against self-refine" in table, "Against single" in table) == (True, False)


@pytest.mark.parametrize(
    "question",
    [
        "Three monkeys need 200, 400 and 100 bananas a month. How many for 2 months?",
        "Surely 91 is prime, as any fool can see?",
        "사과 3개에 1,500원이면 7개는 얼마야?",
    ],
)
def test_the_single_baseline_gets_the_question_as_typed(models, madcap, tmp_path, question):
    path = tmp_path / "questions.csv"
    path.write_text(f'question,gold\n"{question}",42\n', encoding="utf-8")
    madcap("eval", path, "--mode", "single")
    assert (models.asked("Rephrasing"), question in models.asked("Answer")[0].text) == ([], True)


class TestPickingTheAnswer:
    @pytest.fixture
    def graded(self, models, evaluate):
        def run(answer, *picks, gold="32", **replies):
            models.will(Answer=answer, Ballot=[ballot(each) for each in picks], **replies)
            (row,) = evaluate("--mode", "single", gold=gold).json
            return row["runs"][0]["answer"], "failed" if row["failed"] else bool(row["right"])

        return run

    @pytest.mark.parametrize("bad", ["α32", "{0} in dollars", "3", "2", "33"])
    def test_a_pick_that_is_not_in_the_text_is_asked_for_again(self, graded, bad):
        assert graded("She pays **$32** in all.", bad, "$32") == ("$32", True)

    def test_a_verdict_is_not_marked_right_for_an_answer_that_it_never_gave(self, graded):
        assert graded("She pays 132 in all.", "32", "132") == ("132", False)

    def test_two_bad_picks_leave_the_verdict_to_be_compared_whole(self, graded):
        assert graded("The answer is 32.", "α32", "α32") == ("The answer is 32.", True)

    def test_a_verdict_that_cannot_be_graded_is_not_wrong(self, graded):
        assert graded("She pays thirty-two in all.", "α32", "α32")[1] == "failed"

    def test_a_figure_picked_from_the_working_does_not_make_it_wrong(self, graded):
        assert graded("She pays 32.\n\nThat is 4 times 8.", "8", Grouping={"groups": [[1, 2]]})[1] is True

    def test_the_strongest_seat_picks_and_compares(self, models, graded):
        assert graded("91 is not prime.", "not prime", gold="No", Grouping={"groups": [[1, 2]]})[1] is True
        assert {call.body["model"] for call in models.asked("Ballot") + models.asked("Grouping")} == {"qwen3"}

    def test_the_answer_may_stand_in_the_final_position(self, models, evaluate):
        models.will(Answer="It is 42.", Verdict=verdict(answer="The position stands."))
        assert evaluate("--mode", "debate").json[0]["right"] == 1
