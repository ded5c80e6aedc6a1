"""Writing a dataset: its splits as JSON lines and Parquet, its schema and its card."""

import io
import json
from collections import Counter
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa
import pyarrow.json
import pyarrow.parquet

from useevents.converters.dataset_card import SCHEMA_FILE, dataset_card
from useevents.converters.splits import SPLITS, Cast, split_indices
from useevents.errors import UserError
from useevents.events import Event
from useevents.files import atomic_folder

_ROWS_PER_GROUP = 5000
_LINE_FILES = [f"{name}.jsonl" for name in SPLITS]
_DATASET_FILES = [*_LINE_FILES, *(f"{name}.parquet" for name in SPLITS), SCHEMA_FILE, "README.md"]
_TEXT = pa.string()
_TEXTS = pa.list_(_TEXT)
_INITIAL = pa.struct({"name": _TEXT, "description": _TEXT, "attributes": _TEXTS})
_FINAL = pa.struct(
    {
        "name": _TEXT,
        "description": _TEXT,
        "key": _TEXT,
        "location": pa.struct({"place": _TEXT, "of": _TEXT}),
        "gained": _TEXTS,
        "lost": _TEXTS,
    }
)
# Explicit, because a small split may have only nulls in a column, and splits must agree on its type.
PARQUET_SCHEMA = pa.schema(
    {
        "format_version": pa.int64(),
        **dict.fromkeys(["id", "kind", "phrase", "narration", "alternate", "external", "held"], _TEXT),
        "primary": _INITIAL,
        "secondary": _INITIAL,
        "final": pa.list_(_FINAL),
        "repairs": pa.list_(pa.struct({"field": _TEXT, "before": _TEXT, "after": _TEXT})),
        "narrator": _TEXT,
        "grounder": _TEXT,
    }
)


class _Entry(NamedTuple):
    """An event in a fraction of the memory that the record takes."""

    cast: Cast
    kind: str
    repaired: bool
    line: bytes


def write_splits(events: Iterable[Event], folder: Path, *, seed: int) -> dict[str, int]:
    """Write the five splits as JSON lines, and return their sizes."""
    splits = _split(events, seed)
    with atomic_folder(folder, _LINE_FILES) as new:
        _write_lines(splits, new)
    return {name: len(entries) for name, entries in splits.items()}


def write_dataset(
    events: Iterable[Event], folder: Path, *, seed: int, provenance: Mapping[str, str]
) -> dict[str, int]:
    """Write a whole dataset, and return its splits' sizes. `provenance` becomes a table in the card."""
    splits = _split(events, seed)
    card = dataset_card(
        kinds={name: Counter(entry.kind for entry in entries) for name, entries in splits.items()},
        objects=len({name for entries in splits.values() for entry in entries for name in entry.cast.pair}),
        repaired=sum(entry.repaired for entries in splits.values() for entry in entries),
        seed=seed,
        provenance=provenance,
    )
    schema = {"$schema": "https://json-schema.org/draft/2020-12/schema", **Event.model_json_schema()}
    with atomic_folder(folder, _DATASET_FILES) as new:
        _write_lines(splits, new)
        for name, entries in splits.items():
            _write_parquet(entries, new / f"{name}.parquet")
        (new / SCHEMA_FILE).write_text(json.dumps(schema, indent=2) + "\n", encoding="utf-8")
        (new / "README.md").write_text(card, encoding="utf-8")
    return {name: len(entries) for name, entries in splits.items()}


def _split(events: Iterable[Event], seed: int) -> dict[str, list[_Entry]]:
    entries = [
        _Entry(Cast.of(event), event.kind, bool(event.repairs), f"{event.model_dump_json()}\n".encode())
        for event in events
    ]
    if not entries:
        raise UserError("There are no events to write. Collect, import or clean some first.")
    splits = split_indices([entry.cast for entry in entries], seed)
    return {name: [entries[index] for index in indices] for name, indices in splits.items()}


def _write_lines(splits: Mapping[str, list[_Entry]], folder: Path) -> None:
    for name, entries in splits.items():
        with (folder / f"{name}.jsonl").open("wb") as file:
            file.writelines(entry.line for entry in entries)


def _write_parquet(entries: list[_Entry], path: Path) -> None:
    parsing = pyarrow.json.ParseOptions(explicit_schema=PARQUET_SCHEMA, unexpected_field_behavior="error")
    with pyarrow.parquet.ParquetWriter(path, PARQUET_SCHEMA) as writer:
        for start in range(0, len(entries), _ROWS_PER_GROUP):
            lines = b"".join(entry.line for entry in entries[start : start + _ROWS_PER_GROUP])
            one_block = pyarrow.json.ReadOptions(block_size=len(lines))
            writer.write_table(pyarrow.json.read_json(io.BytesIO(lines), one_block, parsing))
