"""Cleaning, splitting and publishing files of events."""

from collections import Counter
from pathlib import Path

import click

from useevents.cli.group import AFRESH_HELP, ANY_PATH, EXISTING_FILE, EXISTING_FOLDER, cli, column_option
from useevents.errors import UserError
from useevents.progress import note, tracked, working


@cli.command()
@click.argument("raw", type=EXISTING_FILE)
@click.option("-o", "--output", type=ANY_PATH, required=True, metavar="EVENTS", help="JSONL file to write.")
@column_option
def clean(raw: Path, output: Path, mapped: tuple[str, ...]) -> None:
    """Repair raw events and write those that execute.

    RAW is JSON, CSV or xlsx. Refused records go to <EVENTS stem>.rejects.jsonl with their reasons.
    """
    from useevents.converters.cleanup import clean_line, convert_records
    from useevents.converters.columns import Columns
    from useevents.converters.refusal import Reject, Rejects
    from useevents.files import atomic_file

    rejects_path = output.parent / f"{output.stem}.rejects.jsonl"
    if any(path.exists() and path.samefile(raw) for path in (output, rejects_path)):
        raise UserError(f"That would overwrite {raw}. Give -o another name.")
    columns, counts = Columns(mapped), Counter[str]()
    rejects = Rejects()
    with atomic_file(output) as events, working("Cleaning"):
        for _, outcome in convert_records(raw, clean_line, columns):
            if isinstance(outcome, Reject):
                rejects.add(outcome)
            else:
                events.write(outcome.line)
                counts.update(kept=1, repaired=outcome.repaired)
        rejects.save(rejects_path)
        if not counts["kept"]:
            raise rejects.nothing_read(raw, rejects_path)
    note(columns.summary())
    note(f"Wrote {counts['kept']:,} events to {output}; {counts['repaired']:,} have repairs.")
    if rejects:
        note(f"Refused {len(rejects):,}; {rejects_path} gives the reasons.")


@cli.command()
@click.argument("events", type=EXISTING_FILE)
@click.option("-o", "--output", type=ANY_PATH, required=True, metavar="DIR", help="Folder to write.")
@click.option("--seed", type=int, help="The same seed gives the same splits.  [default: 0]")
@click.option("--keep", type=EXISTING_FOLDER, metavar="OLD", help="Events keep their split in OLD.")
@click.option("--afresh", is_flag=True, help=AFRESH_HELP)
def split(events: Path, output: Path, seed: int | None, keep: Path | None, afresh: bool) -> None:
    """Split clean events into train, valid, test, unseen and partly_unseen.

    Events that DIR already has keep their splits.
    """
    from useevents.converters.export_folder import read_manifest
    from useevents.converters.split_files import has_splits, write_splits
    from useevents.converters.splits import SPLITS
    from useevents.event_files import load_events

    if keep and afresh:
        raise UserError("--keep and --afresh are opposites. Give one of them.")
    if (output / events.name).exists() and events.samefile(output / events.name) and events.stem in SPLITS:
        raise UserError(f"{output} holds {events.name}, which would be replaced. Name another folder.")
    earlier = read_manifest(keep or output)
    if not keep and not afresh and has_splits(output):
        if earlier and seed not in (None, earlier.seed):
            raise UserError(
                f"{output} was split with seed {earlier.seed}. Name another folder, or add --afresh."
            )
        keep = output
    if seed is None:
        seed = (earlier and earlier.seed) or 0
    with working("Splitting"):
        divided, release = write_splits(
            tracked(load_events(events), "Reading events"), output, seed=seed, keep=keep
        )
    note(f"Wrote {output}, {release}: {divided.sizes}.")
    if keep:
        note(f"The events of {keep} kept their splits.")
    if afresh:
        note(AFRESH_HELP)


@cli.command()
@click.argument("folder", metavar="DIR", type=EXISTING_FOLDER)
@click.argument("repo")
@click.option("--public", is_flag=True, help="Let anyone download it. Without this, REPO must be private.")
@click.option("--yes", is_flag=True, help="Do not ask first.")
def publish(folder: Path, repo: str, public: bool, yes: bool) -> None:
    """Upload an export or a trained model to the Hugging Face Hub, and tag its version.

    REPO is OWNER/NAME, and is created if need be. The token is HF_TOKEN, or the one that you logged in with.
    """
    from useevents.converters import publishing

    with working("Checking the files"):
        upload = publishing.plan_upload(folder)
    who = "anyone" if public else "its members only"
    if not yes and not click.confirm(f"Upload {upload} to {repo}, for {who}?", err=True):
        raise UserError("Nothing was uploaded. Answer y, or add --yes.")
    with working("Uploading"):
        note(publishing.publish(upload, repo, public=public))
    if upload.repo_type == "dataset" and upload.tag != "v1":
        note("Earlier versions stay in the repository's history, with any events that were withdrawn since.")
