"""Writing to the plain terminal and asking at it. Results go to stdout, and all else to stderr."""

import json
import os
import stat
import sys
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, BinaryIO

import click

from madcap_tui.errors import MadcapError
from madcap_tui.text import one_line, printable

if TYPE_CHECKING:
    from madcap_tui.export.tables import Table
    from madcap_tui.service import Service

NEEDS_A_PERSON = 3
INTERRUPTED = 130
_WIDEST_COLUMN = 70

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")


def open_service() -> "Service":
    from madcap_tui.service import Service

    service = Service(os.environ)
    click.get_current_context().call_on_close(service.history.close)
    return service


def styled(text: str, **style: Any) -> str:
    return (
        printable(text) if os.environ.get("NO_COLOR") or not style else click.style(printable(text), **style)
    )


def show(text: str = "", *, end: str = "\n", **style: Any) -> None:
    try:
        click.echo(styled(text, **style) + end, nl=False)
    except BrokenPipeError:
        raise  # A reader such as `head` has had enough, and click leaves quietly.
    except OSError as error:
        raise MadcapError(f"Cannot write the output: {error.strerror}. Send it somewhere else.") from None


def tell(text: str = "", *, end: str = "\n", **style: Any) -> None:
    click.echo(styled(text, **style) + end, err=True, nl=False)


def complain(text: str) -> None:
    tell(f"Error: {text}", fg="red")


def print_json(value: Any) -> None:
    show(json.dumps(value, indent=2, ensure_ascii=False, default=str))


def show_tables(tables: Iterable["Table"]) -> None:
    """Columns are padded by their width on the screen, up to a point: one long cell stretches no others."""
    from rich.cells import cell_len

    for number, table in enumerate(tables):
        show("\n" * bool(number) + table.title, end="\n" * bool(table.title), bold=True)
        rows = [list(map(one_line, row)) for row in (table.head, *table.rows)] if table.rows else []
        widths = [min(_WIDEST_COLUMN, max(map(cell_len, column))) for column in zip(*rows, strict=True)]
        lines = [
            "  ".join(
                cell + " " * (width - cell_len(cell)) for cell, width in zip(row, widths, strict=True)
            ).rstrip()
            for row in rows
        ]
        if lines:
            show(lines[0], dim=True)
        if rest := [*lines[1:], *map(one_line, table.notes)]:
            show("\n".join(rest))


def can_ask() -> bool:
    return all(stream and stream.isatty() for stream in (sys.stdin, sys.stderr))


@contextmanager
def piped_input() -> Iterator[BinaryIO | None]:
    """Standard input, when it is a pipe or a file. One that stays open would look like a hang."""
    if sys.stdin is None or stat.S_ISCHR(os.fstat(sys.stdin.fileno()).st_mode):
        yield None
        return
    hint = threading.Timer(
        2, tell, ["Waiting for the pipe on stdin to end. To attach nothing, add </dev/null."]
    )
    hint.start()
    try:
        yield sys.stdin.buffer
    finally:
        hint.cancel()


def reclaim_keyboard() -> bool:
    """After a pipe has been read, put the terminal back on standard input."""
    if not os.isatty(0):
        try:
            os.dup2(os.open("CONIN$" if os.name == "nt" else os.ctermid(), os.O_RDWR), 0)
        except OSError:
            return False
    return sys.stderr.isatty()
