"""The README and the manual, parsed."""

from functools import cache
from pathlib import Path

import pytest

from madcap_tui.parsing.markdown.parser import markdown

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


@cache
def tokens(page):
    blocks = markdown().parse(page.read_text(encoding="utf-8"))
    return [token for block in blocks for token in (block, *(block.children or ()))]


def cases(find):
    found = [pytest.param(page, each, id=page.name) for page in PAGES for each in find(page)]
    assert found, f"{find.__name__} finds nothing"
    return found
