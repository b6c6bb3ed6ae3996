import pytest

from madcap_tui.checks.fidelity.check import align, lost_figures
from madcap_tui.parsing.exhibits import Exhibits
from tests.cases import cases


def rows(answer: str, *claims: str) -> list[tuple[str, tuple[int, ...], list[str]]]:
    return [(row.source, row.claims, [drift.kind for drift in row.drift]) for row in align(answer, claims)]


def reports(answer: str, *claims: str) -> list[str]:
    return [drift.text for row in align(answer, claims) for drift in row.drift if drift.firm]


def test_a_split_sentence_is_one_passage() -> None:
    answer = "Redis is fast, but it loses data in a crash."
    assert rows(answer, "Redis is fast.", "Redis loses data in a crash.") == [(answer, (1, 2), [])]


def test_merged_sentences_are_one_passage() -> None:
    answer = "Start with a monolith. Your team is small."
    assert rows(answer, "A small team should start with a monolith.") == [(answer, (1,), [])]


def test_passages_follow_the_answer_when_claims_do_not() -> None:
    assert rows("Backups are cheap. Restores are slow.", "Restores are slow.", "Backups are cheap.") == [
        ("Backups are cheap.", (2,), []),
        ("Restores are slow.", (1,), []),
    ]


def test_headings_and_rhetoric_are_not_missed_but_facts_are() -> None:
    answer = "## My Verdict\nWhy wait? Use a queue. Workers must be idempotent.\n[Exhibit 2]"
    assert rows(answer, "A queue should be used.", "Serverless costs more.") == [
        ("## My Verdict", (), []),
        ("Why wait?", (), []),
        ("Use a queue.", (1,), []),
        ("", (2,), ["added"]),
        ("Workers must be idempotent.", (), ["dropped"]),
        ("[Exhibit 2]", (), []),
    ]


@pytest.mark.parametrize(
    "sentence",
    [
        "1. Use a cache, e.g. Redis vs. Memcached.",
        "Python 3.11 calls `a. B` at example.com today.",
        "Dr. Lee moved to the U.S. in May.",
        "A line that was wrapped\nby hand goes on.",
        "| Redis | Fast. Simple. |",
    ],
)
def test_a_dot_or_a_line_break_need_not_end_a_sentence(sentence: str) -> None:
    assert [row.source for row in align(sentence, [])] == [sentence]


@pytest.mark.parametrize("label", ["O1:", "Objection 2:", "3.", "**Objections 1 and 2:**", "[Exhibit 4]"])
def test_labels_are_not_facts(label: str) -> None:
    assert reports(f"{label} The cache helps.", "The cache helps.") == []


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("10k", "10,000"),
        ("1만", "ten thousand"),
        ("2억 5천만", "250 million"),
        ("two hundred and fifty", "250"),
        ("$1.5M", "1,500,000 dollars"),
        ("90 s", "1.5 minutes"),
        ("1 GB", "1024 MB"),
        ("5-10k", "5,000 to 10,000"),
        ("3pm", "15:00"),
    ],
)
def test_one_number_in_two_spellings(one: str, other: str) -> None:
    assert reports(f"The limit is {one}.", f"The limit is {other}.") == []
    assert reports(f"The limit is {other}.", f"The limit is {one}.") == []


@pytest.mark.parametrize(
    ("answer", "claim", "report"),
    [
        ("It takes 10,000 writes.", "It takes 100,000 writes.", "10,000 became 100,000"),
        ("It needs Python 3.10.", "It needs Python 3.1.", "3.10 became 3.1"),
        ("Der Lease endet nach 90 Tagen.", "Der Lease endet nach 40 Tagen.", "90 became 40"),
        ("Raise `max_wal_size` first.", "Raise `min_wal_size` first.", "max_wal_size became min_wal_size"),
        ("Push it with --force-with-lease.", "Push it with --force.", "--force-with-lease became --force"),
    ],
)
def test_a_report_names_what_plainly_changed(answer: str, claim: str, report: str) -> None:
    assert reports(answer, claim) == [report]


@pytest.mark.parametrize(
    ("answer", "claim"),
    [
        ("Die Grenze liegt bei 1.500 Zeilen.", "Die Grenze liegt bei 1500 Zeilen."),
        ("Der Lease endet nach 60 Sekunden.", "Der Lease endet nach 1 Minute."),
        ("Set MAX_SIZE in the cache.", "Set max_size in the cache."),
    ],
)
def test_what_may_be_the_same_is_left_to_the_reader(answer: str, claim: str) -> None:
    assert reports(answer, claim) == []


@pytest.mark.parametrize("name", ["drift", "figurative", "meaning", "long_answers"])
def test_the_program_flags_no_faithful_restatement(name):
    faithful = [case for case in cases(name) if case.get("faithful", not case.get("drift"))]
    assert faithful
    flagged = [
        drift.text
        for case in faithful
        for passage in align(
            Exhibits().lift_from_answer(case["answer"])[0], case["claims"], case.get("question", "")
        )
        for drift in passage.drift
        if drift.firm
    ]
    assert flagged == []


@pytest.mark.parametrize(
    ("question", "rewrite", "lost"),
    [
        (
            "Three monkeys share 12 bananas. One eats 5. How many remain?",
            "Three monkeys and bananas.",
            ["12", "5"],
        ),
        ("Which queue for 10k jobs? We have $500.", "Which queue suits 10,000 jobs?", ["$500"]),
        ("서버 3대로 초당 5천 건 되죠?", "서버 세 대로 초당 5,000건이 가능한가?", []),
        ("Is O2 right about S3?", "Is the objection about storage right?", []),
    ],
)
def test_the_figures_that_a_question_lost(question, rewrite, lost):
    assert lost_figures(question, rewrite) == lost
