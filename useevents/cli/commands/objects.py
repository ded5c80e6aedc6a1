"""The objects that a study offers its narrators."""

from pathlib import Path

import click

from useevents.cli.group import EXISTING_FILE, cli, column_option, study_argument
from useevents.progress import note, working


@cli.group()
def objects() -> None:
    """List, add and retire a study's objects, also while it runs."""


@objects.command("list")
@study_argument
def list_objects(folder: Path) -> None:
    """Show every object, and whether it is offered."""
    from useevents.cli.tables import print_table
    from useevents.collection.store.objects import all_objects
    from useevents.collection.study.folder import Study

    with Study(folder) as study:
        rows = [
            [one.name, "retired" if one.retired else "offered", one.description] for one in all_objects(study)
        ]
    print_table(["name", "state", "description"], rows)


@objects.command()
@study_argument
@click.argument("file", type=EXISTING_FILE)
@column_option
def add(folder: Path, file: Path, mapped: tuple[str, ...]) -> None:
    """Add a file's objects, and bring back those of them that were retired."""
    from useevents.collection.store.objects import object_count
    from useevents.collection.study.folder import Study
    from useevents.collection.workflow.objects import add_to_pool
    from useevents.converters.columns import Columns
    from useevents.converters.objects import read_objects

    columns = Columns(mapped)
    with Study(folder) as study, working("Adding objects"):
        new, back = add_to_pool(study, read_objects(file, columns), file.name)
        note(columns.summary())
        note(f"Added {new:,} and brought back {back:,}. The study offers {object_count(study):,} objects.")


@objects.command()
@study_argument
@click.argument("names", metavar="NAME...", nargs=-1, required=True)
def retire(folder: Path, names: tuple[str, ...]) -> None:
    """Stop offering objects. Work that uses them is kept."""
    from useevents.collection.store.objects import object_count
    from useevents.collection.study.folder import Study
    from useevents.collection.workflow import objects as pool

    with Study(folder) as study:
        note(f"Retired {pool.retire(study, names):,}. The study offers {object_count(study):,} objects.")
