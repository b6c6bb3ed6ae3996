"""Which quotes stand in a result, and which only seem to."""

import pytest

from madcap_tui.checks.quotes import located, quoted_lines
from madcap_tui.core.domain import Exhibit
from madcap_tui.core.events import Looked
from madcap_tui.core.evidence import Look, ToolResult
from madcap_tui.tools.toolbox import Toolbox

CODE = "def pay(user):\n    # This is unsafe.\n    wait(0.5, -1, 391)\n    return [\n    ]\n"


@pytest.fixture
async def verified(tmp_path):
    (tmp_path / "pay.py").write_text(CODE)
    toolbox = Toolbox([tmp_path], {}, {}, ())

    async def verified(tool, argument, quote):
        look, result = Look(tool=tool, argument=argument), await toolbox.run(tool, argument)
        return located(quote, [Looked(id=1, key="", seat="", look=look, result=result)]).verified

    yield verified
    await toolbox.aclose()


@pytest.mark.parametrize(
    "quote", ["safe", "39", "5", "1", "-1", "(", "]", "...", "user", "unsafe.", "This is"]
)
async def test_a_piece_of_a_word_a_common_word_or_a_mere_sign_is_no_quote(verified, quote):
    assert not await verified("read", "pay.py", quote)


@pytest.mark.parametrize(
    "quote",
    ["is unsafe", "391", "return [", "wait(0.5, ...", "“This is unsafe.”", "…, 391)", "4|     return ["],
)
async def test_a_quote_may_be_short_or_wrapped(verified, quote):
    assert await verified("read", "pay.py", quote)


@pytest.mark.parametrize(
    "script",
    [
        "print('tests ' + 'pass')",
        "print('tests')\nprint('pass')",
        "what = 'pass'\nprint(f'tests {what}: {1 + 1}')",
        "print('tests pass: %d' % len('a'))",
        "def main():\n    print('tests pass')\nmain()",
        "~~~\n  'tests pass'\n~~~",
        "raise ValueError('tests pass')",
        "assert 1 == 2 and 'tests pass'",
        "if __name__ == '__main__':\n    print('tests pass')",
        "try:\n    print('tests pass')\nexcept Exception as error:\n    print(error)",
    ],
)
async def test_what_a_script_merely_prints_verifies_nothing(verified, script):
    assert not await verified("python", script, "tests pass")


@pytest.mark.parametrize(
    "script",
    [
        "print({'note': NOTE})",
        "for note in [NOTE, 'More']:\n    print(note)",
        "def check():\n    return NOTE\nif __name__ == '__main__':\n    print(check())",
        "note: str = NOTE\nprint(note.strip())",
        "import json\nprint(json.dumps([NOTE]))",
    ],
)
async def test_a_script_that_decides_nothing_cannot_verify_its_own_sentence(verified, script):
    note = "Postgres handles 50000 jobs a second"
    assert not await verified("python", script.replace("NOTE", repr(note)), note)


@pytest.mark.parametrize(
    ("script", "quote"),
    [
        ("def test():\n    assert 1 == 2", "The script ended and printed nothing."),
        ("print(len('[masked]') >= 12)", "False"),
    ],
)
async def test_a_script_that_never_ran_the_real_thing_verifies_nothing(verified, script, quote):
    assert not await verified("python", script, quote)


@pytest.mark.parametrize(
    ("script", "quote"),
    [
        ("print('same' if 0.1 + 0.2 == 0.3 else 'different')", "different"),
        ("assert 2 ** 10 == 1024\nprint('it holds')", "it holds"),
        ("print(max(['apple', 'pear']))", "pear"),
        ("print('expected 391')\nprint(17 * 23)", "391"),
        ("print('total:', 17 * 23)", "total: 391"),
        ("print([x for x in 'ab' if x == 'c'])", "[]"),
        ("6 * 7", "42"),
        ("print('*' * 3)", "***"),
        ("print('91 is prime:', all(91 % n for n in range(2, 91)))", "False"),
        ("print('Abc')\nprint('Abc'.upper())", "ABC"),
        ("int('x')", "ValueError: invalid literal"),
        (
            "try:\n    int('1')\n    print('it is read as a number')\nexcept ValueError:\n    pass",
            "it is read",
        ),
        ("def f():\n    if 0:\n        return ''\n    return 'no twin was found'\nprint(f())", "no twin was"),
        ("assert 2 ** 10 == 1024", "The script ended and printed nothing."),
    ],
)
async def test_what_a_script_works_out_is_verified_though_its_words_are_in_the_script(
    verified, script, quote
):
    assert await verified("python", script, quote)


