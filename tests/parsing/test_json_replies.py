import json
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from madcap_tui.core.replies import Critique, Verdict
from madcap_tui.modes.pipeline.replies import Finding, Findings
from madcap_tui.parsing.json_replies import MalformedError, read_partial, read_reply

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
        'The form is {"answer": "...", "confidence": "low|medium|high"}. So: {"answer": "42"}',
        '{"answer": "42"} The config would be {"port": 80}.',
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
        '{"answer": 4',
        '{"answer": "use {a} or {b',
        '{"answer": "41", "Answer": "42"}',
        '{"answer": "41"} Sorry: {"answer": "4',
        '{"answer": "41"} Sorry: {"answer": "42", "confidence": "total"}',
        '{"answer": "41"}' * 300 + '{"answer": "42"}',
    ],
)
def test_no_answer_or_two_yield_none(text):
    with pytest.raises(MalformedError):
        read_reply(text, Verdict)


@pytest.mark.parametrize(
    "answer",
    [r"\frac{1}{2}", r"\boxed{7}", r"6 \times 7", r"\left(\text{a}\right)", r"\rho \neq 1", r"\bword\b"],
)
def test_latex_and_patterns_that_look_like_escapes_are_kept(answer):
    assert read_reply(f'{{"answer": "{answer}"}}', Verdict).answer == answer


@pytest.mark.parametrize("code", ["x = 1\neq = Eq(x, 2)", "x := 1\neq := x == 2"])
def test_a_line_of_code_is_not_taken_for_latex(code):
    assert read_reply(json.dumps({"answer": code}), Verdict).answer == code


@pytest.mark.parametrize(("written", "line"), [("L-12", 12), ("12-15", 12), (-1, -1), ("none", 0)])
def test_a_pointer_is_its_first_number(written, line):
    assert Finding(line=written, text="It leaks.").line == line


def test_a_number_of_any_length_is_read():
    assert read_reply(f'{{"answer": {"9" * 5000}}}', Verdict).answer == "9" * 5000


def test_what_is_missing_never_flatters():
    assert read_reply('{"answer": "42"}', Verdict).confidence == "low"
    assert read_reply('{"objections": [{"text": "No."}]}', Critique).objections[0].severity == "major"


@seeded
@given(sentences, st.sampled_from(["{}", "Sure:\n{}\nDone.", "```json\n{}\n```"]), st.booleans())
def test_valid_json_is_read_exactly(answer, wrapper, escaped):
    text = wrapper.format(json.dumps({"answer": answer}, ensure_ascii=escaped))
    assert read_reply(text, Verdict).answer == answer.strip()


@seeded
@given(
    st.lists(st.text('ab{}[]",: \n\\', max_size=6).map("x{}".format), min_size=1, max_size=3), st.booleans()
)
def test_a_critique_that_breaks_off_is_never_read_in_part(objections, indented):
    listed = [{"claim": 1, "text": text, "severity": "minor"} for text in objections]
    whole = json.dumps({"objections": listed}, indent=2 if indented else None)
    for end in range(len(whole)):
        assert isinstance(read_partial(whole[:end]), dict)
        with suppress(MalformedError):
            assert read_reply(whole[:end], Critique) == read_reply(whole, Critique)


@pytest.mark.parametrize(
    "text",
    [
        '{"objections": [], "major_objections": [{"claim": 1, "text": "It loses jobs."}]}',
        '{"objections": [], "claim": 1, "text": "It loses jobs."}',
        'With none I would say {"objections": []}. But: [{"claim": 1, "text": "It loses jobs."}]',
    ],
)
@pytest.mark.parametrize(("shape", "field"), [(Critique, "objections"), (Findings, "findings")])
def test_an_empty_list_beside_a_misplaced_item_is_no_pass(text, shape, field):
    with pytest.raises(MalformedError, match="stands elsewhere"):
        read_reply(text.replace("objections", field), shape)
