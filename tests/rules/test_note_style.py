"""The notes that the style filter was tuned on. They are model-written and model-labelled."""

import json
from pathlib import Path

import pytest

from madcap_tui.rules.note_style import is_style

LINES = (Path(__file__).parents[1] / "cases" / "notes.jsonl").read_text(encoding="utf-8").splitlines()


@pytest.mark.parametrize("kind", ["style", "substance"])
def test_notes_are_sorted_as_labelled(kind: str) -> None:
    notes = [note["text"] for note in map(json.loads, LINES) if note["kind"] == kind]
    assert [note for note in notes if is_style(note) != (kind == "style")] == []


def test_an_empty_note_is_not_style() -> None:
    assert not is_style("")
