"""A run as one self-contained page, which runs no script and loads nothing."""

from html import escape
from importlib.resources import files

from madcap_tui.export.as_markdown import summary
from madcap_tui.export.transcript import caption, transcript
from madcap_tui.rules.markdown import markdown
from madcap_tui.run_state import RunState
from madcap_tui.text import one_line, printable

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
{summary}<details>
<summary>{caption}</summary>
{transcript}</details>
</body>
</html>
"""


def as_html(state: RunState) -> str:
    page = _PAGE.format(
        title=escape(one_line(state.started.question)[:120]),
        style=(files(__package__) / "page.css").read_text(encoding="utf-8"),
        confidence=state.decision.label.confidence if state.decision else "unfinished",
        summary=markdown().render(summary(state)),
        caption=caption(state),
        transcript=markdown().render(transcript(state)),
    )
    # Rendering decodes entities, and one can spell a control character.
    return printable(page)
