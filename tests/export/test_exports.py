from html.parser import HTMLParser

import pytest
from markdown_it import MarkdownIt

from tests.debaters import claims, critique, rephrasing, verdict

HOSTILE = (
    "<script>alert(1)</script> </details> <img src=x onerror=alert(1)> ![x](http://localhost/pixel) "
    "[x](javascript:alert(1)) `List<int>` &#x202e;\n\n<iframe>\n\nTick `one\ntwo` ![t](x) <img "
    "src=x> `three\nfour`\n\n```html\n<b>never closed"
)


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.text = [], ""
        self.feed(html)

    def handle_starttag(self, tag, attrs):
        self.tags.append(tag)

    def handle_data(self, data):
        self.text += data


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
    return lambda *options: madcap("history", "export", "last", *options).out


def test_text_stays_text_in_html(export):
    html = export("--format", "html")
    page = Page(html)
    assert not set(page.tags) & {"script", "img", "iframe", "a", "b", "link"}
    assert all(text in page.text for text in ("<script>alert(1)</script>", "List<int>"))
    assert "\u202e" not in html


def test_text_stays_text_where_markdown_is_rendered_with_html_on(export):
    page = Page(MarkdownIt("commonmark").render(export()))
    assert not set(page.tags) & {"script", "img", "iframe", "b"}
    assert (page.tags.count("details"), page.tags.count("h2")) == (1, 3)


def test_markdown_leads_with_the_verdict_and_folds_the_debate(models, ask, madcap):
    models.will_concede()
    ask()
    visible, _, folded = madcap("history", "export", "last").out.partition("<details>")
    assert all(
        text in visible for text in ("## Verdict: high confidence", "O1, major, conceded", "Answerer qwen3")
    )
    assert "### Round 2" in folded
