import pytest

from madcap_tui.choices import MODES
from tests.debaters import ballot


@pytest.fixture
def evaluate(madcap, models, tmp_path):
    def run(*options, questions=1):
        path = tmp_path / "questions.csv"
        path.write_text("question,gold\n" + "".join(f"Which {'q' * at}?,42\n" for at in range(questions)))
        return madcap("eval", path, "--json", *options)

    return run


def test_every_mode_is_graded_and_each_run_can_be_looked_up(evaluate, madcap):
    rows = evaluate("--mode", ",".join(MODES), "--pipeline", "research").json
    assert [(row["mode"], row["right"]) for row in rows] == [(mode, 1) for mode in MODES]
    (run,) = rows[0]["runs"]
    assert (run["answer"], run["gold"], run["confidence"]) == ("42", "42", "high")
    assert madcap("history", "show", run["id"], "--json").json["question"] == run["question"]


def test_a_sentence_with_no_spaces_is_not_taken_for_a_bare_answer(models, evaluate):
    models.will(Answer="答案是四十二。", Ballot=ballot("42"))
    assert evaluate("--mode", "single").json[0]["runs"][0]["answer"] == "42"


def test_runs_at_once_share_one_budget_and_go_on_from_there(models, evaluate):
    prices = '[prices]\n"work/llama-3.3" = { input = 1000, output = 0 }'
    models.configure(provider="concurrency = 1", more=prices)
    first = evaluate("--mode", "debate", "--budget", 0.35, questions=8)
    paid = sum(call.body["model"] == "llama-3.3" for call in models.calls)
    assert (first.status, "budget" in first.err, paid) == (1, True, 4)
    assert evaluate("--mode", "debate", "--budget", 9, questions=8).json[0]["right"] == 8
    assert len(models.asked("Rephrasing")) == 8


def test_a_run_may_cost_more_than_the_usual_budget_if_the_eval_may(models, evaluate):
    models.configure(more='[prices]\n"work/llama-3.3" = { input = 9000, output = 0 }')
    assert evaluate("--mode", "debate", "--budget", 9).status == 0


def test_a_setting_that_a_mode_ignores_does_not_make_it_pay_again(models, evaluate):
    evaluate("--mode", "single,vote,debate")
    models.calls.clear()
    evaluate("--mode", "single,vote,debate", "--rounds", 1)
    assert len(models.asked("Rephrasing")) == 1
