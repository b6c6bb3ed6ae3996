"""What writing a release's files and opening them again have in common."""

import io
import json
import os
from contextlib import closing, redirect_stderr, redirect_stdout
from pathlib import Path
from unittest.mock import patch

from pydantic_core import to_jsonable_python

from madcap_tui.cli.main import main
from madcap_tui.service.service import Service
from madcap_tui.store.config import read_picks

ROOT = Path(__file__).parent
FILES = ("history.db", "profile.toml", "profile-undo.json", "state.toml", "notes.toml")


def configure(home, models):
    path = home / "config.toml"
    path.write_text(path.read_text(encoding="utf-8").replace("SERVER", models.url), encoding="utf-8")


def command(*args, status=0):
    out, err = io.StringIO(), io.StringIO()
    with (
        Path(os.devnull).open() as stdin,
        patch("sys.stdin", stdin),
        redirect_stdout(out),
        redirect_stderr(err),
    ):
        try:
            main(list(map(str, args)))
        except SystemExit as ended:
            code = ended.code
    assert code == status, (args, code, err.getvalue())
    return out.getvalue()


def readings():
    """All that the home says, as a user or a later run would read it."""
    listed = json.loads(command("history", "list", "--json"))
    service = Service(os.environ)
    with closing(service.history):
        found = {
            "listed": listed,
            "runs": {
                run["id"]: json.loads(command("history", "show", run["id"], "--json")) for run in listed
            },
            "notes": json.loads(command("profile", "list", "--json")),
            "note fields": service.profile.read(),
            "picks": read_picks(service.home),
            "taught": [
                [{member: list(vote) for member, vote in each.votes.items()}, each.answer, each.right]
                for each in service.runs.ratings()
            ],
            "health": {
                cast: {reading.name: reading.series for reading in of_cast}
                for cast, of_cast in service.runs.health().items()
            },
        }
    return to_jsonable_python(found)
