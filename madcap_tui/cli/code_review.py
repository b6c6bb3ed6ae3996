"""`madcap code-review`."""

import sys
from typing import Any

import click

from madcap_tui.cli import options
from madcap_tui.cli.terminal import can_ask, err_warning, is_dumb, json_option, open_service
from madcap_tui.core.errors import UsageError


def _one_folder(_ctx: click.Context, _option: click.Parameter, folders: tuple[str, ...]) -> str | None:
    if len(folders) > 1:
        raise click.BadParameter("a review takes one repository. Run the command once for each.")
    return folders[0] if folders else None


@click.command("code-review", cls=options.Command)
@click.argument("paths", metavar="[PATH]...", nargs=-1, type=click.Path(readable=False))
@click.option("--staged", is_flag=True, help="Review only what is staged.")
@click.option("--base", metavar="REF", help="Review the commits since the merge base with REF.")
@click.option("--commit", metavar="REV", help="Review that commit, or with --base, those up to it.")
@click.option("--about", metavar="TEXT", help="Tell the reviewers what the change is for.")
@click.option("--checks", is_flag=True, help="Let seats run your [checks], which execute the change.")
@json_option
@click.option(
    "--format",
    "form",
    type=click.Choice(["markdown", "sarif"], case_sensitive=False),
    help="Print a comment for a pull request, or SARIF.",
)
@click.option(
    "--repo",
    "folder",
    type=click.Path(exists=True, file_okay=False),
    metavar="PATH",
    multiple=True,
    callback=_one_folder,
    help="Run as if started in this folder.",
)
@click.option(
    "-f", "--file", "files", type=click.Path(readable=False), multiple=True, help="Attach a file. Repeatable."
)
@click.option("--exclude", metavar="GLOB", multiple=True, help="Leave these files out. Repeatable.")
@click.option("--pipeline", metavar="NAME_OR_PATH", help="Your own, with a challenge step.")
@options.tool_option
@options.no_tools_option
@options.cast_options
@options.budget_option
@options.effort_option
@options.no_profile_option
@options.no_history_option
@options.min_confidence_option
def code_review(**given: Any) -> int:
    """Review a change in git, and test each finding.

    It reviews all that is uncommitted, new files included, or only each PATH. A model of another family
    tries to refute each finding. On a terminal the app opens; in a pipe or a hook the output is plain.

    Exit status: 0 passed, 1 failed, 2 bad usage or no change, 3 a major finding stands or part of the change
    was not reviewed, 130 interrupted.
    """
    from madcap_tui.cli.outcome import report_on_leaving
    from madcap_tui.cli.plain_run import play_and_print

    if given["as_json"] and given["form"]:
        raise UsageError("--json and --format each choose the output. Leave one out.")
    if "-" in given["files"]:
        raise UsageError("`code-review` never reads stdin. Give -f the path of a file.")
    service = open_service()
    run = service.reviews.start(given, err_warning)
    if given["as_json"] or given["form"] or not on_a_terminal():
        return play_and_print(service, run, given)

    from madcap_tui.service.code_review import review_options
    from madcap_tui.ui.launch import open_app
    from madcap_tui.ui.runner import Launch

    last = open_app(service, Launch(review_options(given, warn=lambda _: None), run=run, play=True))
    if last and last.state.id == run.state.id:
        run = last
    # Any label is at least low, so by default the status is the review's alone.
    return report_on_leaving(run, given["min_confidence"] or "low")


def on_a_terminal() -> bool:
    return can_ask() and sys.stdout.isatty() and not is_dumb()
