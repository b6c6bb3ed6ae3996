import gzip

import pytest

from madcap_tui.core.errors import UsageError
from madcap_tui.measure.lab import votes_file
from madcap_tui.measure.lab.votes_file import RecordedVote, read_labelled, read_questions
from madcap_tui.voting.rules import Vote

PANEL = ["alpha", "beta"]
ROW = '{"id": "q", "answers": {"alpha": "é", "beta": 12, "c": null}, "confidence": {"alpha": 0.9}, "gold": 1}'


@pytest.fixture
def saved(tmp_path):
    def save(content, name="votes.jsonl"):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return save


@pytest.mark.parametrize("text", [f"{ROW}\n{ROW}", f"\ufeff{ROW}\r\n{ROW}\r\n", f"\n{ROW}\n \n\n{ROW}\n\n"])
def test_files_read_alike_however_they_were_saved(saved, text):
    expected = [RecordedVote("q", {"alpha": Vote("é", 0.9), "beta": Vote("12")}, "1")] * 2
    assert read_questions(saved(text), PANEL) == expected
    assert read_questions(saved(gzip.compress(text.encode()), "votes.jsonl.gz"), PANEL) == expected


@pytest.mark.parametrize(
    ("line", "problem"),
    [
        (b"{oops", "it is not a JSON object"),
        (b"[1]", "it is not a JSON object"),
        (b'{"id": 1}', '"answers" is missing'),
        (b'{"id": null, "answers": {}}', '"id" cannot be None'),
        (b'{"id": 1, "answers": {"alpha": ["A"]}}', '"answers" for alpha cannot be'),
        (
            b'{"id": 1, "answers": {}, "confidence": {"beta": 90}}',
            '"confidence" for beta cannot be 90.*0 to 1',
        ),
        (b'{"id": 1, "answers": {"alpha": "\xe9"}}', "it is not UTF-8"),
    ],
)
def test_a_bad_row_is_refused_by_its_line(saved, line, problem):
    with pytest.raises(UsageError, match=f"line 3: {problem}"):
        read_questions(saved(ROW.encode() + b"\n\n" + line), PANEL)


@pytest.mark.parametrize(
    ("content", "name", "problem"),
    [
        (b"\n", "votes.jsonl", "has no rows"),
        (ROW, "votes.gz", "not a whole gzip file"),
        (gzip.compress(ROW.encode(), mtime=0)[:-12], "votes.gz", "not a whole gzip file"),
        (gzip.compress(ROW.encode(), mtime=0), "votes.jsonl", "end its name in .gz"),
    ],
    ids=["empty", "not gzipped", "cut short", "misnamed"],
)
def test_a_bad_file_is_refused(saved, content, name, problem):
    with pytest.raises(UsageError, match=problem):
        read_questions(saved(content, name), PANEL)


def test_a_missing_file_is_refused(tmp_path):
    with pytest.raises(UsageError, match="Cannot read"):
        read_questions(tmp_path / "none.jsonl", PANEL)


@pytest.mark.parametrize(
    ("limit", "problem"), [("MAX_LINES", "over 2 lines"), ("MAX_LINE_LENGTH", "over 2 char")]
)
def test_size_is_limited(saved, monkeypatch, limit, problem):
    monkeypatch.setattr(votes_file, limit, 2)
    with pytest.raises(UsageError, match=problem):
        read_questions(saved(f"{ROW}\n" * 3), PANEL)


def test_an_unknown_member_is_refused_with_the_nearest_names(saved):
    with pytest.raises(UsageError, match=r"answer from betta.*nearest: beta"):
        read_questions(saved(ROW), ["alpha", "betta"])


def test_labelled_rows_need_a_gold_answer_but_not_every_member(saved):
    assert read_labelled(saved(ROW), ["alpha", "newcomer"])[0].votes["newcomer"] == Vote(None)
    with pytest.raises(UsageError, match="line 1: there is no gold answer"):
        read_labelled(saved('{"id": 1, "answers": {"alpha": "A"}}'), PANEL)
