"""Writing a dataset: its splits as JSON lines and Parquet, a flat table, its schema and its cards."""

import json
from collections.abc import Iterator
from pathlib import Path

from useevents.converters.croissant import CROISSANT_FILE, croissant
from useevents.converters.dataset_card import CARD_FILE, SCHEMA_FILE, TABLE_FILE, Datasheet, dataset_card
from useevents.converters.export_folder import Manifest, export_folder
from useevents.converters.extras import EXTRA_PREFIX
from useevents.converters.flat_events import flat_columns, flat_event
from useevents.converters.parquet import write_parquet
from useevents.converters.provenance import sources_by_column
from useevents.converters.releases import Release
from useevents.converters.split_files import Divided
from useevents.converters.spreadsheets import write_sheet
from useevents.converters.unlisted_files import is_dispensable
from useevents.events import Event

_CREDITS = ("narrator", "grounder")
_NOT_BY_WORKERS = ("draft", "researcher", "imported")


def write_dataset(divided: Divided, release: Release, sheet: Datasheet, folder: Path) -> None:
    schema = {"$schema": "https://json-schema.org/draft/2020-12/schema", **Event.model_json_schema()}
    manifest = Manifest(kind="dataset", release=release, seed=divided.seed)
    with export_folder(folder, manifest, is_dispensable) as new:
        divided.write_lines(new)
        for name, entries in divided.splits.items():
            write_parquet((entry.line for entry in entries), new / f"{name}.parquet")
        finals = max((entry.finals for entries in divided.splits.values() for entry in entries), default=0)
        columns = ["id", "split", *flat_columns(finals), *_CREDITS, "drafter"]
        columns += [f"{source}_fields" for source in _NOT_BY_WORKERS]
        extras = {name for entries in divided.splits.values() for entry in entries for name in entry.extras}
        columns += [EXTRA_PREFIX + name for name in sorted(extras)]
        write_sheet(new / TABLE_FILE, columns, _rows(divided, columns))
        for name, value in ((SCHEMA_FILE, schema), (CROISSANT_FILE, croissant(divided, release, sheet, new))):
            (new / name).write_bytes(f"{json.dumps(value, indent=2)}\n".encode())
        (new / CARD_FILE).write_bytes(dataset_card(divided, release, sheet).encode())


def _rows(divided: Divided, columns: list[str]) -> Iterator[list[str]]:
    for split, entries in divided.splits.items():
        for entry in entries:
            event = Event.model_validate_json(entry.line)
            cells = {"id": event.id, "split": split, **flat_event(event)}
            cells |= {credit: getattr(event, credit) or "" for credit in _CREDITS}
            cells |= {EXTRA_PREFIX + extra.name: extra.value for extra in event.extras}
            if event.provenance:
                cells["drafter"] = event.provenance.drafter or ""
                sources = list(sources_by_column(event.provenance))
                for wanted in _NOT_BY_WORKERS:
                    cells[f"{wanted}_fields"] = " ".join(name for name, source in sources if source == wanted)
            yield [cells.get(column, "") for column in columns]
