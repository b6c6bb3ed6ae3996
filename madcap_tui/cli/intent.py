"""What the options of a command line ask for, taken together."""

from collections.abc import Mapping, Sequence
from typing import Any, NoReturn

import click

from madcap_tui.cli.terminal import tell
from madcap_tui.core.choices import MODES, ModeName
from madcap_tui.core.errors import UsageError
from madcap_tui.core.panels import Voting
from madcap_tui.modes import mode_named
from madcap_tui.service.casting import CastFlags
from madcap_tui.service.service import RunOptions

Given = Mapping[str, Any]

_MODE_OPTIONS = [
    "panel",
    "verifier",
    "rule",
    "threshold",
    "thrifty",
    "personas",
    "pipeline",
    "critics",
    "restater",
    "embedder",
    "rounds",
]
_IMPLY_NO_MODE = ("critics", "restater", "embedder", "rounds")
# To go on without one of these would let the user believe in a check that never ran.
_CHECKS = ("verifier", "rule", "threshold", "personas")


def cast_flags(given: Given) -> CastFlags:
    return CastFlags(**{name: given[name] for name in CastFlags.__dataclass_fields__})


def chosen_mode(given: Given, usual: ModeName = "debate") -> ModeName:
    """With no --mode, the options imply one if the usual mode has no use for them."""
    hints = {name: value for name, value in given.items() if name not in _IMPLY_NO_MODE}
    usable = (mode for mode in (usual, "debate", "vote", "pipeline") if not _unused(hints, [mode]))
    mode: ModeName = given["mode"] or next(usable, None) or _cannot_tell(hints)
    report_unused(given, [mode])
    return mode


def report_unused(given: Given, modes: Sequence[ModeName]) -> None:
    for name in _unused(given, modes):
        fact = f"{_flag(name)} does nothing in --mode {','.join(modes)}."
        if name in _CHECKS:
            users = " or ".join(mode for mode in MODES if _uses(mode, name))
            raise UsageError(f"{fact} Leave it out, or use --mode {users}.")
        tell(fact, fg="yellow")


def _cannot_tell(given: Given) -> NoReturn:
    raise UsageError(f"{' and '.join(map(_flag, _unused(given, [])))} imply no single mode. Add --mode.")


def _flag(name: str) -> str:
    return next(each.opts[-1] for each in click.get_current_context().command.params if each.name == name)


def _unused(given: Given, modes: Sequence[ModeName]) -> list[str]:
    return [
        name for name in _MODE_OPTIONS if given.get(name) and not any(_uses(mode, name) for mode in modes)
    ]


def _uses(name: ModeName, option: str) -> bool:
    mode = mode_named(name)
    if option == "critics":  # With no --panel, the Critics are among the members.
        return "critic" in mode.roles or "member" in mode.roles
    return ("member" if option == "panel" else option) in (*mode.roles, *mode.options)


def run_options(given: Given, mode: ModeName) -> RunOptions:
    return RunOptions(
        mode=mode,
        cast=cast_flags(given),
        personas=given["personas"],
        rounds=given["rounds"],
        budget=given["budget"],
        use_profile=not given.get("no_profile"),
        keep_history=not given.get("no_history"),
        voting=Voting(**{name: given[name] for name in Voting.model_fields if given[name]}),
        pipeline=given["pipeline"],
        exclude=given.get("exclude", ()),
    )
