"""Reads config.toml and themes, which only the user writes, and keeps state.toml, which the app writes."""

import re
import tomllib
from importlib.resources import files
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import AfterValidator

from madcap_tui.checks.families import Families
from madcap_tui.core.choices import ModeName
from madcap_tui.core.domain import Cast
from madcap_tui.core.errors import UsageError
from madcap_tui.core.settings import CastSettings, Config, Section
from madcap_tui.store.home import Home, is_absent, locked, replace_text
from madcap_tui.store.toml_file import read_toml, refuse_newer, validated

_STATE_VERSION = 1


class Picks(Section):
    """What was picked in the app."""

    version: Literal[1]
    theme: str | None = None
    mode: ModeName = "debate"
    pipeline: str | None = None
    cast: Cast | None = None
    echo_accepted: bool = False
    """The user accepted that this cast fails the family gate."""
    config_cast: CastSettings | None = None
    """The cast of config.toml when this one was picked. Whichever changed last holds."""


def read_config(home: Home) -> Config:
    path = home.config / "config.toml"
    return validated(Config, {} if is_absent(path) else read_toml(path), path)


def read_picks(home: Home) -> Picks:
    path = home.data / "state.toml"
    if is_absent(path):
        return Picks(version=1)
    data = {}
    try:
        data = read_toml(path)
        return validated(Picks, data, path)
    except UsageError:
        refuse_newer(data, _STATE_VERSION, path)
        raise UsageError(
            f"{path} is damaged or cannot be read. Delete it: it holds only the cast, mode and theme that "
            "you picked."
        ) from None


def save_picks(home: Home, **picked: Any) -> None:
    import tomlkit

    path = home.data / "state.toml"
    with locked(path):
        picks = read_picks(home).model_copy(update=picked)
        replace_text(path, tomlkit.dumps(picks.model_dump(mode="json", exclude_defaults=True)))


def read_families(config: Config) -> Families:
    patterns = tomllib.loads((files(__package__) / "families.toml").read_text(encoding="utf-8"))
    return Families(patterns, config.families)


def _hex(colour: str) -> str:
    if not re.fullmatch("#(?:[0-9a-fA-F]{3}){1,2}", colour):
        raise ValueError('write a colour like "#1a2b3c"')
    return colour


Colour = Annotated[str, AfterValidator(_hex)]


class ThemeFile(Section):
    dark: bool
    background: Colour
    surface: Colour
    text: Colour
    muted: Colour
    border: Colour
    accent: Colour
    answerer: Colour
    critic: Colour
    judge: Colour
    good: Colour
    warning: Colour
    bad: Colour


def read_themes(home: Home) -> tuple[dict[str, ThemeFile], list[str]]:
    """The themes by name, and what is wrong with each file that was skipped."""
    built_in = [Path(str(each)) for each in files("madcap_tui.themes").iterdir()]
    themes, problems = {}, []
    for path in (*sorted(built_in), *sorted((home.config / "themes").glob("*"))):
        if path.suffix.lower() == ".toml":
            try:
                themes[path.stem] = validated(ThemeFile, read_toml(path), path)
            except UsageError as error:
                problems.append(f"A theme was skipped. {error}")
    return themes, problems