@pytest.mark.parametrize(
    ("tool", "argument", "quote", "expected"),
    [
        ("search", "refund", "refund", False),
        ("search", "refund", "No line matches", True),
        ("search", "refund path:{pay.py,refunds*}", "refunds", False),
        ("search", "refund path:{pay.py,refunds*}", "in {pay.py,refunds*}.", False),
        ("search", "refund path:pay.py", "No line matches in 1 file in pay.py.", True),
        ("search", "refund path:refund.py", "refund.py does not exist.", True),
        ("list", "tests pass*", "tests pass", False),
        ("list", "tests pass*", "in tests pass", False),
        ("list", "*.rs", "No files in *.rs", True),
        ("read", "all\\tests pass", "all/tests pass", False),
        ("read", "a" * 12_000 + " tests pass", "tests pass", False),
        ("read", "../It does not exist.", "It does not exist.", False),
        ("list", "pay.py", "pay.py", True),
        ("read", "refund.py", "refund.py does not exist", True),
        ("read", "refund.py", "refund.py", False),
        ("read", "src/pay.py", "These have that name: pay.py", True),
        ("read", "../refund.py", "outside the repository", False),
    ],
)
async def test_an_absence_can_be_quoted_but_not_an_echo(verified, tool, argument, quote, expected):
    assert await verified(tool, argument, quote) == expected


@pytest.mark.parametrize(
    ("tool", "argument", "remark", "finding"),
    [
        ("python", "pay(1)", "A script sees no file or earlier script", "name 'pay' is not defined"),
        ("python", "1 / 0", "Traceback (most recent call last):", "ZeroDivisionError: division"),
        ("python", "print(*range(9000))", "characters left out", "8998 8999"),
        ("read", "pay.py", "Lines 1-5 of 5", "def pay(user):"),
        ("read", "refund.py", "`list` shows what does.", "refund.py does not exist"),
        ("list", "", "Installed dependencies, listed and searched only by path", "pay.py"),
        ("search", "refund", "Installed dependencies, listed and searched only by path", "No line matches"),
    ],
)
async def test_madcaps_own_remarks_in_a_result_verify_nothing(
    verified, tmp_path, tool, argument, remark, finding
):
    (tmp_path / "node_modules/x").mkdir(parents=True)
    (tmp_path / ".gitignore").write_text("node_modules\n")
    assert [await verified(tool, argument, each) for each in (remark, finding)] == [False, True]


FRAME = "These are all the pages that match your query:"


@pytest.mark.parametrize(
    ("text", "quote", "expected"),
    [
        ('No results for "Retries are \\"safe\\" here".', 'for "Retries are \\"safe\\" here"', False),
        ('Query: Retries are "safe" here', 'Query: Retries are "safe" here', False),
        ('You asked: retries are "sa...', 'retries are "sa', False),
        ('You asked: Retries are "safe" here', 'You asked: Retries are "safe" here', False),
        ('You asked: Retries are "safe" here', 'You asked: Retries are "safe"', False),
        (f"{FRAME} retries are safe here", f"{FRAME} retries are safe here", False),
        ("GET /?q=Retries+are+safe+here", "Retries+are+safe", False),
        ('No results for Retries are "safe" here', "No results for", True),
        ("Retries are safe only for GET.", "Retries are safe only for GET", True),
        ("[]", "[]", True),
    ],
)
def test_an_outside_tool_that_repeats_its_argument_verifies_nothing(text, quote, expected):
    look = Look(tool="docs.search", argument='{"query": ["Retries are \\"safe\\" here"]}')
    looked = Looked(id=1, key="", seat="", look=look, result=ToolResult(outcome="ok", text=text))
    assert located(quote, [looked]).verified == expected


def test_a_word_that_stands_in_a_source_is_not_called_missing():
    exhibits = [Exhibit(label="pay.py", content=CODE)]
    places = [located(quote, [], exhibits).place for quote in ("user", "pay(owner)", "pay(user)")]
    assert places == ["too short to verify", "not found", "pay.py:1"]


def test_the_lines_to_mark_are_those_where_the_quote_is_evidence():
    assert quoted_lines("False", "x = False\nFalse") == range(2, 3)
    assert quoted_lines("False", "one\nprime: False") == range(2, 3)
