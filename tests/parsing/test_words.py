import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from madcap_tui.parsing.words.stems import content_words


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Ignores long-term costs.", "Tends to ignore the long-term cost"),
        ("Skips caching.", "Often skipped the caches"),
        ("Over-generalises from studies", "over generalizing from a study"),
        ("Doesn't check units.", "Does not check the units"),
        ("Misses edge cases", "Edge cases are missed"),
        ("Uses ＡＰＩ keys", "using api keys"),
        ("장기 비용을 무시한다.", "장기적인 비용을 무시하는 경향이 있다"),
        ("단일 사례에서 과도하게 일반화한다.", "단일 사례로 과도하게 일반화함"),
        ("출처를 확인하지 않는다.", "출처는 자주 확인하지 않습니다"),
        ("복잡도를 과소평가한다", "복잡도 과소평가"),
        ("Redis를 추천한다", "redis 추천"),
        ("Игнорирует затраты", "затраты ИГНОРИРУЕТ."),
    ],
)
def test_one_habit_in_two_forms_has_the_same_words(one: str, other: str) -> None:
    assert content_words(one) == content_words(other)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Ignores long-term costs.", "Ignores short-term costs."),
        ("Checks units.", "Never checks units."),
        ("Overestimates risk.", "Underestimates risk."),
        ("Answers before asking.", "Answers after asking."),
        ("Recommends tools with benchmarks.", "Recommends tools without benchmarks."),
        ("Assumes C.", "Assumes C++."),
        ("장기 비용을 무시한다.", "단기 비용을 무시한다."),
        ("출처를 확인한다.", "출처를 확인하지 않는다."),
        ("속도를 무시한다", "속성을 무시한다"),
        ("忽略长期成本", "忽略短期成本"),
        ("लागत कम", "लागत काम"),
    ],
)
def test_one_differing_word_keeps_notes_apart(one: str, other: str) -> None:
    assert content_words(one) != content_words(other)


@settings(derandomize=True, deadline=None)
@given(st.text())
def test_no_word_is_empty(text: str) -> None:
    assert all(content_words(text))
