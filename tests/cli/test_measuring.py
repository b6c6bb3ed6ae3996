"""`eval`, `lab` and `health`."""

import json

import pytest

from madcap_tui.measure.trials import interval, paired_difference
from madcap_tui.report.health import readings
from madcap_tui.store.questions import read_labelled
from tests.debaters import refusal, rephrasing, verdict

CLEAN = 'question,gold\n"Six, times seven?",42\nSix times six?,36\n'
ROWS = [{"question": "Six, times seven?", "answer": 42}, {"question": "Six times six?", "answer": 36}]


@pytest.fixture
def evaluate(madcap, models, tmp_path):
    def run(*options, text=CLEAN):
        (tmp_path / "questions.csv").write_bytes(text.encode() if isinstance(text, str) else text)
        return madcap("eval", tmp_path / "questions.csv", "--json", *options)

    return run


def echo(call):
    return rephrasing(call.text.rpartition("<question>\n")[2].partition("\n")[0])


def test_eval_compares_modes_leaves_the_history_alone_and_teaches_the_vote(models, evaluate, madcap, home):
    models.will(Rephrasing=[echo] * 6, Answer=["36"] * 4, Verdict=[verdict(answer="42")] * 2)
    rows = {row["mode"]: row for row in evaluate().json}
    assert [rows[mode]["right"] for mode in ("debate", "vote", "single")] == [1, 1, 1]
    assert (rows["vote"]["against_single"]["difference"], rows["vote"]["by_label"]["high"]) == (
        0,
        {"right": 1, "of": 2},
    )
    assert (rows["vote"]["per_right_answer"]["tokens"], rows["debate"]["tokens"]) == (960, 1440)
    assert (madcap("history", "list", "--json").json, (home / "profile.toml").exists()) == ([], False)
    assert "going by 2 rated votes" in madcap("ask", "Q?", "--mode", "vote").out


def test_a_tie_is_never_right_and_a_grading_that_failed_is_not_wrong(models, evaluate):
    models.will_vote(gemma_3=["42", "NYC"], qwen3=["43", "NYC"], **{"llama_3.3": ["44", "NYC"]})
    assert evaluate("--mode", "vote", text="question,gold\nWhich?,42\n").json[0]["right"] == 0
    models.will(Grouping=refusal())
    assert evaluate("--mode", "vote", text="question,gold\nWhere?,Manhattan\n").json[0]["failed"] == 1


def test_whoever_reads_off_the_answer_has_not_seen_the_gold(models, evaluate):
    evaluate("--mode", "debate", text="question,gold\nWhich?,7351\n")
    assert len(models.asked("Ballot")) == 1
    assert {call.kind for call in models.calls if "7351" in call.text} == {"Grouping"}


def test_eval_goes_on_from_where_it_stopped(models, evaluate):
    models.will(Rephrasing=[echo] * 4, Answer=["42", refusal(), "36"])
    first = evaluate("--mode", "single", "--jobs", 1)
    assert (first.status, first.json[0]["failed"]) == (1, 1)
    second = evaluate("--mode", "single")
    assert (second.status, second.json[0]["right"], len(models.asked("Answer"))) == (0, 2, 3)
    evaluate("--mode", "single", "--fresh")
    assert len(models.asked("Answer")) == 5


def test_eval_is_refused_when_its_budget_cannot_pay_for_one_run(models, evaluate):
    models.configure(more='[prices]\n"work/qwen3" = { input = 20000, output = 0 }')
    result = evaluate("--mode", "single", "--jobs", 1)
    assert (result.status, "--budget" in result.err, models.calls) == (2, True, [])


