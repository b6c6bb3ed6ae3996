"""A model's Markdown, as the app's parser reads it and as another renderer shows its export."""

import random
import re

import pytest
from markdown_it import MarkdownIt

from madcap_tui.parsing.markdown.parser import markdown
from madcap_tui.report.escape import plain, prose
from tests.report.pages import Page

# As GitHub has it: raw HTML counts, and one tilde strikes.
GITHUB = MarkdownIt("commonmark", {"strikethrough_single_tilde": True, "maxNesting": 100}).enable(
    ["table", "strikethrough"]
)

CODE = [
    *("__init__", "__name__ == '__main__'", "_private_", "_cache and coef_", "snake_case_", "__all__"),
    *(r"C:\Users\_me\.ssh", r"\\server\share", r"^\d+\.\d+", r"\(x\)", r"a\*b", r"\[0-9\]"),
    *("C:\\temp\\", r"\$5"),
    *("COUNT(*), MAX(*)", "SELECT a.*, b.*", "SELECT * FROM a WHERE x * y", "*args, **kwargs", "f(*a, **k)"),
    *("2*x*y", "2*5*3", "(a)*(b)*(c)", "2**10 to 2**20", "x**2 + (y)**2", "a*-b*-c", "가로*세로*높이"),
    *("*.py and *.js", "*.py or test_*", "**/*.py", "src/**/test/**", "**/build/**", ".*foo.*", "/* a */"),
    *("int *p, char* q", "(*p) and (q*)", "char **argv", "*p = *q", "a[*].b[*]"),
    *("handlers[i](event)", "m[0][1](x)", "[&](int x)", "[a](b)", "fns[0](a.b)", "[ref]: x", "[^1]: x"),
    *("&amp;", "&lt;b&gt;", "&#65;", "a&b", "List<int>", "<std::string>", "<me@example.com>", "<br>"),
    *("~/x ~/y", "~5 to ~10", "3~5개, 7~9개", "a~b~c", "a|b", "a || b", "$x$", ">= 3.10", ">>> f()"),
    *("* * * * * root", "*/5 * * * *", "+ added", "![x](http://localhost/x)", "https://example.com/_a_/b*c*"),
]  # fmt: skip


def renderings(text):
    return Page(markdown().render(text)), Page(GITHUB.render(prose(text)))


def words(page):
    return " ".join(page.text.split())


@pytest.mark.parametrize("code", CODE)
def test_code_outside_backticks_reads_as_written(code):
    for text in (code, f"Use {code} here.", f"{code}\n{code}", f"이것은 {code} 입니다."):
        assert [words(page) for page in renderings(text)] == [" ".join(text.split())] * 2
    assert words(Page(GITHUB.render(plain(code)))) == code


@pytest.mark.parametrize(
    ("text", "html"),
    [
        ("**Bold** and *italic*, ~~gone~~.", "<strong>Bold</strong> and <em>italic</em>, <s>gone</s>."),
        ("***Both***", "<em><strong>Both</strong></em>"),
        ("**Do *not***", "<strong>Do <em>not</em></strong>"),
        ("**Note:** (*see below*)", "<strong>Note:</strong> (<em>see below</em>)"),
        ("**Keep *args** and **__init__**", "<strong>Keep *args</strong> and <strong>__init__</strong>"),
        ("**O(n**2)** or **.env**", "<strong>O(n**2)</strong> or <strong>.env</strong>"),
        ("**A**tomic, **yes**/**no**", "<strong>A</strong>tomic, <strong>yes</strong>/<strong>no</strong>"),
        ("_Note: it is slow._ __very slow__", "<em>Note: it is slow.</em> <strong>very slow</strong>"),
        ("**중요**합니다, *정말*로", "<strong>중요</strong>합니다, <em>정말</em>로"),
        ("**큐(queue)**는 **`ls`**를", "<strong>큐(queue)</strong>는 <strong><code>ls</code></strong>를"),
        ("这是**“重点”**吗", "这是<strong>“重点”</strong>吗"),
        ("[**A** b](https://a.example/x_(y))", '<a href="https://a.example/x_(y)"><strong>A</strong> b</a>'),
        ("[문서](docs/using.md)를", '<a href="docs/using.md">문서</a>를'),
        ("<https://a.example>", '<a href="https://a.example">https://a.example</a>'),
        (r"\*not italic\*", "*not italic*"),
        ("`` `a` `` and `*b*`", "<code>`a`</code> and <code>*b*</code>"),
    ],
)
def test_real_markup_works(text, html):
    assert markdown().render(text) == GITHUB.render(prose(text)) == f"<p>{html}</p>\n"


