"""Picks the export format by name or by file suffix."""

import json
from pathlib import Path

from madcap_tui.core.state import RunState
from madcap_tui.report.as_html import as_html
from madcap_tui.report.as_json import as_json
from madcap_tui.report.as_markdown import as_markdown
from madcap_tui.store.home import replace_text

_BY_SUFFIX = {".html": "html", ".htm": "html", ".json": "json"}


def exported(state: RunState, form: str | None = None, *, full: bool = False) -> str:
    """Export a run. `full` adds the transcript and the user's own words, which JSON always holds."""
    if form == "json":
        return json.dumps(as_json(state), indent=2, ensure_ascii=False) + "\n"
    return as_html(state, full=full) if form == "html" else as_markdown(state, full=full)


def save(state: RunState, path: Path, form: str | None = None, *, full: bool = False) -> None:
    replace_text(path, exported(state, form or _BY_SUFFIX.get(path.suffix.lower()), full=full))
