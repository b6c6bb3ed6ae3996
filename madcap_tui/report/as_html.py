"""Exports a run as one self-contained page, which runs no script and loads nothing."""

from html import escape
from importlib.resources import files

from markdown_it import MarkdownIt

from madcap_tui.core.state import RunState
from madcap_tui.core.text import one_line
from madcap_tui.report.as_markdown import note
from madcap_tui.report.result import readable
from madcap_tui.report.transcript import caption, transcript

_PAGE = """\
<!doctype html>
<html>
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{title}</title>
<style>
{style}</style>
</head>
<body class="{confidence}">
{body}</body>
</html>
"""


def as_html(state: RunState, *, full: bool = False) -> str:
    # What the exports write is standard Markdown, with escapes that a model's own does not have.
    render = (
        MarkdownIt("commonmark", {"html": False, "maxNesting": 40}).enable(["table", "strikethrough"]).render
    )
    body = render(note(state, full=full))
    if full:
        body += f"<details>\n<summary>{caption(state)}</summary>\n{render(transcript(state))}</details>\n"
    title = readable(state.rephrased.text, state) if state.rephrased else f"MADCAP {state.id}"
    return _PAGE.format(
        title=escape(one_line(title)[:120]),
        style=(files(__package__) / "page.css").read_text(encoding="utf-8"),
        confidence=state.decision.label.confidence if state.decision else "unfinished",
        body=body,
    )