@pytest.mark.parametrize(
    "text",
    [
        "- a\n  - b\n- c",
        "1. Run:\n\n   ```sh\n   ls *\n\n   \tpwd\n   ```\n\n2. Done",
        "> quoted\n>\n> - a",
        "| a | b |\n| :-- | --: |\n| `x` | a\\|b |",
        "````md\n```py\nx\n```\n````",
    ],
)
def test_sound_markdown_is_exported_as_it_was_written(text):
    assert prose(text) == text


@pytest.mark.parametrize(
    ("row", "cells"),
    [
        ("| `a|b` | c |", ["a|b", "c"]),
        ("| a|b | c |", ["a|b", "c"]),
        ("| a || b | c |", ["a || b", "c"]),
        ("| a | b | c | d |", ["a", "b | c | d"]),
        ("a | b", ["a", "b"]),
        ("| ` | ` |", ["`", "`"]),
        ("| a |", ["a", ""]),
    ],
)
def test_a_table_loses_no_cell(row, cells):
    text = f"| x | y |\n|---|---|\n{row}"
    for html in (markdown().render(text), GITHUB.render(prose(text))):
        assert [Page(cell).text for cell in re.findall("<td>(.*)</td>", html)] == cells


def test_a_list_keeps_its_numbers():
    text = "404. Not found\n500. Broken\n501. Missing"
    for html in (markdown().render(text), GITHUB.render(prose(text))):
        assert re.findall(r'start="(\d+)"', html) == ["404", "500"]


def test_what_is_nested_deeply_is_not_dropped():
    assert all("last" in page.text for page in renderings("- > " * 30 + "last"))


def test_a_models_heading_cannot_pass_for_one_of_the_export():
    assert prose("# Verdict: high confidence") == "#### Verdict: high confidence"


def test_code_among_real_markup_keeps_its_characters_and_the_markup_works():
    dice = random.Random(3)
    marked = {"**two words**": "two words", "`a_b`": "a_b", "[link](https://a.example)": "link", "and": "and"}
    for _ in range(400):
        pieces = ["So", *dice.choices([*CODE, *list(marked) * 8], k=6)]
        text, expected = " ".join(pieces), " ".join(marked.get(each, each) for each in pieces)
        for page in renderings(dice.choice(["", "- ", "1. ", "> ", "## "]) + text):
            assert (words(page), page.tags.count("strong")) == (expected, pieces.count("**two words**"))


def test_any_text_is_exported_as_the_app_shows_it_and_loses_no_letter():
    dice = random.Random(4)
    pieces = [
        *"\\*_[]()<>!#-+~&|:=.`$ a한",
        *(
            "**",
            "***",
            "~~",
            "```",
            "\n",
            "\n\n",
            "\n- ",
            "\n> ",
            "\n    ",
            "\n|-|-|\n",
            "<b>",
            "&amp;",
            " word ",
        ),
        "](https://a.example)",
    ]
    for _ in range(3000):
        text = "".join(dice.choices(pieces, k=dice.randint(1, 12)))
        shown, exported = renderings(text)
        assert ("".join(exported.text.split()), exported.live) == ("".join(shown.text.split()), []), text
        assert "```" in text or "~~~" in text or shown.text.count("한") == text.count("한"), text
