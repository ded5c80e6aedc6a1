"""Cleaning and splitting files of events."""

import json
from collections import Counter
from pathlib import Path

import click

from useevents.cli.group import ANY_PATH, EXISTING_FILE, cli
from useevents.errors import UserError


@cli.command()
@click.argument("raw", type=EXISTING_FILE)
@click.option("-o", "--output", type=ANY_PATH, required=True, metavar="EVENTS", help="JSONL file to write.")
def clean(raw: Path, output: Path) -> None:
    """Repair raw events and write those that execute.

    RAW is JSON lines, CSV or xlsx. Refused records go to <EVENTS stem>.rejects.jsonl with their reasons.
    """
    from useevents.converters.cleanup import clean_record, convert_records
    from useevents.converters.refusal import Reject
    from useevents.files import atomic_file
    from useevents.progress import note

    rejects_path = output.parent / f"{output.stem}.rejects.jsonl"
    if any(path.exists() and path.samefile(raw) for path in (output, rejects_path)):
        raise UserError(f"That would overwrite {raw}. Give -o another name.")
    counts = Counter[str]()
    with atomic_file(output) as events, atomic_file(rejects_path) as rejects:
        for outcome in convert_records(raw, clean_record):
            if isinstance(outcome, Reject):
                line = json.dumps(outcome._asdict(), ensure_ascii=False)
                # Half a surrogate pair has no UTF-8 form, and goes back to its JSON escape.
                rejects.write(line.encode(errors="backslashreplace").decode() + "\n")
                counts["refused"] += 1
            else:
                events.write(outcome.model_dump_json() + "\n")
                counts.update(kept=1, repaired=bool(outcome.repairs))
    note(f"Wrote {counts['kept']:,} events to {output}; {counts['repaired']:,} have repairs.")
    if counts["refused"]:
        note(f"Refused {counts['refused']:,}; {rejects_path} gives the reasons.")


@cli.command()
@click.argument("events", type=EXISTING_FILE)
@click.option("-o", "--output", type=ANY_PATH, required=True, metavar="DIR", help="Folder to write.")
@click.option("--seed", type=int, default=0, show_default=True, help="The same seed gives the same splits.")
def split(events: Path, output: Path, seed: int) -> None:
    """Split clean events into train, valid, test, unseen and partly_unseen."""
    from useevents.converters.dataset import write_splits
    from useevents.event_files import load_events
    from useevents.progress import note

    if output.resolve() in events.resolve().parents:
        raise UserError(f"{output} holds {events.name}, and would be replaced. Name a new or empty folder.")
    sizes = write_splits(load_events(events), output, seed=seed)
    note(f"Wrote {output}: {', '.join(f'{name} {size:,}' for name, size in sizes.items())}.")
