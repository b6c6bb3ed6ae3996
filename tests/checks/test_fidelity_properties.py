from hypothesis import given, settings
from hypothesis import strategies as st

from madcap_tui.checks.fidelity.check import align, lost_figures, with_changes
from madcap_tui.checks.fidelity.sentences import split
from madcap_tui.core.domain import Drift
from madcap_tui.parsing.highlights import quoted_span
from madcap_tui.parsing.words.stems import word_set

# Random letters would seldom reach a rule, so most texts are built from what the rules look for.
PIECES = sorted(
    word_set("""
    Redis Kafka Caddy AWS us-east-1 `max_size` is not never without unsafe if unless when only and or but
    than cache reads fast the a 0 1 3.11 1.2.3 10k 5% $20 1,000 1/3 9:30 ms per second two half million May
    - ~ . , ? ! : ( ) | --- ** # O1 e.g. 서버가 레디스를 없으면 않는다 안 경우 1만 세 대 원 중 분의 der ist
    万 。 ٣ ² İ ſix
    """)
)
pieces = st.sampled_from([*PIECES, "\n", "\n\n", "\n1. ", "\r\n"])
texts = st.one_of(st.text(), *(st.lists(pieces, max_size=40).map(joint.join) for joint in (" ", "")))
seeded = settings(derandomize=True, deadline=None, max_examples=300)


@seeded
@given(texts, st.lists(texts, max_size=5))
def test_every_sentence_and_claim_is_in_exactly_one_passage(answer: str, claims: list[str]) -> None:
    passages = align(answer, claims)
    assert all(passage.source in answer and (passage.source or passage.claims) for passage in passages)
    assert "".join("".join(passage.source for passage in passages).split()) == "".join(answer.split())
    assert sorted(number for passage in passages for number in passage.claims) == [*range(1, len(claims) + 1)]


@seeded
@given(texts)
def test_a_verbatim_restatement_has_no_drift(answer: str) -> None:
    claims = [answer[sentence.start : sentence.end] for sentence in split(answer)]
    assert [drift for passage in align(answer, claims) for drift in passage.drift] == []


@seeded
@given(texts)
def test_a_question_left_as_it_was_has_no_drift(question: str) -> None:
    assert lost_figures(question, question) == []


@seeded
@given(texts, st.lists(texts, min_size=1, max_size=5), st.data())
def test_a_readers_flag_lands_on_exactly_one_passage(answer: str, claims: list[str], data) -> None:
    text = data.draw(st.sampled_from([answer, *claims]))
    change = Drift(kind="reversed", text="turned", quote=text[data.draw(st.integers(0, len(text))) :])
    passages = with_changes(align(answer, claims), claims, [change])
    assert [drift for passage in passages for drift in passage.drift].count(change) == 1


@seeded
@given(texts, texts, texts)
def test_a_quote_is_found_wherever_it_stands(before: str, quote: str, after: str) -> None:
    text = f"{before} word{quote}word {after}"
    start, end = quoted_span(f"WORD{' '.join(quote.split())}word.", text)
    assert text[start:end].casefold().startswith("word")
    assert text[start:end].casefold().endswith("word")
