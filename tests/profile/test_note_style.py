"""The notes that the style filter was tuned on. They are model-written and model-labelled."""

import pytest

from madcap_tui.profile.style import is_style
from tests.cases import cases


@pytest.mark.parametrize("kind", ["style", "substance"])
def test_notes_are_sorted_as_labelled(kind: str) -> None:
    notes = [note["text"] for note in cases("notes") if note["kind"] == kind]
    assert [note for note in notes if is_style(note) != (kind == "style")] == []


def test_an_empty_note_is_not_style() -> None:
    assert not is_style("")
