"""The `madcap` command. Commands import what they need when they run, so that `--help` is instant."""

import gc
import io
import os
import signal
import sys
from difflib import get_close_matches
from itertools import pairwise
from typing import Any, NoReturn

import click

from madcap_tui.cli import code_review, doctor, history, measuring, profile, runs, serving
from madcap_tui.cli.terminal import INTERRUPTED, OutputError, err_failure, handling, out_json
from madcap_tui.core.errors import MadcapError, UsageError

_COMPLETING = "_MADCAP_COMPLETE"
_CONTEXT: dict[str, Any] = {"help_option_names": ["-h", "--help"], "max_content_width": 100}
_EXAMPLES = """\b
Examples:
  madcap demo
  madcap --local tiny "What is the time complexity of binary search?"
  madcap "Should a team of three run Kafka?" -f plan.md
  madcap code-review --base main

`madcap ask --help` lists the run options, which the app takes too.
"""


@click.group(options_metavar="[QUESTION] [RUN OPTIONS] |", epilog=_EXAMPLES)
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

    shell_complete(madcap, {}, "madcap", _COMPLETING, f"{shell}_source")


_RUNNING = (runs.ask, code_review.code_review, runs.resume, runs.decide, runs.demo)
_MEASURING = (measuring.health, measuring.evaluate, measuring.lab)
for command in (*_RUNNING, *_MEASURING, doctor.doctor, history.history, profile.profile, serving.mcp):
    madcap.add_command(command)


def main(args: list[str] | None = None) -> NoReturn:
    # Imports make a great many objects that live for ever, and the default walks them again and again.
    gc.set_threshold(100_000, 20, 100)
    # A plugin would be shown every value that is validated, and the search for one is slow.
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "1")
    # httpx would load its own command line, and Rich with it. It does without one that cannot be imported.
    sys.modules.setdefault("httpx._main", None)  # type: ignore[arg-type]
    args = sys.argv[1:] if args is None else args
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    try:
        sys.exit(_status_of(args))
    except OutputError as error:
        err_failure(str(error))
        # Python would try the buffered output again as it exits, and print a complaint of its own.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(error.exit_status)


def _status_of(args: list[str]) -> int:
    try:
        with handling(signal.SIGTERM, signal.default_int_handler):
            return _dispatch(args) or 0
    except click.Abort:
        return INTERRUPTED
    except click.ClickException as error:
        error.show()
        _print_failure(args, error.format_message())
        return error.exit_code
    except OutputError:
        raise
    except MadcapError as error:
        err_failure(str(error))
        _print_failure(args, str(error))
        return error.exit_status


def _dispatch(args: list[str]) -> int | None:
    """Run the command. Anything else opens the app, bar a lone word that was meant as a command."""
    first = args[0] if args else ""
    command: click.Command = runs.app
    if _COMPLETING in os.environ:
        # The words typed so far come in a variable.
        first = "".join(os.environ.get("COMP_WORDS", "").split()[1:2])
        command = madcap if any(name.startswith(first) for name in madcap.commands) else runs.app
    elif first == "help":
        command, args = madcap, [*args[1:], "--help"]
    elif first in (*madcap.commands, "-h", "--help", "--version"):
        command = madcap
    elif runs.LIKE_A_COMMAND.fullmatch(first):
        meant = get_close_matches(first.lower(), madcap.commands, n=1, cutoff=0.7)
        hint = f"Did you mean `{meant[0]}`?" if meant else 'Try madcap --help, or madcap "A question?"'
        raise UsageError(f"There is no command `{first}`. {hint}")
    status: int | None = command.main(args, "madcap", _COMPLETING, standalone_mode=False, **_CONTEXT)
    return status


def _print_failure(args: list[str], message: str) -> None:
    if "--json" in args and args[0] in ("ask", "code-review", "resume"):
        from madcap_tui.report.json_schema import RunReport

        words = [word for arg in args for word in arg.split("=", 1)]
        mode = dict(pairwise(words)).get("--mode", "debate")
        report = RunReport(error=message)
        if args[0] == "code-review":
            lists: dict[str, Any] = dict.fromkeys(("steps", "refuted", "dismissed", "not_reviewed"), ())
            report, mode = (
                RunReport(error=message, findings=None, change=None, blocks=True, **lists),
                "pipeline",
            )
        out_json(report.model_dump() | {"mode": mode})
