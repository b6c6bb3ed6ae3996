"""The `madcap` command. Commands import what they need when they run, so that `--help` is instant."""

import gc
import io
import os
import sys
from difflib import get_close_matches
from itertools import pairwise
from typing import NoReturn

import click

from madcap_tui.cli import doctor, history, measuring, profile, runs
from madcap_tui.cli.terminal import INTERRUPTED, complain, print_json
from madcap_tui.errors import MadcapError


class _AppByDefault(click.Group):
    """Whatever is not a command goes to the full-screen app."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        first = args[0] if args else ""
        if (
            first in self.commands
            or first in ("-h", "--help", "--version")
            or (ctx.resilient_parsing and not first)
        ):
            return super().parse_args(ctx, args)
        if meant := get_close_matches(first, self.commands, n=1, cutoff=0.75):
            ctx.fail(f"There is no command `{first}`. Did you mean `{meant[0]}`?")
        return super().parse_args(ctx, ["app", *args])


@click.group(
    cls=_AppByDefault,
    options_metavar="[QUESTION] [RUN OPTIONS] |",
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    epilog="`madcap ask --help` lists the run options. With no model set up, try `madcap --local tiny`.",
)
@click.version_option(package_name="madcap-tui")
def madcap() -> None:
    """Language models debate your question in plain sight, and the verdict says how far to trust it.

    With no command, the full-screen app opens.
    """


@madcap.command()
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
def completion(shell: str) -> None:
    """Print the script that completes commands in a shell."""
    from click.shell_completion import shell_complete

    shell_complete(madcap, {}, "madcap", "_MADCAP_COMPLETE", f"{shell}_source")


for command in (
    runs.app,
    runs.ask,
    runs.resume,
    runs.decide,
    runs.demo,
    doctor.doctor,
    history.history,
    profile.profile,
    measuring.health,
    measuring.evaluate,
    measuring.lab,
):
    madcap.add_command(command)


def main(args: list[str] | None = None) -> NoReturn:
    # Imports make a great many objects that live for ever, and the default walks them again and again.
    gc.set_threshold(100_000, 20, 100)
    # A plugin would be shown every value that is validated, and the search for one is slow.
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "1")
    args = sys.argv[1:] if args is None else args
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    try:
        sys.exit(madcap.main(args, prog_name="madcap", standalone_mode=False) or 0)
    except click.Abort:
        sys.exit(INTERRUPTED)
    except click.ClickException as error:
        error.show()
        _fail(args, error.format_message(), error.exit_code)
    except MadcapError as error:
        complain(str(error))
        _fail(args, str(error), error.exit_status)


def _fail(args: list[str], message: str, status: int) -> NoReturn:
    if "--json" in args and args[0] in ("ask", "resume"):
        from madcap_tui.export.as_json import failure_as_json

        print_json(failure_as_json(message) | {"mode": dict(pairwise(args)).get("--mode", "debate")})
    sys.exit(status)
