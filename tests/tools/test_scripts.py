"""The `python` tool."""

import asyncio
import os
import socket
import threading

import pytest

from madcap_tui.tools.python import running
from madcap_tui.tools.python.shims import SET_ORDER
from madcap_tui.tools.results import MAX_CHARACTERS


@pytest.mark.parametrize(
    ("source", "output"),
    [
        ("print(1)\nprint(2)\n'a' * 2", "1\n2\n'aa'"),
        ("```python\nprint('`')\n```", "`"),
        ("```\n1 + 1```", "2"),
        ("`1 + 1`", "2"),
        ("    x = 2\n    x ** 10", "1024"),
        ("{1: 2}.keys()", "dict_keys([1])"),
        ("x = 3\nreturn x > 2", "True"),
        ("return [0]", "[0]"),
        ("return 0", "0"),
        ("x = 1", "The script ended and printed nothing."),
        ("assert True", "The script ended and printed nothing."),
        ("class A:\n    def __repr__(self):\n        return 'an A'\nA()", "an A"),
        ("pairs = zip('a', 'b')\nlist(pairs), list(pairs)", "([('a', 'b')], [])"),
        ("next(n for n in range(9) if n > 2), ''.join(c for c in 'ab')", "(3, 'ab')"),
        ("a, d = [1, 2], {1: 2}\ndel a[0]\ndel d[1]\na, d", "([2], {})"),
        ("def filter(x):\n    return x\nfilter(1)", "1"),
        ("a = []\na is a, a is not [], a is None", "(True, True, False)"),
        ("try:\n    int('x')\nexcept:\n    print('bad')", "bad"),
        ("import re\nre.findall('\\d', 'a1')", "['1']"),
        (
            "import re\nre.sub('(?<!^)(?=[A-Z])', '_', 'AbCd'), re.split(', *', 'a, b')",
            "('Ab_Cd', ['a', 'b'])",
        ),
        ("print('\\x1b[31mred\\x07')", "red"),
        ("print('password = \"' + 'Xk7mQ2' + 'vLp9zR\"')", 'password = "[masked]"'),
    ],
)
async def test_a_script_gives_what_it_prints_and_its_last_value(look, source, output):
    result = await look("python", source)
    assert (result.outcome, result.text) == ("ok", output)


@pytest.mark.parametrize(
    "source",
    [
        "a = [1, 1, 2]\nfor i, x in enumerate(a, start=1):\n    a.remove(x)\n    seen += [(i, x)]",
        "a = [1, 2, 3]\nfor x, i in zip(a, (1, 2)):\n    a[i] += x\nseen += a",
        "a = [1, 2, 3]\nfor x in reversed(a):\n    a[0] = 7\n    seen += [x]",
        "a = [1, 2, 3]\nfor x in reversed(a):\n    a.clear()\n    seen += [x]",
        "a = [1]\ng = (x for x in a)\na.append(2)\nseen += g",
        "rest = iter([1, 2, 3])\nseen += [next(x for x in rest if x > 1), *rest]",
        "seen += [any(1 / y for x, row in [(0, [0]), (1, [1, 0])] if x for y in row)]",
        "list = map = len = [1, 2]\nseen += [*reversed(list), *zip(), *(x for x in map)]",
    ],
)
async def test_iterators_are_as_lazy_as_pythons(look, source):
    exec(source, python := {"seen": []})
    assert (await look("python", f"seen = []\n{source}\nseen")).text == repr(python["seen"])


async def test_its_own_exception_is_a_result_with_its_lines(look):
    result = await look("python", "# a comment\n\ndef f(x):\n\n    return 1 / x\nprint('before')\nf(0)")
    assert result.outcome == "ok"
    assert result.text.split("\n") == [
        "before",
        "Traceback (most recent call last):",
        "  line 7: f(0)",
        "  line 5: return 1 / x",
        "ZeroDivisionError: division by zero",
    ]


@pytest.mark.parametrize(
    ("source", "error"),
    [
        ("'a'.push('b')", "AttributeError"),
        ("None.strip()", "AttributeError"),
        ("class A:\n    pass\nA().x", "AttributeError"),
        ("nope", "NameError"),
        ("raise NotImplementedError('mine')", "NotImplementedError"),
        ("raise TimeoutError('mine')", "TimeoutError"),
        ("def f():\n    f()\nf()", "RecursionError"),
        ("sum(1 / x for x in [0])", "ZeroDivisionError"),
    ],
)
async def test_what_python_raises_too_is_the_scripts_own(look, source, error):
    result = await look("python", source)
    assert (result.outcome, result.text.split("\n")[-1].partition(":")[0]) == ("ok", error)


