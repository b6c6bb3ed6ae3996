import pytest

from madcap_tui.core.choices import MODES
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
