"""A look in one line."""

import pytest

from madcap_tui.core.events import Looked
from madcap_tui.core.evidence import Excerpt, Look, ToolResult
from madcap_tui.report.phrases import look_line

HITS = (Excerpt(path="a.py", line=1, text="x\ny\n"), Excerpt(path="b.py", line=9, text="x"))


@pytest.mark.parametrize(
    ("tool", "argument", "result", "line"),
    [
        ("read", "a.py", None, "read a.py → under way"),
        ("read", f"lib/{'x' * 60}/http/a.py:1-9", None, "read …/http/a.py:1-9 → under way"),
        ("python", "x = 17\nx * 23", {"text": "391"}, "python x = 17 x * 23 → 391"),
        ("python", "x" * 99, {}, f"python {'x' * 47}… → nothing"),
        ("python", "f()", {"text": "trace " * 20 + "\nKeyError: 1"}, "python f() → … KeyError: 1"),
        ("check", "t", {"text": "$ t\nExit status 0.\nExit status 1.\nIt ran."}, "check t → exit status 1"),
        ("search", "x|y", {"excerpts": HITS}, "search x|y → 3 lines in 2 files"),
        ("search", "y", {"excerpts": HITS, "text": "2 matching lines"}, "search y → 2 lines in 2 files"),
        ("read", "a:1-9", {"outcome": "error", "text": "a is gone."}, "read a:1-9 → error: is gone."),
        ("read", "a.py", {"excerpts": HITS[:1], "cut": True}, "read a.py → 2 lines (cut)"),
        ("read", "\x07.env", {"outcome": "error", "text": "A key\nfile."}, "read .env → error: A key file."),
    ],
)
def test_a_look_is_one_line(tool, argument, result, line):
    look, looked = Look(tool=tool, argument=argument), None
    if result is not None:
        looked = Looked(id=1, key="k", seat="s", look=look, result=ToolResult(**{"outcome": "ok", **result}))
    assert look_line(look, looked) == line
