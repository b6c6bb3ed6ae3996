import json
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from madcap_tui.replies import Critique, Verdict
from madcap_tui.rules.reading import MalformedError, read_partial, read_reply

seeded = settings(derandomize=True, deadline=None)
sentences = st.text(st.characters(categories=["L", "N", "P", "S", "Zs"]), min_size=1).filter(str.strip)


@pytest.mark.parametrize(
    "text",
    [
        'Here you go:\n```json\n{"answer": "42"}\n```\nHope that helps {really}.',
        '{"explanation": "one\ntwo", "answer": "42"}',
        r'{"explanation": "so \(6 \cdot 7\)", "answer": "42"}',
        '{"explanation": "the "real" one", "answer": "42"}',
        "{'Answer': '42', 'Confidence': 'HIGH',}",
        '{"answer": 42, "uncertainty": null}',
        '{"answer": "42"',
        '{"answer": "42", "explanation": "a"}\nOr again:\n{"answer": "42", "explanation": "b"}',
    ],
)
def test_slips_are_repaired(text):
    assert read_reply(text, Verdict).answer == "42"


@pytest.mark.parametrize(
    "text",
    [
        "",
        "The answer is 42.",
        '{"explanation": "no answer"}',
        '{"answer": "It is 4',
        '{"answer": "41"} Sorry: {"answer": "42"}',
        '{"answer": "41", "answer": "42"}',
        '{"answer": "41", "explanation": "a "b" c", "answer": "42"}',
        '{"answer": ' + "[" * 5000,
    ],
)
def test_no_answer_or_two_yield_none(text):
    with pytest.raises(MalformedError):
        read_reply(text, Verdict)


def test_what_is_missing_never_flatters():
    assert read_reply('{"answer": "42"}', Verdict).confidence == "low"
    assert read_reply('{"objections": [{"text": "No."}]}', Critique).objections[0].severity == "major"


@seeded
@given(sentences, st.sampled_from(["{}", "Sure:\n{}\nDone.", "```json\n{}\n```"]), st.booleans())
def test_valid_json_is_read_exactly(answer, wrapper, escaped):
    text = wrapper.format(json.dumps({"answer": answer}, ensure_ascii=escaped))
    assert read_reply(text, Verdict).answer == answer.strip()


@seeded
@given(sentences, st.data())
def test_a_critique_that_breaks_off_never_reads_as_no_objections(objection, data):
    whole = json.dumps({"objections": [{"claim": 1, "text": objection, "severity": "major"}]})
    part = whole[: data.draw(st.integers(0, len(whole)))]
    assert isinstance(read_partial(part), dict)
    with suppress(MalformedError):
        assert read_reply(part, Critique).objections
