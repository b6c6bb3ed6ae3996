import pytest

from madcap_tui.rules.drift.check import align, check_rephrasing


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
    answer = "## My Verdict\nGreat question! Use a queue. Workers must be idempotent.\n[Exhibit 2]"
    assert rows(answer, "A queue should be used.", "Serverless costs more.") == [
        ("## My Verdict", (), []),
        ("Great question!", (), []),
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
        ("Prices rose 5%.", "Prices rose 5.", "lost the number 5%"),
        ("It expires after 90 days.", "It expires.", "lost the number 90 days"),
        ("Queue it in RabbitMQ.", "Queue it in Kafka.", "RabbitMQ became Kafka"),
        ("It doesn't keep order.", "It keeps order.", 'lost the negation in "It doesn\'t keep order"'),
        ("It copes if reads are cached.", "It copes.", 'lost the condition "if reads are cached"'),
    ],
)
def test_a_report_names_what_changed(answer: str, claim: str, report: str) -> None:
    assert reports(answer, claim) == [report]


def test_a_translation_is_paired_by_position_and_checked_for_digits() -> None:
    answer = "The lease is not renewable. It ends after 90 days."
    assert rows(answer, "Le bail est sans renouvellement.", "Il prend fin après 40 jours.") == [
        ("The lease is not renewable.", (1,), []),
        ("It ends after 90 days.", (2,), ["number"]),
    ]


def test_a_lost_option_is_named() -> None:
    drift = check_rephrasing("should we rent or buy?", "Is renting advisable?")
    assert [(each.kind, each.text) for each in drift] == [("name", 'lost the option "buy"')]


@pytest.mark.parametrize("marker", ["provided that", "assuming that", "on condition that", "as long as"])
def test_a_condition_on_the_reader_is_followed(marker):
    answer = f"A single table is ample, {marker} you vacuum it aggressively."
    (lost,) = align(answer, ["A single table is ample."])
    (kept,) = align(answer, ["A single table is ample if it is vacuumed aggressively."])
    assert ([each.kind for each in lost.drift], kept.drift) == (["condition"], ())
