"""The options that several commands share: their help, and how their values are read."""

from collections import defaultdict
from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar

import click

from madcap_tui.core.choices import EFFORTS, MODES, RULE_NAMES, ModeName
from madcap_tui.core.limits import MAX_ROUNDS
from madcap_tui.core.text import as_budget, as_share

F = TypeVar("F", bound=Callable[..., Any])

MODE = click.Choice(MODES, case_sensitive=False)
RULE = click.Choice(RULE_NAMES, case_sensitive=False)


class Option(click.Option):
    def __init__(self, *args: Any, heading: str, **settings: Any) -> None:
        super().__init__(*args, **settings)
        self.heading = heading


class Command(click.Command):
    """Lists its options under their headings."""

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        rows: dict[str, list[tuple[str, str]]] = defaultdict(list)
        for parameter in self.get_params(ctx):
            if isinstance(parameter, click.Option) and (row := parameter.get_help_record(ctx)):
                rows[parameter.heading if isinstance(parameter, Option) else "Options"].append(row)
        for heading, listed in rows.items():
            with formatter.section(heading):
                formatter.write_dl(listed)


def comma_list(_ctx: click.Context, _option: click.Parameter, value: str | None) -> tuple[str, ...]:
    return tuple(filter(None, map(str.strip, (value or "").split(","))))


def mode_list(ctx: click.Context, option: click.Parameter, value: str) -> tuple[ModeName, ...]:
    names = comma_list(ctx, option, value) or [""]
    return tuple(dict.fromkeys(MODE.convert(name, option, ctx) for name in names))


def share(_ctx: click.Context, _option: click.Parameter, value: str | None) -> float | None:
    if value is not None and not as_share(value):
        raise click.BadParameter("give a share above 0 and up to 1, such as 0.75, 3/4 or 75%")
    return as_share(value or "")


def dollars(_ctx: click.Context, _option: click.Parameter, value: str | None) -> float | None:
    if value is not None and not as_budget(value):
        raise click.BadParameter("give a sum of US dollars above 0, such as 2.50")
    return as_budget(value or "")


def one_question(_ctx: click.Context, _argument: click.Parameter, words: tuple[str, ...]) -> str | None:
    if len(words) > 1:
        raise click.UsageError(
            "Put the question in quotes, as one argument. Each file or folder needs a -f of its own."
        )
    return words[0] if words else None


_seat = partial(click.option, cls=Option, heading="Seats, each named as provider/model")
_mode = partial(click.option, cls=Option, heading="Modes")


def _combined(*options: Callable[[Any], Any]) -> Callable[[F], F]:
    def decorate(command: F) -> F:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


cast_options = _combined(
    _seat("--answerer", metavar="SEAT", help="Answers."),
    _seat("--critic", "critics", metavar="SEAT", multiple=True, help="Attacks the answer. Repeatable."),
    _seat("--judge", metavar="SEAT", help="Rephrases, restates and rules."),
    _seat("--restater", metavar="SEAT", help="Restates in the Judge's place, for less."),
    _seat("--reader", metavar="SEAT", help="Checks that rewrites keep their meaning."),
    _seat(
        "--panel",
        metavar="SEAT,SEAT,...",
        callback=comma_list,
        help="The members of a vote, round table or audit.",
    ),
    _seat("--verifier", metavar="SEAT", help="Checks a panel's answer, from another family."),
    _seat("--embedder", metavar="SEAT", help="An embedding model that compares ballots."),
    _seat(
        "--local",
        metavar="tiny|standard|MODEL",
        help="Run on built-in models, or on one OWNER/REPO, folder or GGUF file.",
    ),
    _seat("--allow-echo", is_flag=True, help="Allow models of one family. The label is then at most medium."),
)
budget_option = click.option(
    "--budget", callback=dollars, metavar="USD", help="Spend no more than this. [default: 3]"
)
repo_option = click.option(
    "--repo", "repos", metavar="PATH", multiple=True, help="Let seats list, search and read it. Repeatable."
)
tool_option = click.option(
    "--tool",
    "tools",
    metavar="NAME",
    multiple=True,
    help="Let seats call the MCP server under [tools.NAME]. Repeatable.",
)
no_tools_option = click.option("--no-tools", is_flag=True, help="Let no seat run or read anything.")
no_profile_option = click.option("--no-profile", is_flag=True, help="Neither use nor add to the profile.")
no_history_option = click.option("--no-history", is_flag=True, help="Store nothing of this run.")
effort_option = click.option(
    "--effort",
    type=click.Choice(EFFORTS, case_sensitive=False),
    metavar="LEVEL",
    help=f"How hard the models think: {', '.join(EFFORTS)}.",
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
    callback=share,
    help="The weight that a winner needs. [default: 2/3]",
)
mode_options = _combined(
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
run_options = _combined(
    click.argument("question", nargs=-1, metavar="QUESTION", callback=one_question),
    click.option(
        "-f",
        "--file",
        "files",
        type=click.Path(readable=False),
        multiple=True,
        help="Attach a file or folder; - is stdin. Repeatable.",
    ),
    click.option(
        "--answer",
        type=click.Path(readable=False),
        metavar="FILE",
        help="Attack this answer in place of a first one; - is stdin.",
    ),
    click.option(
        "--exclude", metavar="GLOB", multiple=True, help="Keep these files from the models. Repeatable."
    ),
    repo_option,
    tool_option,
    no_tools_option,
    cast_options,
    _mode("--mode", type=MODE, metavar="MODE", help=f"{', '.join(MODES)}. [default: debate]"),
    mode_options,
    click.option("--continue", "follow_up", is_flag=True, help="Ask a follow-up to the last verdict."),
    budget_option,
    effort_option,
    no_profile_option,
    no_history_option,
    min_confidence_option,
)
