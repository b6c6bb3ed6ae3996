"""The options that several commands share."""

import math
from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING, Any, TypeVar

import click

from madcap_tui.choices import MODES, RULE_NAMES, Mode
from madcap_tui.limits import MAX_ROUNDS

if TYPE_CHECKING:
    from madcap_tui.casting import CastFlags
    from madcap_tui.service import RunOptions

F = TypeVar("F", bound=Callable[..., Any])


def _together(*options: Callable[[Any], Any]) -> Callable[[F], F]:
    def decorate(command: F) -> F:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


def comma_list(_ctx: click.Context, _option: click.Parameter, value: str | None) -> tuple[str, ...]:
    return tuple(filter(None, map(str.strip, (value or "").split(","))))


def mode_list(ctx: click.Context, option: click.Parameter, value: str) -> tuple[str, ...]:
    modes = dict.fromkeys(comma_list(ctx, option, value) or [""])
    return tuple(click.Choice(MODES).convert(mode, option, ctx) for mode in modes)


def _share(_ctx: click.Context, _option: click.Parameter, value: str | None) -> float | None:
    """0.66 and 0.67 are how people write two thirds, and two of three must pass either."""
    if value is None:
        return None
    with suppress(ValueError, ZeroDivisionError):
        top, _, bottom = value.replace("%", "/100").partition("/")
        if 0 < (share := float(top) / float(bottom or 1)) <= 1:
            return 2 / 3 if 0.66 <= share <= 0.67 else share
    raise click.BadParameter("give a share above 0 and up to 1, such as 0.75, 3/4 or 75%")


def _dollars(_ctx: click.Context, _option: click.Parameter, value: float | None) -> float | None:
    if value is not None and not 0 < value < math.inf:
        raise click.BadParameter("give a sum above 0, such as 2.50")
    return value


cast_options = _together(
    click.option("--answerer", metavar="SEAT", help="The model that answers, as provider/model."),
    click.option(
        "--critic", "critics", metavar="SEAT", multiple=True, help="A model that attacks. Repeat for several."
    ),
    click.option("--judge", metavar="SEAT", help="The model that rephrases, restates and rules."),
    click.option("--restater", metavar="SEAT", help="A cheaper model that restates in the Judge's place."),
    click.option(
        "--panel",
        metavar="SEAT,SEAT,...",
        callback=comma_list,
        help="The members of a vote, round table or audit.",
    ),
    click.option("--verifier", metavar="SEAT", help="A model outside the panel that checks a vote's winner."),
    click.option(
        "--embedder", metavar="SEAT", help="An embedding model that compares answers in the Judge's place."
    ),
    click.option(
        "--local", metavar="tiny|standard|FILE", help="Use the built-in engine: a tier, or a GGUF file."
    ),
    click.option(
        "--allow-echo", is_flag=True, help="Run related models against each other; never labelled high."
    ),
)
budget_option = click.option(
    "--budget", type=float, callback=_dollars, metavar="USD", help="Stop at this cost. [default: 1]"
)
min_confidence_option = click.option(
    "--min-confidence",
    type=click.Choice(["medium", "high"]),
    help="Exit with status 3 when the label is lower.",
)
threshold_option = click.option(
    "--threshold", metavar="SHARE", callback=_share, help="The weight that a winner needs. [default: 2/3]"
)
mode_options = _together(
    click.option(
        "--persona",
        "personas",
        metavar="NAME",
        multiple=True,
        help="Direct a Critic or auditor: security, cost, operations or your own.",
    ),
    click.option(
        "--rounds",
        type=click.IntRange(1, MAX_ROUNDS),
        metavar="N",
        help="The most critiques or retries. [default: 3]",
    ),
    click.option(
        "--rule", type=click.Choice(RULE_NAMES), help="How votes are counted. [default: calibrated]"
    ),
    threshold_option,
    click.option("--thrifty", is_flag=True, help="Ask members in turn, and stop once the vote is settled."),
    click.option("--pipeline", metavar="NAME_OR_PATH", help="code-review, research, or your own."),
)
run_options = _together(
    click.option(
        "-f",
        "--file",
        "files",
        type=click.Path(readable=False),
        multiple=True,
        help="Attach a file or folder; - is stdin. Repeatable.",
    ),
    click.option("--mode", type=click.Choice(MODES), help="[default: debate]"),
    cast_options,
    mode_options,
    click.option("--continue", "follow_up", is_flag=True, help="Ask a follow-up to the last verdict."),
    budget_option,
    click.option("--no-profile", is_flag=True, help="Neither use nor add to the profile."),
    click.option("--no-history", is_flag=True, help="Store nothing of this run."),
)


def cast_flags(given: dict[str, Any]) -> "CastFlags":
    from madcap_tui.casting import CastFlags

    return CastFlags(**{name: given[name] for name in CastFlags.__dataclass_fields__})


def as_run_options(given: dict[str, Any], usual: Mode = "debate") -> "RunOptions":
    """With no --mode, the options that belong to one mode imply it."""
    from madcap_tui.panels import Voting
    from madcap_tui.service import RunOptions

    voting = {name: given[name] for name in ("rule", "threshold", "thrifty") if given[name]}
    implied: Mode = (
        "pipeline"
        if given["pipeline"]
        else "vote"
        if voting or given["panel"] or given["verifier"]
        else usual
    )
    return RunOptions(
        mode=given.get("mode") or implied,
        cast=cast_flags(given),
        personas=given["personas"],
        rounds=given["rounds"],
        budget=given["budget"],
        use_profile=not given.get("no_profile"),
        keep_history=not given.get("no_history"),
        voting=Voting(**voting),
        pipeline=given["pipeline"],
    )
