"""The manual and the README have no dead link and no unlisted key or option."""

import re
from urllib.parse import unquote, urlsplit

import pytest

from madcap_tui.cli.main import madcap
from madcap_tui.ui import keys
from tests.manual import PAGES, ROOT, cases, tokens


def links(page):
    for token in tokens(page):
        yield from (token.attrs[name] for name in ("href", "src") if name in token.attrs)
        if token.type == "text":
            yield from re.findall(r'(?:href|src)="([^"]+)"', token.content)


def anchors(page):
    found = tokens(page)
    titles = (found[at + 1].content for at, token in enumerate(found) if token.type == "heading_open")
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


@pytest.mark.parametrize(("page", "link"), cases(links))
def test_a_relative_link_resolves(page, link):
    address = urlsplit(link)
    if not address.scheme:
        target = (page.parent / unquote(address.path)).resolve() if address.path else page
        assert target.exists()
        assert not address.fragment or unquote(address.fragment) in anchors(target)


def test_the_keys_page_lists_every_action_with_its_keys():
    page = (ROOT / "docs" / "keys.md").read_text(encoding="utf-8")
    rows = re.findall(r"^\| (`.+`) \| `(\w+)` \|", page, re.MULTILINE)
    names = {"?": "question_mark", "/": "slash"}
    listed = {action: [names.get(key, key) for key in re.findall("`(.+?)`", cell)] for cell, action in rows}
    assert listed == {
        action: [key for key in binding.key.split(",") if key.isascii()]
        for action, binding in keys.BY_NAME.items()
    }


def test_every_command_and_option_is_in_the_manual():
    def names(command):
        for parameter in command.params:
            yield from (name for name in parameter.opts if name.startswith("--") and name != "--version")
        for name, below in getattr(command, "commands", {}).items():
            yield f"{command.name} {name}"
            yield from names(below)

    text = "".join(page.read_text(encoding="utf-8") for page in PAGES)
    assert {name for name in names(madcap) if name not in text} == set()
