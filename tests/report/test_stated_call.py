"""What the call in a question gave is always shown, and the answer is held against it."""

import json

import pytest

from tests.debaters import ballot, rephrasing, verdict

QUESTION = "What does `discount(250)` return?"


@pytest.fixture
def asking(models, madcap, tmp_path):
    models.will(Rephrasing=rephrasing(QUESTION))

    def run(body, *options):
        (code := tmp_path / "pricing.py").write_text(f"def discount(price):\n    {body}\n")
        return madcap("ask", QUESTION, "-f", code, *options).out

    return run


def checked_part(out):
    return out.split("Checked against")[1].split("Not checked:")[0]


@pytest.mark.parametrize("quotes", [[], ["[213, 400]"], ["213"]])
def test_the_whole_value_is_listed_once_whatever_the_judge_quotes(models, asking, quotes):
    models.will(Verdict={**verdict(), "checked": [{"fact": "So it is.", "quote": each} for each in quotes]})
    checked = checked_part(asking("return [price - 37, 400]"))
    assert (checked.count("“[213, 400]” (computed)"), checked.count("MADCAP ran the call")) == (1, 1)


@pytest.mark.parametrize(
    ("body", "ending"),
    [("return str(price).rjust(6)", "'   250'”"), ("print(*range(price)); return -price", "249 -250”")],
)
def test_the_value_keeps_its_spaces_and_outlasts_what_is_printed(asking, body, ending):
    assert ending in checked_part(asking(body))


def test_a_call_on_a_masked_secret_is_not_run(asking):
    assert "Checked against" not in asking('password = "Tr0ub4dor&3xyzQ"\n    return len(password)')


def test_the_second_reader_holds_the_ruling_against_the_value(models, asking):
    asking("return price - 37")
    assert "<computed>\n213\n</computed>" in models.asked("Fidelity")[-1].text


@pytest.mark.parametrize(("answer", "label"), [("213", "high"), ("212", "medium"), ("Yes", "high")])
def test_a_vote_for_another_value_is_not_high(models, asking, answer, label):
    models.will(Ballot=[ballot(answer)] * 3)
    result = json.loads(asking("return price - 37", "--mode", "vote", "--json"))["verdict"]
    assert (result["confidence"], [each["quote"]["text"] for each in result["checked"]]) == (label, ["213"])
