"""The export formats, by name and by file suffix."""

import json
from collections.abc import Callable
from pathlib import Path

from madcap_tui.export.as_html import as_html
from madcap_tui.export.as_json import as_json
from madcap_tui.export.as_markdown import as_markdown
from madcap_tui.run_state import RunState
from madcap_tui.store.home import replace_text

FORMATS: dict[str, Callable[[RunState], str]] = {
    "markdown": as_markdown,
    "html": as_html,
    "json": lambda state: json.dumps(as_json(state), indent=2, ensure_ascii=False) + "\n",
}
_BY_SUFFIX = {".html": "html", ".htm": "html", ".json": "json"}


def save(state: RunState, path: Path, form: str | None = None) -> None:
    replace_text(path, FORMATS[form or _BY_SUFFIX.get(path.suffix.lower(), "markdown")](state))
