"""The options that several commands share."""

import math
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeVar

import click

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
run_options = _together(
    click.option(
        "-f",
        "--file",
        "files",
        type=click.Path(readable=False),
        multiple=True,
        help="Attach a file or folder; - is stdin. Repeatable.",
    ),
    cast_options,
    click.option(
        "--persona",
        "personas",
        metavar="NAME",
        multiple=True,
        help="Direct a Critic: security, cost, operations or your own.",
    ),
    click.option(
        "--rounds", type=click.IntRange(1, MAX_ROUNDS), metavar="N", help="The most critiques. [default: 3]"
    ),
    click.option("--continue", "follow_up", is_flag=True, help="Ask a follow-up to the last verdict."),
    budget_option,
    click.option("--no-profile", is_flag=True, help="Neither use nor add to the Answerer's profile."),
    click.option("--no-history", is_flag=True, help="Store nothing of this run."),
)


def cast_flags(given: dict[str, Any]) -> "CastFlags":
    from madcap_tui.casting import CastFlags

    return CastFlags(**{name: given[name] for name in CastFlags.__dataclass_fields__})


def as_run_options(given: dict[str, Any]) -> "RunOptions":
    from madcap_tui.service import RunOptions

    return RunOptions(
        cast=cast_flags(given),
        personas=given["personas"],
        rounds=given["rounds"],
        budget=given["budget"],
        use_profile=not given["no_profile"],
        keep_history=not given["no_history"],
    )