@pytest.mark.parametrize(
    "text",
    [
        "\ufeffMy questions;\r\n;\r\nGold;Question\r\n42;Six, times seven?\r\n\r\n36;Six times six?\r\n",
        "question\tgold\tnote\nSix, times seven?\t42\t\nSix times six?\t 36 \tx\n",
        '{"Question": "Six, times seven?", "gold": 42}\n\n{"question": "Six times six?", "gold": "36"}',
        CLEAN.replace("gold", "Answer"),
        'question,answer,gold\n"Six, times seven?",41,42\nSix times six?,35,36\n',
        CLEAN + "Total,78\n",
        CLEAN + "Total: 2 questions,\n",
        CLEAN + "Total,78\nAverage,39\n",
        CLEAN + "Total questions,2\n",
        CLEAN + "Count (2)\n",
        CLEAN + "Total (2 questions),2\n",
        CLEAN + "Total: 2 rows,78\n",
        'id,question,answer\n1,"Six, times seven?",42\n2,Six times six?,36\nTotal,2,\n',
        'id,question,answer\n1,"Six, times seven?",42\n2,Six times six?,36\nGrand total,2,78\n',
        'id,prompt,correct_answer\n1,"Six, times seven?",42\n2,Six times six?,36\n,,\nTOTAL:,,2\n',
        json.dumps(ROWS),
        json.dumps(ROWS, indent=2).replace("42", "42, // checked").replace("36", "36,"),
        f"```csv\n{CLEAN}```\n".replace(" ", "\xa0"),
        json.dumps({"questions": ROWS}, indent=2),
        "".join(json.dumps(row, indent=2) for row in ROWS),
        CLEAN.replace("\n", "\r\n").encode("utf-16"),
    ],
)
def test_a_file_as_people_save_it_reads_like_a_clean_one(models, evaluate, text):
    clean = evaluate("--mode", "vote").json
    calls = len(models.calls)
    assert (evaluate("--mode", "vote", text=text).json, len(models.calls)) == (clean, calls)


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ("q,a\nx,y\n", "heading"),
        ("question,gold\nx,\n", "line 2"),
        ("question,gold\nx,1\nCount the primes below 9,\n", "line 3"),
        ("question,gold\nx, y?,z\n", "more cells"),
        ("{oops", "line 1"),
        ('question,gold\nx,"42\ny,1\n', "line 2: a quotation"),
        ('{"question": "x", "gold": [1, 2]}', "several"),
        ('[\n{"question": "x", "gold": 1},\n{"question": "y"}\n]', "line 3: there is no `gold`"),
        ('[{"question": "x", "gold": 1},', "line 1"),
        (b"PK\x03\x04" + bytes(99), "Save it as CSV"),
    ],
)
def test_a_bad_file_is_named(evaluate, text, named):
    result = evaluate(text=text)
    assert (result.status, named in result.err) == (2, True)


@pytest.mark.parametrize(
    ("question", "encoding"),
    [("한국의 수도는 어디입니까?", "cp949"), ("What does the café’s menu cost in €?", "cp1252")],
)
def test_a_file_in_another_encoding_is_read(models, evaluate, question, encoding):
    evaluate("--mode", "vote", text=f"question,gold\n{question},1\n".encode(encoding))
    assert question in models.calls[0].text


@pytest.mark.parametrize("last", ["Total of 2 and 3?", "Sum: 2 + 3", "Count 3 sheep"])
def test_only_a_last_row_that_sums_up_is_no_question(evaluate, last):
    text = f"question,gold\nTotal,1\n{last},5\n"
    assert evaluate("--mode", "vote", text=text).json[0]["questions"] == 2


@pytest.mark.parametrize("number", ["3.10", "0.50", "1e3", "0.12345678901234567890"])
def test_a_number_in_json_is_read_as_it_was_written(tmp_path, number):
    (path := tmp_path / "set.json").write_text(f'[{{"question": "Which?", "answer": {number}}}]')
    assert read_labelled(path)[0].gold == number


def test_intervals():
    assert interval(8, 10) == pytest.approx((0.490, 0.943), abs=0.001)
    difference, low, high = paired_difference([True] * 30, [True] * 20 + [False] * 10)
    assert 0 < low < difference == pytest.approx(1 / 3)
    assert high < 0.5


def test_the_lab_says_that_its_members_are_scripted(madcap):
    assert all(text in madcap("lab", "--rule", "quorum").out for text in ("byzantine", "quorum", "scripted"))


def test_the_lab_replays_a_file(madcap, tmp_path):
    (tmp_path / "votes.jsonl").write_text(
        json.dumps({"id": "q", "answers": {"a": "X", "b": "X", "c": None}, "gold": "X"})
    )
    report = madcap(
        "lab", tmp_path / "votes.jsonl", "--panel", "a,b,c", "--decisions", tmp_path / "out.jsonl", "--json"
    ).json
    assert report["tables"][0]["cells"][0]["accuracy"] == 1
    assert json.loads((tmp_path / "out.jsonl").read_text())["answer"] == "X"


def test_twelve_debates_with_no_objection_raise_the_alert_and_one_does_not(ask, madcap):
    ask()
    assert madcap("health", "--check").status == 0
    for _ in range(10):
        ask()
    assert "accepts nearly everything" in madcap("ask", "Q?").err
    result = madcap("health", "--check")
    assert (result.status, "accepts nearly everything" in result.out) == (3, True)


@pytest.mark.parametrize(
    ("name", "healthy", "alarming"),
    [
        ("accepted", [1, 1, 0] * 4, [0] * 12),
        ("spread", [2] * 12, [0.4] * 12),
        ("diversity", [1] * 12, [0.33] * 12),
        ("rounds", [1, 2] * 6, [1] * 12),
        ("agreement", [0.7] * 12, [0.6] * 6 + [1] * 6),
        ("agreement", [1] * 12, [1] * 6 + [0.6] * 6),
    ],
)
def test_each_figure_has_its_alert(name, healthy, alarming):
    def alerts(values):
        return [each.name for each in readings([{name: value} for value in values]) if each.alert]

    assert (alerts(healthy), alerts(alarming), alerts(alarming[:9])) == ([], [name], [])
