"""`madcap history`."""

from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Literal

import click

from madcap_tui.cli.terminal import err, json_option, open_service, out, out_json, out_tables
from madcap_tui.core.text import counted, one_line
from madcap_tui.report.tables import Table

run_argument = click.argument("run_id", metavar="ID")
_limit_option = partial(click.option, type=click.IntRange(1), help="Show only the newest N.", metavar="N")


@click.group(invoke_without_command=True)
@click.pass_context
def history(ctx: click.Context) -> None:
    """List, search, show, export, rate and delete past runs.

    An ID may be the start of an id, or `last`.
    """
    if ctx.invoked_subcommand is None:
        ctx.invoke(list_runs, limit=20)


@history.command("list")
@_limit_option("-n", "--limit")
@json_option
def list_runs(limit: int | None, as_json: bool) -> None:
    """List runs, newest first."""
    _list("", limit, as_json, "No runs yet. Start one with `madcap ask QUESTION`.")


@history.command(context_settings={"ignore_unknown_options": True})
@click.argument("words", nargs=-1, required=True)
# It has no -n, which may be a word to search for.
@_limit_option("--limit")
@json_option
def search(words: tuple[str, ...], limit: int | None, as_json: bool) -> None:
    """List the runs whose question or verdict holds all of WORDS."""
    _list(" ".join(words), limit, as_json, "No run holds all of those words.")


def _list(query: str, limit: int | None, as_json: bool, when_empty: str) -> None:
    runs = open_service().runs.search(query, limit)
    if as_json:
        out_json([asdict(run) | {"started": run.started.isoformat(timespec="seconds")} for run in runs])
    elif not runs:
        err(when_empty)
    else:
        rows = [
            (
                run.id,
                f"{run.started.astimezone():%Y-%m-%d %H:%M}",
                run.kind,
                run.status,
                f"{run.outcome} ({run.confidence})"
                if run.outcome and run.confidence
                else run.confidence or "",
                run.rating or "",
                one_line(run.question[:400])[:100],
            )
            for run in runs
        ]
        out_tables([Table("", ("id", "started", "mode", "status", "result", "rated", "question"), rows)])


@history.command("show")
@run_argument
@json_option
def show_one(run_id: str, as_json: bool) -> None:
    """Print a run."""
    from madcap_tui.cli.printer import print_run
    from madcap_tui.report.as_json import as_json as run_as_json

    service = open_service()
    state = service.runs.load(run_id)
    if as_json:
        out_json(run_as_json(state))
    else:
        print_run(state, service.runs.stream(state.id)[1:], service.runs.track_record(state))


@history.command()
@run_argument
@click.option(
    "--format",
    "form",
    type=click.Choice(["markdown", "md", "html", "json", "sarif"], case_sensitive=False),
    help="[default: by the suffix of --output, or markdown]",
)
@click.option("-o", "--output", type=click.Path(dir_okay=False, path_type=Path), help="Write to this file.")
@click.option("--full", is_flag=True, help="Add the transcript, and your own words.")
@json_option
def export(run_id: str, form: str | None, output: Path | None, full: bool, as_json: bool) -> None:
    """Export a run as Markdown, one HTML page or JSON, or a code review as SARIF.

    Markdown and HTML are a short note: the debated question and the result. JSON holds the whole run,
    with your own words.
    """
    from madcap_tui.report.formats import exported, save

    state = open_service().runs.load(run_id)
    form = "json" if as_json else form
    if output:
        save(state, output, form, full=full)
        err(f"Wrote {output}.")
    else:
        out(exported(state, form, full=full), end="")


@history.command()
@run_argument
@click.argument("rating", type=click.Choice(["right", "wrong", "clear"], case_sensitive=False))
@click.option("--answer", metavar="TEXT", help="With `wrong`: the right answer, from which votes learn most.")
def rate(run_id: str, rating: Literal["right", "wrong", "clear"], answer: str | None) -> None:
    """Say whether a verdict proved right. Labels then show their record."""
    service = open_service()
    run = service.open(run_id)
    service.runs.rate(run, None if rating == "clear" else rating, answer)
    err(service.runs.track_record(run.state) or "Cleared.")


@history.command()
@run_argument
@click.argument("place", metavar="PATH:LINE")
@click.option("--undo", is_flag=True, help="Bring it back.")
def dismiss(run_id: str, place: str, undo: bool) -> None:
    """Dismiss a code review's finding, until its line changes."""
    from madcap_tui.report.code_review import review_of

    service = open_service()
    run = service.open(run_id)
    (service.reviews.restore if undo else service.reviews.dismiss)(run, service.reviews.at(run, place))
    err(review_of(run.state).headline)


@history.command()
@click.argument("run_ids", metavar="ID...", nargs=-1, required=True)
def rm(run_ids: tuple[str, ...]) -> None:
    """Delete runs. Their ratings go too, and what they added to the profile."""
    deleted = open_service().runs.delete(run_ids)
    err(f"Deleted {counted(deleted, 'run')}.")