@pytest.mark.parametrize(
    "source",
    [
        "import numpy",
        "from collections import ChainMap",
        "def f():\n    yield 1",
        "class Mine(Exception):\n    pass",
        "'a'.translate({})",
        "sorted(['a'], key=str.lower)",
        "bytearray(3)",
        "a = (1, 2)\ndel a[0]",
        "import re\nre.sub('a', r'\\n', 'a')",
        "import re\nre.match(b'a', b'a')",
        "import sys\nsys.getsizeof(1)",
        "import os\nos.environ",
        "try:\n    'a'.translate({})\nexcept Exception:\n    print('it fails')",
        "try:\n    import numpy\nexcept ImportError:\n    print('not installed')",
        "hasattr('a', 'translate')",
        "class A:\n    def __bool__(self):\n        return False\nbool(A())",
        "class A:\n    __slots__ = ()\nA().x = 1",
        "class A:\n    def __init__(self):\n        self.__x = 1\nA().__x",
        "class A:\n    def __getitem__(self, at):\n        return [1][at]\nlist(A())",
        "any((last := x) for x in [1, 2]), last",
        "one = iter([1])\ntaken = (next(one) for _ in 'ab')\nlist(taken)",
        "def f(n):\n    return n == 0 or all(map(f, [n - 1]))\nf(200)",
        "int('\u0661')",
        "import re\nre.findall(r'\\w', 'é', re.ASCII)",
        "from re import match\nmatch('(a$)', 'a\\n')",
        "import re\nre.findall('a*', 'aab')",
        "import re\nre.compile(r'\\b|:+').split('a::b')",
        "import re\nre.compile('a').flags",
        "float('\u0661')",
        "'\\ud800'.isprintable()",
        "bool.__new__(bool)",
        "a = 1000\na is int('1000')",
        "import re\nre.match('a$', 'a\\n')",
    ],
)
async def test_what_monty_lacks_is_no_fault_of_the_code(look, source):
    result = await look("python", source)
    assert result.outcome == "cannot run here"
    assert "says nothing about the code" in result.text


async def test_a_script_has_no_files_and_no_network(look, repo, write):
    write({"a.txt": "inside"})
    with socket.create_server(("127.0.0.1", 0)) as server:
        for source in (
            f"open({str(repo / 'a.txt')!r}).read()",
            f"open({str(repo / 'b.txt')!r}, 'w').write('x')",
            f"import socket\nsocket.create_connection({server.getsockname()})",
        ):
            assert (await look("python", source)).outcome == "cannot run here"
    assert not (repo / "b.txt").exists()


@pytest.mark.parametrize(
    "source",
    [
        "while True:\n    pass",
        "while True:\n    try:\n        while True:\n            pass\n    except:\n        pass",
        "import time\ntime.sleep(60)",
        "'a' * 10**10",
        "x = [0] * 4_000_000\nwhile True:\n    x = x + x",
        "while True:\n    print('x' * 100_000)",
    ],
)
async def test_a_runaway_script_is_stopped(look, monkeypatch, source):
    monkeypatch.setattr(running, "MAX_SECONDS", 0.3)
    result = await look("python", source)
    assert (result.outcome, result.text[:22]) == ("error", "The script was stopped")


async def test_nothing_that_a_script_does_reaches_the_terminal(look, capfd):
    crashes = "x = [0]\nwhile True:\n    x = x + x"
    prints_late = f"class A:\n    def __getitem__(self, key):\n        print('late')\n{SET_ORDER} = A()"
    crashed, printed = await asyncio.gather(look("python", crashes), look("python", prints_late))
    assert (crashed.outcome, printed.text) == ("error", "late")
    assert capfd.readouterr() == ("", "")
    assert os.get_inheritable(2), "an editor needs it"


@pytest.mark.parametrize("source", ["", "def f(:", "What is 2 + 2?", "(" * 900, "1" + "+1" * 9_000, "a\0"])
async def test_what_is_no_script_is_an_error(look, source):
    assert (await look("python", source)).outcome == "error"


async def test_long_output_keeps_its_start_and_its_end(look):
    result = await look("python", "for n in range(9_000):\n    print(n)")
    assert result.cut
    assert len(result.text) <= MAX_CHARACTERS
    assert (result.text[:4], result.text[-5:]) == ("0\n1\n", "\n8999")
    assert "[cut here: " in result.text


async def test_cancelled_scripts_free_their_places(look, monkeypatch):
    monkeypatch.setattr(running, "MAX_SECONDS", 3_600)
    endless = [asyncio.create_task(look("python", "while True:\n    pass")) for _ in range(3)]
    await look("python", "1")
    for task in endless:
        task.cancel()
    await asyncio.wait(endless)
    results = await asyncio.gather(*(look("python", f"{n} * 2") for n in range(12)))
    assert [each.text for each in results] == [str(n * 2) for n in range(12)]


async def test_a_script_that_calls_what_it_never_defined_is_told_to_copy_it_in(look):
    assert "Copy in the code" in (await look("python", "print(f('banana'))")).text


async def test_a_script_that_breaks_the_tool_itself_cannot_end_the_run(look):
    assert (await look("python", "_madcap_caught = [1]")).outcome == "cannot run here"


@pytest.mark.parametrize(
    ("script", "text"),
    [
        ("list(set([3, 1, 2]))", None),
        ("[*{3, 1, 2}]", None),
        ("''.join(each for each in set('abc'))", None),
        ("for each in {3, 1}:\n    print(each)", None),
        ("max({'ab', 'cd'}, key=len)", None),
        ("print([set('cab')])", None),
        ("{3, 1, 2}.pop()", None),
        ("first, *_ = {3, 1, 2}\nfirst", None),
        ("left, total = {3, 1}, 0\nwhile left:\n    total += left.pop()\ntotal, [1, 2].pop()", "(4, 2)"),
        ("{1} & {1, 2}, {1: 2, 3: 4}", "({1}, {1: 2, 3: 4})"),
        ("sorted(set([3, 1, 2]))", "[1, 2, 3]"),
        ("sum(each * 2 for each in {3, 1, 2})", "12"),
        ("{3, 1} == {each for each in {1, 3}}", "True"),
    ],
)
def test_the_order_of_a_set_is_never_evidence(script, text):
    if text:
        assert running.run_script(script, threading.Event()).text == text
    else:
        with pytest.raises(running.CannotRunError, match="order of a set"):
            running.run_script(script, threading.Event())
