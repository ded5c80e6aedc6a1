"""Bringing work into a study, and taking its dataset out."""

import json
from pathlib import Path

import click

from useevents.cli.group import ANY_PATH, EXISTING_FILE, cli, study_argument

REJECTS_SHOWN = 5


@cli.command("import")
@study_argument
@click.argument("file", type=EXISTING_FILE)
@click.option("--review", is_flag=True, help="Put the work in the review queue instead of approving it.")
def import_(folder: Path, file: Path, review: bool) -> None:
    """Add narrations or raw events collected elsewhere.

    FILE is JSON lines, CSV or xlsx. Narrations go on to be drafted and grounded; events are cleaned.
    """
    from useevents.collection.study.folder import Study
    from useevents.collection.transfer.importing import import_work
    from useevents.converters.imports import read_import
    from useevents.files import atomic_file
    from useevents.progress import note

    with Study(folder) as study:
        imported = read_import(file)
        counts = import_work(study, imported.narrations, imported.events, approve=not review)
    note(f"Imported {counts['narrations']:,} narrations and {counts['events']:,} events.")
    if counts["repeats"]:
        note(f"Skipped {counts['repeats']:,} that the study already has.")
    if imported.rejects:
        rejects_path = folder / "rejects" / f"{file.name}.rejects.jsonl"
        with atomic_file(rejects_path) as rejects:
            rejects.writelines(json.dumps(reject._asdict()) + "\n" for reject in imported.rejects)
        note(f"Refused {len(imported.rejects):,}; {rejects_path} has them all, with reasons.")
        for reject in imported.rejects[:REJECTS_SHOWN]:
            note(f"  {reject.id}: {reject.reason}")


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
def export(folder: Path, output: Path, export_format: str) -> None:
    """Write a study's usable events as a dataset."""
    from useevents.collection.study.folder import Study
    from useevents.collection.transfer.exporting import export_dataset, export_light
    from useevents.progress import note

    with Study(folder) as study:
        note((export_light if export_format == "light" else export_dataset)(study, output))
