"""config.toml, which only the user writes, and state.toml, which only the app writes."""

import tomllib
from importlib.resources import files
from typing import Any

from madcap_tui.domain import Cast, Mode, Record
from madcap_tui.rules.families import Families
from madcap_tui.settings import Config
from madcap_tui.store.home import Home, replace_text
from madcap_tui.store.toml_file import checked, read_toml


class Picks(Record):
    """What was picked in the app."""

    theme: str | None = None
    mode: Mode = "debate"
    pipeline: str | None = None
    cast: Cast | None = None
    echo_accepted: bool = False
    """The user accepted that this cast fails the family gate."""
    configured: str = ""
    """The cast of config.toml when this one was picked. Whichever changed last holds."""


def read_config(home: Home) -> Config:
    path = home.config / "config.toml"
    return checked(Config, read_toml(path) if path.exists() else {}, path)


def read_picks(home: Home) -> Picks:
    path = home.data / "state.toml"
    return checked(Picks, read_toml(path) if path.exists() else {}, path)


def save_picks(home: Home, **picked: Any) -> None:
    import tomlkit

    picks = read_picks(home).model_copy(update=picked)
    replace_text(
        home.data / "state.toml", tomlkit.dumps(picks.model_dump(mode="json", exclude_defaults=True))
    )


def read_families(config: Config) -> Families:
    patterns = tomllib.loads((files(__package__) / "families.toml").read_text(encoding="utf-8"))
    return Families(patterns, config.families)
