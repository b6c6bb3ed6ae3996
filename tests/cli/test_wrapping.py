import os
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from rich.cells import cell_len

from madcap_tui.cli.terminal import width_of
from madcap_tui.cli.wrapping import Wrapper, table_lines

WORDS = st.sampled_from(["a", "queue", "데이터베이스", "-", "1.", "\n", "\n\n", "  ", "10,000"])


@settings(derandomize=True)
@given(st.lists(WORDS).map(" ".join), st.integers(1, 9))
def test_a_stream_wraps_as_the_whole_does_and_keeps_every_word(text, step):
    wrapper = Wrapper(30)
    pieces = [wrapper.feed(text[at : at + step], more_to_come=True) for at in range(0, len(text), step)]
    whole = Wrapper(30).feed(text)
    assert ("".join(pieces) + wrapper.feed(""), whole.split()) == (whole, text.split())


def test_a_list_item_hangs_and_code_stays_whole():
    code = "```sh\nrm -r one two three four\n```\n"
    assert Wrapper(14).feed(f"{code} 1. one two three four") == f"{code} 1. one two\n    three four"


def test_a_table_folds_its_widest_column_to_fit():
    rows = [("id", "question"), ("3f9a", "큐 는 데이터베이스 로 충분한가")]
    lines = "\n".join(table_lines(rows, 20)).split("\n")
    assert lines == ["id    question", "3f9a  큐 는", "      데이터베이스", "      로 충분한가"]
    assert max(map(cell_len, lines)) <= 20
    assert table_lines(rows, None)[1] == "3f9a  큐 는 데이터베이스 로 충분한가"


def test_an_endless_run_of_spaces_is_not_held_back():
    assert len(Wrapper(80).feed(" " * 1000, more_to_come=True)) > 900


def test_a_device_that_claims_to_be_a_terminal_has_no_width(monkeypatch):
    """As NUL does on Windows."""
    with Path(os.devnull).open("w") as null:
        monkeypatch.setattr(null, "isatty", lambda: True)
        assert (width_of(null), width_of(None)) == (None, None)


@pytest.mark.parametrize(
    "code",
    [
        "~~~sh\nrm -r one two three four\n~~~",
        "````md\n```\nrm -r one two three four\n```\nrm -r one two three four\n````",
        "1. ```sh\n   rm -r one two three four\n   ```",
        "> ```\n> rm -r one two three four\n> ```",
        "    rm -r one two three four",
        "| one two | three four |\n|---|---|",
        "`rm -r one two three four`",
        "```rm -r one two three four```",
    ],
)
def test_no_code_or_table_is_broken_and_the_prose_after_it_is(code):
    assert Wrapper(14).feed(f"{code}\n\none two three four") == f"{code}\n\none two three\nfour"
