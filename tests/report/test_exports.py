import random
import re
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

from madcap_tui.core.choices import MODES
from madcap_tui.report.escape import inline
from tests.debaters import claims, critique, refusal, rephrasing, verdict
from tests.report.pages import Page

RENDERER = MarkdownIt("commonmark").enable(["table", "strikethrough"])

HOSTILE = (
    "<script>alert(1)</script> </details> <img src=x onerror=alert(1)> ![x](http://localhost/pixel) "
    "[x](javascript:alert(1)) `List<int>` &#x202e;\n\n<iframe>\n\nTick `one\ntwo` ![t](x) <img "
    "src=x> `three\nfour`\n\n```html\n<b>never closed"
)


@pytest.fixture
def export(models, ask, madcap):
    models.will(
        Rephrasing=rephrasing(HOSTILE),
        Answer=HOSTILE,
        Restatement=claims(HOSTILE),
        Critique=critique(HOSTILE, severity="minor"),
        Verdict=verdict("open", answer=HOSTILE, explanation=HOSTILE),
    )
    ask(question=f"</title>{HOSTILE}")
    return lambda *options: madcap("history", "export", "last", "--full", *options).out


def test_text_stays_text_in_html(export):
    html = export("--format", "html")
    page = Page(html)
    assert not set(page.tags) & {"script", "img", "iframe", "a", "b", "link"}
    assert all(text in page.text for text in ("<script>alert(1)</script>", "List<int>"))
    assert "\u202e" not in html


def test_text_stays_text_where_markdown_is_rendered_with_html_on(export):
    page = Page(MarkdownIt("commonmark").render(export()))
    assert not set(page.tags) & {"script", "img", "iframe", "b"}
    assert (page.tags.count("details"), page.tags.count("h2")) == (1, 2)


def test_full_markdown_leads_with_the_verdict_and_folds_the_debate(models, ask, madcap):
    models.will_concede()
    ask()
    visible, _, folded = madcap("history", "export", "last", "--full").out.partition("<details>")
    assert all(
        text in visible for text in ("## Verdict: high confidence", "O1, major, conceded", "Answerer qwen3")
    )
    assert "### Round 2" in folded


def test_plain_text_reads_as_it_was_written():
    dice = random.Random(1)
    pieces = [*"\\*_[]()<>!#-+~&|:=. a1", "__", "**", "~~", "&amp;", "1. ", "<b>", "---", "한"]
    for _ in range(1500):
        text = " ".join("".join(dice.choices(pieces, k=dice.randint(1, 8))).split())
        for markdown in (inline(text), f"- {inline(text)}", f"### {inline(text)}"):
            assert Page(RENDERER.render(markdown)).text.strip() == text, markdown


def test_backticks_in_plain_text_expose_nothing():
    dice = random.Random(2)
    pieces = ["`", "``", "```", "\\", " ", "<img src=x>", "![x](y)", "a"]
    for _ in range(1500):
        text = "".join(dice.choices(pieces, k=8))
        assert not Page(RENDERER.render(f"- **O1** {inline(text)} {inline(text)}")).live, text


def test_code_in_an_objection_keeps_its_lines(models, ask, madcap):
    models.will(Critique=critique("Try:\n\n```sh\nls\npwd\n```", severity="minor"))
    ask()
    visible = madcap("history", "export", "last", "--full", "--format", "html").out.partition("<details>")[0]
    assert "ls\npwd" in visible


def keys_of(value):
    if isinstance(value, dict):
        inner = [each for key, each in value.items() if key != "other_rules"]
        return set(value) | keys_of(inner)
    return set().union(*map(keys_of, value)) if isinstance(value, list) else set()


@pytest.mark.parametrize("mode", MODES)
def test_json_has_the_same_keys_however_a_run_ends_and_the_manual_names_each(models, ask, mode):
    options = ("--mode", mode, *["--pipeline", "code-review"] * (mode == "pipeline"))
    models.will_concede("Ignores locking.")
    models.will(Findings={**verdict(), "findings": [{"text": "Slow."}]})
    done = ask(*options)
    models.will(Rephrasing=refusal())
    failed, never_began = ask(*options), ask(*options, question=" ")
    assert list(failed) == list(done)
    assert list(never_began) == list(done)[: len(never_began)]
    assert failed.get("findings") is None
    manual = (Path(__file__).parents[2] / "docs" / "json.md").read_text(encoding="utf-8")
    assert keys_of(done) <= set(re.findall(r"`(\w+)", manual))
