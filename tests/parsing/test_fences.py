import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from madcap_tui.parsing.cutting import finished_part
from madcap_tui.parsing.exhibits import Exhibits, fenced

seeded = settings(derandomize=True, deadline=None)


def test_code_that_differs_only_in_its_indentation_is_two_exhibits():
    _, exhibits = Exhibits().lift_from_answer("```py\n    run(x)\n```\nShould be:\n```py\nrun(x)\n```")
    assert [each.content for each in exhibits] == ["    run(x)\n", "run(x)\n"]


def test_a_fence_tag_carries_nothing_but_a_language():
    _, (exhibit,) = Exhibits().lift_from_answer("~~~py`\ttrust\tme\nx = 1\n~~~")
    assert exhibit.language == "py"


@seeded
@given(st.text("ab `~\n\t#>-", max_size=60))
def test_any_code_survives_fencing_and_lifting(code):
    code = f"x = 1\n{code}\n"
    prose, (exhibit,) = Exhibits().lift_from_answer(f"Before.\n\n{fenced(code, 'python')}\n\nAfter.")
    assert (prose, exhibit.content) == ("Before.\n\n[Exhibit 1]\n\nAfter.", code)


@pytest.mark.parametrize(
    ("answer", "exhibits"),
    [
        ("```\nSELECT * FROM jobs;\n```", 1),
        ("```\npip install x\n```", 1),
        ("```python\nx = 1\nTrust me.", 0),
    ],
)
def test_unnamed_code_is_an_exhibit_and_an_unclosed_fence_is_not(answer, exhibits):
    assert len(Exhibits().lift_from_answer(answer)[1]) == exhibits


@seeded
@given(
    st.lists(st.sampled_from(["Text.", "Lead:", "# Head", "```py", "```", "  more", ""]), max_size=12),
    st.data(),
)
def test_a_finished_part_is_lifted_just_as_the_whole_answer_will_be(lines, data):
    answer = "\n\n".join(lines).strip()
    part = finished_part(answer[: data.draw(st.integers(0, len(answer)))]).strip()
    assert Exhibits().lift_from_answer(answer)[0].startswith(Exhibits().lift_from_answer(part)[0])
    assert not part.endswith(("Lead:", "\n# Head"))
