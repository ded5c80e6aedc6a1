"""Checking a study's wording, and looking up what workers were shown."""

from datetime import UTC, datetime
from pathlib import Path

import click

from useevents.cli.group import cli, study_argument


@cli.command()
@study_argument
@click.option("--show", type=click.IntRange(1, 10**9), metavar="VERSION", help="Print that version as JSON.")
def wording(folder: Path, show: int | None) -> None:
    """Check the files in STUDY/wording, and list the instructions' versions.

    A missing file is put back as it was built in. To give known-good events in which to plant errors, run:
    useevents clean EVENTS -o STUDY/wording/known_good.jsonl
    """
    from useevents.cli.tables import print_table
    from useevents.collection.store.instructions import version_uses, version_with_digest
    from useevents.collection.study.folder import Study
    from useevents.collection.workflow.instructions import instructions_in_version
    from useevents.progress import note

    with Study(folder) as study:
        if show:
            click.echo(instructions_in_version(study, show).model_dump_json(indent=2))
            return
        current, uses = version_with_digest(study, study.wording.digest), version_uses(study)
        state = (
            f"Its instructions are version {current}" if current else "No work has used its instructions yet"
        )
        note(f"The wording is sound. {state}. It has {len(study.wording.known_good):,} known-good events.")
    if uses:
        print_table(
            ["version", "first shown (UTC)", "narrations", "groundings", "judgements"],
            (
                [number, f"{datetime.fromtimestamp(at, UTC):%Y-%m-%d %H:%M}", *counts]
                for number, at, *counts in uses
            ),
        )
