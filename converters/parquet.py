"""Events as Parquet, and their columns' types as the `datasets` library writes them."""

import io
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.json
import pyarrow.parquet

from useevents.events import ROLES, FinalSources, InitialSources, Provenance
from useevents.parallel import chunks

_ROWS_PER_GROUP = 5000
_PARSED_TOGETHER = 500
"""The parser reserves a block's size for each column."""
_POOL = pa.system_memory_pool()
"""Arrow's own keeps what has been freed."""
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
_PROVENANCE = pa.struct(
    dict.fromkeys(Provenance.model_fields, _TEXT)
    | dict.fromkeys(ROLES, pa.struct(dict.fromkeys(InitialSources.model_fields, _TEXT)))
    | {"final": pa.list_(pa.struct(dict.fromkeys(FinalSources.model_fields, _TEXT)))}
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
        "provenance": _PROVENANCE,
        "extras": pa.list_(pa.struct({"name": _TEXT, "value": _TEXT})),
    }
)


def write_parquet(lines: Iterable[bytes], path: Path) -> None:
    """`lines` are events as JSON lines."""
    with pyarrow.parquet.ParquetWriter(path, PARQUET_SCHEMA, memory_pool=_POOL) as writer:
        tables = (_parsed(b"".join(part)) for part in chunks(lines, _PARSED_TOGETHER))
        for group in chunks(tables, _ROWS_PER_GROUP // _PARSED_TOGETHER):
            writer.write_table(pa.concat_tables(group).combine_chunks(_POOL))


def _parsed(lines: bytes) -> Any:
    parsing = pyarrow.json.ParseOptions(explicit_schema=PARQUET_SCHEMA, unexpected_field_behavior="error")
    one_block = pyarrow.json.ReadOptions(use_threads=False, block_size=len(lines))
    return pyarrow.json.read_json(io.BytesIO(lines), one_block, parsing, _POOL)


def card_features(fields: Any = PARQUET_SCHEMA) -> list[dict[str, Any]]:
    """With these in the card, `datasets` need not guess types from the first rows of the JSON lines."""
    return [{"name": field.name, **_feature(field.type)} for field in fields]


def _feature(kind: Any) -> dict[str, Any]:
    if pa.types.is_struct(kind):
        return {"struct": card_features(kind)}
    if pa.types.is_list(kind):
        return {"list": next(iter(_feature(kind.value_type).values()))}
    return {"dtype": str(kind)}
