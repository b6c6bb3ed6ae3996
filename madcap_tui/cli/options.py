"""The options that several commands share."""

from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar

import click

from madcap_tui.cli import option_values
from madcap_tui.cli.help import Option
from madcap_tui.core.choices import MODES, RULE_NAMES
from madcap_tui.core.limits import MAX_ROUNDS

F = TypeVar("F", bound=Callable[..., Any])

RULE = click.Choice(RULE_NAMES, case_sensitive=False)

_seat = partial(click.option, cls=Option, heading="Seats, each named as provider/model")
_mode = partial(click.option, cls=Option, heading="Modes")


def _together(*options: Callable[[Any], Any]) -> Callable[[F], F]:
    def decorate(command: F) -> F:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


cast_options = _together(
    _seat("--answerer", metavar="SEAT", help="Answers."),
    _seat("--critic", "critics", metavar="SEAT", multiple=True, help="Attacks the answer. Repeatable."),
    _seat("--judge", metavar="SEAT", help="Rephrases, restates and rules."),
    _seat("--restater", metavar="SEAT", help="Restates in the Judge's place, for less."),
    _seat("--reader", metavar="SEAT", help="Checks that rewrites keep their meaning."),
    _seat(
        "--panel",
        metavar="SEAT,SEAT,...",
        callback=option_values.comma_list,
        help="The members of a vote, round table or audit.",
    ),
    _seat("--verifier", metavar="SEAT", help="Checks a panel's answer, from another family."),
    _seat("--embedder", metavar="SEAT", help="An embedding model that compares ballots."),
    _seat("--local", metavar="tiny|standard|FILE", help="Seat built-in models, or a GGUF file."),
    _seat("--allow-echo", is_flag=True, help="Let related models meet. Never labelled high."),
)
budget_option = click.option(
    "--budget", callback=option_values.dollars, metavar="USD", help="Spend no more than this. [default: 3]"
)
min_confidence_option = click.option(
    "--min-confidence",
    type=click.Choice(["medium", "high"], case_sensitive=False),
    help="Exit with status 3 when the label is lower.",
)
threshold_option = partial(
    click.option,
    "--threshold",
    metavar="SHARE",
    callback=option_values.share,
    help="The weight that a winner needs. [default: 2/3]",
)
mode_options = _together(
    _mode(
        "--persona",
        "personas",
        metavar="NAME",
        multiple=True,
        help="Direct a Critic or auditor: security, cost, operations or your own. Repeatable.",
    ),
    _mode(
        "--rounds",
        type=click.IntRange(1, MAX_ROUNDS),
        metavar="N",
        help="The most critiques or retries. [default: 3]",
    ),
    _mode(
        "--rule",
        type=RULE,
        metavar="RULE",
        help=f"How votes are counted: {', '.join(RULE_NAMES)}. [default: calibrated]",
    ),
    threshold_option(cls=Option, heading="Modes"),
    _mode("--thrifty", is_flag=True, help="Ask voters in turn, and stop once it is settled."),
    _mode("--pipeline", metavar="NAME_OR_PATH", help="code-review, research, or your own."),
)
run_options = _together(
    click.argument("question", nargs=-1, metavar="QUESTION", callback=option_values.one_question),
    click.option(
        "-f",
        "--file",
        "files",
        type=click.Path(readable=False),
        multiple=True,
        help="Attach a file or folder; - is stdin. Repeatable.",
    ),
    click.option("--exclude", metavar="GLOB", multiple=True, help="Leave these out of folders. Repeatable."),
    cast_options,
    _mode("--mode", type=option_values.MODE, metavar="MODE", help=f"{', '.join(MODES)}. [default: debate]"),
    mode_options,
    click.option("--continue", "follow_up", is_flag=True, help="Ask a follow-up to the last verdict."),
    budget_option,
    click.option("--no-profile", is_flag=True, help="Neither use nor add to the profile."),
    click.option("--no-history", is_flag=True, help="Store nothing of this run."),
    min_confidence_option,
)
