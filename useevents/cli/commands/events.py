"""Finding and mending a study's events."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import click

from useevents.cli.group import cli, json_option, study_argument
from useevents.errors import UserError
from useevents.progress import note, working

event_argument = click.argument("event_id", metavar="EVENT")


@cli.command()
@study_argument
@event_argument
@click.argument("changes", metavar="[FIELD=VALUE]...", nargs=-1)
@click.option("--undo", is_flag=True, help="Take back the event's latest edit.")
def edit(folder: Path, event_id: str, changes: tuple[str, ...], undo: bool) -> None:
    """Mend an event. Its submissions, and everyone's pay, stay as they are.

    EVENT is the id that the export shows, and 'events show' lists the fields. For example:

    edit STUDY EVENT narration="You ..." final.secondary.gained="wet, cold"
    """
    from useevents.collection.study.folder import Study
    from useevents.collection.workflow.edits import editable, find_item, save_edit, undo_edit
    from useevents.converters.editing import edit_column, with_cells

    if bool(changes) == undo:
        raise UserError('Give changes such as narration="You ...", or --undo alone.')
    if malformed := [change for change in changes if "=" not in change]:
        raise UserError(f"'{malformed[0]}' is not FIELD=VALUE. Put a value with spaces in quotation marks.")
    cells = {edit_column(field): text for field, _, text in (change.partition("=") for change in changes)}
    if len(cells) < len(changes):
        raise UserError("A field is given twice. Give each once.")
    with Study(folder) as study, study.transaction():
        item = find_item(study, event_id)
        if undo:
            changed = undo_edit(study, item.id)
        else:
            target = editable(study, item.id)
            changed = save_edit(study, target, with_cells(target.event, cells))
    _print_changes(changed)
    note("The next export has this." if changed else "The event already says that.")


def _print_changes(changed: Mapping[str, tuple[str, str]]) -> None:
    for column, (before, after) in changed.items():
        click.echo(f"{column}\n  - {before}\n  + {after}")


@cli.group()
def events() -> None:
    """Find events, and clear false alarms about personal details."""


@events.command("list")
@study_argument
@click.argument("text", default="")
@click.option("--object", "thing", default="", metavar="NAME", help="With this object, before or after.")
@click.option("--worker", default="", metavar="NAME", help="Narrated or grounded by this name or pseudonym.")
@click.option("--flag", metavar="NAME", help="With this flag, such as personal_details.")
@click.option("--limit", type=click.IntRange(1), default=100, show_default=True, help="The most to show.")
@json_option
def list_events(folder: Path, limit: int, as_json: bool, **search: Any) -> None:
    """List the events that have TEXT in any field or in their id, the newest first."""
    from useevents.cli.tables import print_table
    from useevents.collection.reports.event_search import find_events
    from useevents.collection.store.items import item_by_id
    from useevents.collection.store.submissions import narration_of
    from useevents.collection.study.folder import Study

    with Study(folder) as study, working("Searching"):
        found = find_events(study, **search)
        shown = [(item_by_id(study, one), narration_of(study, one)) for one in found[:limit]]
    rows = [{"id": i.event_id, "kind": i.kind, "state": i.state, "phrase": n.phrase} for i, n in shown]
    if as_json:
        click.echo(json.dumps(rows))
    elif rows:
        print_table(list(rows[0]), (list(row.values()) for row in rows))
    note(f"Found {len(found):,}." + f" --limit shows more than {limit:,}." * (len(found) > limit))


@events.command()
@study_argument
@event_argument
@json_option
def show(folder: Path, event_id: str, as_json: bool) -> None:
    """Show an event's fields, under the names that 'edit' takes, and its edits."""
    from useevents.cli.tables import print_table
    from useevents.collection.store.edits import edits_of
    from useevents.collection.study.folder import Study
    from useevents.collection.workflow.edits import editable, find_item
    from useevents.collection.workflow.personal_details import describe_details, open_details
    from useevents.converters.flat_events import NARRATION_COLUMNS, flat_event

    with Study(folder) as study:
        target = editable(study, find_item(study, event_id).id)
        edits, details = edits_of(study, target.item.id), open_details(study, target.item.id, target.event)
    cells = flat_event(target.event)
    cells = cells if target.is_grounded else {column: cells[column] for column in NARRATION_COLUMNS}
    if as_json:
        click.echo(json.dumps(cells | {"edits": [edit.changes for edit in edits]}))
    else:
        print_table(["field", "value"], cells.items())
        for number, edit in enumerate(edits, 1):
            click.echo(f"\nEdit {number}")
            _print_changes(edit.changes)
    if details:
        note(f"Held back from exports: {describe_details(details)}.")


@events.command("false-alarm")
@study_argument
@event_argument
@click.option("--undo", is_flag=True, help="Hold the event back again.")
def false_alarm(folder: Path, event_id: str, undo: bool) -> None:
    """Let an event be exported although it seems to hold personal details."""
    from useevents.collection.store.false_alarms import forget_false_alarms
    from useevents.collection.study.folder import Study
    from useevents.collection.workflow.edits import editable, find_item
    from useevents.collection.workflow.personal_details import describe_details, mark_false_alarm

    with Study(folder) as study:
        target = editable(study, find_item(study, event_id).id)
        if undo:
            forget_false_alarms(study, target.item.id)
            note(f"Nothing in {event_id} is marked as a false alarm now.")
        else:
            note(f"Cleared: {describe_details(mark_false_alarm(study, target.item.id, target.event))}.")
