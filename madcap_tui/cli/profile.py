"""`madcap profile`."""

from datetime import date
from pathlib import Path

import click

from madcap_tui.cli.terminal import err, json_option, open_service, out, out_json, out_tables
from madcap_tui.core.errors import UsageError
from madcap_tui.report.tables import Table

note_argument = click.argument("note_id", metavar="ID")
model_option = click.option(
    "--model", "--answerer", "model", metavar="SEAT", help="The answering model, as provider/model."
)
count_option = click.option("--count", type=int, metavar="N", help="Sightings. A note surfaces at 2.")


@click.group(invoke_without_command=True)
@click.pass_context
def profile(ctx: click.Context) -> None:
    """Curate the notes on each answering model's weaknesses."""
    if ctx.invoked_subcommand is None:
        ctx.invoke(list_notes)


@profile.command("list")
@model_option
@json_option
def list_notes(model: str | None, as_json: bool) -> None:
    """List the notes."""
    from madcap_tui.profile.rules import status

    notes = [(note, status(note, date.today())) for note in open_service().curator.notes(model)]
    if as_json:
        hidden = {"mark", "quiet_debates"}
        out_json([note.model_dump(exclude=hidden) | {"status": stands} for note, stands in notes])
    elif not notes:
        err("No notes yet. The Judge writes them after debates, or add one: madcap profile add TEXT")
    else:
        rows = [(note.id, note.model, str(note.count), stands, note.text) for note, stands in notes]
        out_tables([Table("", ("id", "model", "count", "status", "note"), rows)])


@profile.command()
@click.argument("text")
@model_option
@count_option
def add(text: str, model: str | None, count: int | None) -> None:
    """Add a note of your own, which surfaces at once. Prints its id."""
    service = open_service()
    if not (model := model or service.usual_answerer()):
        raise UsageError("Say which answering model the note is about, with --model provider/model.")
    out(service.curator.add(model, text, count).id)


@profile.command()
@note_argument
@click.argument("text", required=False)
@count_option
def edit(note_id: str, text: str | None, count: int | None) -> None:
    """Reword a note, or set its count."""
    if text is None and count is None:
        raise UsageError("Give the new text, or --count N.")
    open_service().curator.edit(note_id, text, count)


@profile.command()
@note_argument
@click.option("--off", is_flag=True, help="Unpin it.")
def pin(note_id: str, off: bool) -> None:
    """Always send a note to the Critic. This also promotes an audit's lesson."""
    open_service().curator.mark(note_id, "pinned", on=not off)


@profile.command()
@note_argument
@click.option("--off", is_flag=True, help="Unmute it.")
def mute(note_id: str, off: bool) -> None:
    """Never send a note. It still absorbs repeats."""
    open_service().curator.mark(note_id, "muted", on=not off)


@profile.command()
@note_argument
@click.argument("into_id", metavar="INTO_ID")
def merge(note_id: str, into_id: str) -> None:
    """Merge one note into another, adding their counts."""
    open_service().curator.merge(note_id, into_id)


@profile.command()
@note_argument
def rm(note_id: str) -> None:
    """Delete a note."""
    open_service().curator.remove(note_id)


@profile.command()
@click.argument("model")
@click.argument("successor")
def copy(model: str, successor: str) -> None:
    """Copy one model's notes to its successor."""
    open_service().curator.copy(model, successor)


@profile.command()
def undo() -> None:
    """Take back your last change, made here or in the app."""
    err(f"Undid: {open_service().curator.undo()}.")


@profile.command()
@click.argument("file", required=False, type=click.Path(dir_okay=False, path_type=Path))
@model_option
def export(file: Path | None, model: str | None) -> None:
    """Write the notes as TOML, to FILE or stdout."""
    if file:
        open_service().curator.export_to(file, model)
    else:
        out(open_service().curator.exported(model), end="")


@profile.command("import")
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
@model_option
def import_notes(file: Path, model: str | None) -> None:
    """Take in exported notes, for --model if you give one."""
    err(open_service().curator.import_from(file, model))
