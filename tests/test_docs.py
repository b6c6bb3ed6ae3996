"""The manual and the README say only what the product accepts."""

import re
import shlex
from functools import cache
from itertools import takewhile
from pathlib import Path
from urllib.parse import unquote, urlsplit

import click
import pytest

from madcap_tui.cli.main import madcap
from madcap_tui.rules.exhibits import markdown
from madcap_tui.store.config import read_config
from madcap_tui.store.home import Home
from madcap_tui.store.pipelines import read_pipeline
from madcap_tui.store.profile import read_notes
from madcap_tui.store.themes import read_themes
from madcap_tui.ui import keys

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]

# At the start of a line, or after a prompt, a pipe, `&&`, `;`, `$(` or a variable's value.
COMMAND = re.compile(r"(?:^|[$|&;(])[ \t]*(?:\w+=\S*[ \t]+)*madcap(?: (.*))?$", re.MULTILINE)


@cache
def tokens(page):
    blocks = markdown().parse(page.read_text(encoding="utf-8"))
    return [token for block in blocks for token in (block, *(block.children or ()))]


def cases(find):
    return [pytest.param(page, each, id=page.name) for page in PAGES for each in find(page)]


def toml_examples(page):
    return [token.content for token in tokens(page) if token.type == "fence" and token.info == "toml"]


def commands(page):
    """Each command's arguments, and whether it is only mentioned in a sentence."""
    for token in tokens(page):
        if token.type in ("fence", "code_block", "code_inline"):
            for rest in COMMAND.findall(token.content.replace("\\\n", " ")):
                yield rest, token.type == "code_inline"


def links(page):
    for token in tokens(page):
        yield from (token.attrs[name] for name in ("href", "src") if name in token.attrs)
        if token.type == "text":
            yield from re.findall(r'(?:href|src)="([^"]+)"', token.content)


def anchors(page):
    found = tokens(page)
    titles = (found[at + 1].content for at, token in enumerate(found) if token.type == "heading_open")
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


def arguments(line):
    words = shlex.shlex(
        re.sub(r"<\(.*?\)", "pipe", line).removesuffix(')"'), posix=True, punctuation_chars=True
    )
    words.whitespace_split = True
    return list(takewhile(lambda word: word[:1] not in tuple("|&;<>)"), words))


@pytest.mark.parametrize(("page", "example"), cases(toml_examples))
def test_a_toml_example_loads_as_the_file_that_it_names(page, example, home):
    named = re.match(r"# (\S+\.toml)\b", example)
    *_, folder, name = "", *(named[1] if named else "config.toml").split("/")
    path = home / (folder if folder in ("themes", "pipelines") else "") / name
    path.parent.mkdir(parents=True)
    path.write_text(example, encoding="utf-8")
    places = Home(home, home, home)
    if folder == "themes":
        themes, problems = read_themes(places)
        assert (path.stem in themes, problems) == (True, [])
    elif folder == "pipelines":
        assert read_pipeline(places, path.stem).steps
    elif name == "profile.toml":
        assert read_notes(path)
    else:
        assert name == "config.toml"
        keys.keymap(read_config(places).keys)


@pytest.mark.parametrize(("page", "command"), cases(commands))
def test_a_command_line_parses(page, command, monkeypatch):
    line, mentioned = command
    parsed = []
    monkeypatch.setattr(click.Context, "invoke", lambda context, *_, **__: parsed.append(context))
    try:
        madcap.main(arguments(line), prog_name="madcap", standalone_mode=False)
    except click.MissingParameter:
        assert mentioned, "only a sentence may name a command without its arguments"
    # The app takes an unknown command for a question.
    questions = [context.params["question"] for context in parsed if context.command.name == "app"]
    assert not any(re.fullmatch(r"[a-z-]+", question or "") for question in questions)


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


def test_each_kind_of_example_is_found():
    assert all(cases(find) for find in (toml_examples, commands, links))
