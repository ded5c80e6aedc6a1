"""Bringing work into a study, and taking its dataset out."""

from pathlib import Path

import click

from useevents.cli.group import AFRESH_HELP, ANY_PATH, EXISTING_FILE, cli, column_option, study_argument
from useevents.errors import UserError


@cli.command("import")
@study_argument
@click.argument("file", type=EXISTING_FILE)
@click.option("--review", is_flag=True, help="Put the work in the review queue instead of approving it.")
@click.option("--update", is_flag=True, help="Edit the study's events that have these ids, and add none.")
@column_option
def import_(folder: Path, file: Path, review: bool, update: bool, mapped: tuple[str, ...]) -> None:
    """Add narrations or events collected elsewhere, or take back an edited export.

    FILE is JSON, CSV, xlsx or Parquet. Narrations go on to be drafted and grounded; events are cleaned.
    """
    from useevents.collection.study.folder import Study
    from useevents.collection.transfer.updating import import_file
    from useevents.collection.workflow.erasure import REJECTS_FOLDER
    from useevents.converters.columns import Columns
    from useevents.progress import note, working

    columns = Columns(mapped)
    with Study(folder) as study, working("Importing"):
        counts, rejects = import_file(study, file, columns, approve=not review, update=update)
    rejects_path = folder / REJECTS_FOLDER / f"{file.name}.rejects.jsonl"
    if rejects:
        rejects.save(rejects_path)
    else:
        rejects_path.unlink(missing_ok=True)
    note(columns.summary())
    if not counts:
        raise rejects.nothing_read(file, rejects_path)
    added = f"Imported {counts['narrations']:,} narrations and {counts['events']:,} events."
    note(f"Updated {counts['updated']:,} events." if update else added)
    if counts["repeats"]:
        note(f"Skipped {counts['repeats']:,} that the study already has.")
    if counts["stale"]:
        note(f"Kept the study's later edits in {counts['stale']:,}; 'edit --undo' takes one back.")
    if counts["dropped"]:
        note(f"Skipped {counts['dropped']:,} whose events were dropped or withdrawn.")
    if rejects:
        note(f"Refused {len(rejects):,}; {rejects_path} has them all, with reasons.")
        for reject in rejects.first:
            note(f"  {reject}")


@cli.command()
@study_argument
@click.option("-o", "--output", type=ANY_PATH, required=True, metavar="DIR", help="Folder to write.")
@click.option(
    "--format",
    "export_format",
    type=click.Choice(["dataset", "light"], case_sensitive=False),
    default="dataset",
    show_default=True,
    help="Splits as JSONL and Parquet with a card, or worlds that LIGHT loads.",
)
@click.option("--afresh", is_flag=True, help=AFRESH_HELP)
def export(folder: Path, output: Path, export_format: str, afresh: bool) -> None:
    """Write a study's usable events as the next version of its dataset."""
    from useevents.collection.study.origin import open_to_export
    from useevents.collection.transfer.exporting import export_dataset, export_light
    from useevents.progress import note, working

    if afresh and export_format == "light":
        raise UserError("LIGHT worlds have no splits. Leave out --afresh.")
    with open_to_export(folder) as study, working("Exporting"):
        note(
            export_light(study, output)
            if export_format == "light"
            else export_dataset(study, output, afresh=afresh)
        )
    if afresh:
        note(AFRESH_HELP)
