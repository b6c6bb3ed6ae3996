"""Reading the values of options as people write them."""

from contextlib import suppress

import click

from madcap_tui.core.choices import MODES, ModeName
from madcap_tui.core.text import as_budget

MODE = click.Choice(MODES, case_sensitive=False)


def comma_list(_ctx: click.Context, _option: click.Parameter, value: str | None) -> tuple[str, ...]:
    return tuple(filter(None, map(str.strip, (value or "").split(","))))


def mode_list(ctx: click.Context, option: click.Parameter, value: str) -> tuple[ModeName, ...]:
    names = comma_list(ctx, option, value) or [""]
    return tuple(dict.fromkeys(MODE.convert(name, option, ctx) for name in names))


def share(_ctx: click.Context, _option: click.Parameter, value: str | None) -> float | None:
    """0.66 and 0.67 are how people write two thirds, and two of three must pass either."""
    if value is None:
        return None
    with suppress(ValueError, ZeroDivisionError):
        top, _, bottom = value.replace("%", "/100").partition("/")
        if 0 < (part := float(top) / float(bottom or 1)) <= 1:
            return 2 / 3 if 0.66 <= part <= 0.67 else part
    raise click.BadParameter("give a share above 0 and up to 1, such as 0.75, 3/4 or 75%")


def dollars(_ctx: click.Context, _option: click.Parameter, value: str | None) -> float | None:
    if value is None:
        return None
    if amount := as_budget(value):
        return amount
    raise click.BadParameter("give a sum of US dollars above 0, such as 2.50")


def one_question(_ctx: click.Context, _argument: click.Parameter, words: tuple[str, ...]) -> str | None:
    if len(words) > 1:
        raise click.UsageError(
            "Put the question in quotes, as one argument. Each file or folder needs a -f of its own."
        )
    return words[0] if words else None
