"""Reading the values of options as people write them."""

import click

from madcap_tui.core.choices import MODES, ModeName
from madcap_tui.core.text import as_budget, as_share

MODE = click.Choice(MODES, case_sensitive=False)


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
