"""What the options of a command line ask for, taken together."""

from collections.abc import Mapping, Sequence
from typing import Any, NoReturn

import click

from madcap_tui.cli.terminal import tell
from madcap_tui.core.choices import MODES, Mode
from madcap_tui.core.domain import BASELINES, PANEL_MODES
from madcap_tui.core.errors import UsageError
from madcap_tui.core.panels import Voting
from madcap_tui.service.casting import CastFlags
from madcap_tui.service.service import RunOptions

Given = Mapping[str, Any]

_USED_IN: dict[str, tuple[Mode, ...]] = {
    "panel": PANEL_MODES,
    "verifier": ("vote", "roundtable"),
    "rule": ("vote", "roundtable"),
    "threshold": ("vote",),
    "thrifty": ("vote",),
    "personas": ("debate", "audit", "review"),
    "pipeline": ("pipeline",),
    "critics": tuple(mode for mode in MODES if mode not in BASELINES),
    "restater": ("debate",),
    "embedder": ("vote", "roundtable"),
    "rounds": ("debate", "roundtable", "audit", "review", "self-refine"),
}
_IMPLY_NO_MODE = ("critics", "restater", "embedder", "rounds")
# To go on without one of these would let the user believe in a check that never ran.
_CHECKS = ("verifier", "rule", "threshold", "personas")


def cast_flags(given: Given) -> CastFlags:
    return CastFlags(**{name: given[name] for name in CastFlags.__dataclass_fields__})


def chosen_mode(given: Given, usual: Mode = "debate") -> Mode:
    """With no --mode, the options imply one if the usual mode has no use for them."""
    hints = {name: value for name, value in given.items() if name not in _IMPLY_NO_MODE}
    usable = (mode for mode in (usual, "debate", "vote", "pipeline") if not _unused(hints, [mode]))
    mode: Mode = given["mode"] or next(usable, None) or _cannot_tell(hints)
    report_unused(given, [mode])
    return mode


def report_unused(given: Given, modes: Sequence[Mode]) -> None:
    for name in _unused(given, modes):
        fact = f"{_flag(name)} does nothing in --mode {','.join(modes)}."
        if name in _CHECKS:
            raise UsageError(f"{fact} Leave it out, or use --mode {' or '.join(_USED_IN[name])}.")
        tell(fact, fg="yellow")


def _cannot_tell(given: Given) -> NoReturn:
    raise UsageError(f"{' and '.join(map(_flag, _unused(given, [])))} imply no single mode. Add --mode.")


def _flag(name: str) -> str:
    return next(each.opts[-1] for each in click.get_current_context().command.params if each.name == name)


def _unused(given: Given, modes: Sequence[Mode]) -> list[str]:
    return [name for name, users in _USED_IN.items() if given.get(name) and not set(modes) & set(users)]


def run_options(given: Given, mode: Mode) -> RunOptions:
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
