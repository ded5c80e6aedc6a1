"""The files that an export may replace although no manifest lists them, since that loses nothing."""

import hashlib
import re
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet

from useevents.converters.dataset_card import CARD_FILE, SCHEMA_FILE
from useevents.errors import UserError
from useevents.files import read_json, read_jsonl

_FIRST_CARD = "aba19456c36b9c3cab2c4265c728e8aeea6af63610347326ded2e063f7298e8b"
"""The hash of the text that every card of 0.1.0 has."""
_FIRST_CARD_VARIES = re.compile(
    r"(?m)^  - split: \w+\n    path: \w+\.parquet\n|^\| (Study|Exported|Objects|Workers|Scripted workers, "
    r"not people|Imported from elsewhere|Groundings drafted by|Written by) \| .* \|\n|-?[\d,]+"
)


def is_dispensable(old: Path, new: Path) -> bool:
    """True of an untouched export of useevents 0.1.0, and of the card that the Hub gives a new repository."""
    try:
        if old.name == CARD_FILE:
            return _is_first_card(old) or _is_stub_of(old, new)
        if not _is_event_schema(old.with_name(SCHEMA_FILE)):
            return False
        return old.name == SCHEMA_FILE or _agrees_with_its_twin(old)
    except (OSError, ValueError, UserError, pa.ArrowException):
        return False


def _is_first_card(path: Path) -> bool:
    fixed = _FIRST_CARD_VARIES.sub("", path.read_text("utf-8"))
    return hashlib.sha256(fixed.encode()).hexdigest() == _FIRST_CARD


def _is_event_schema(path: Path) -> bool:
    schema = read_json(path)
    return isinstance(schema, dict) and schema.get("title") == "Event"


def _agrees_with_its_twin(path: Path) -> bool:
    """Each split was written twice, and a change would be to one of the two."""
    records = [record for _, record in read_jsonl(path.with_suffix(".jsonl"))]
    return bool(pyarrow.parquet.read_table(path.with_suffix(".parquet")).to_pylist() == records)


def _is_stub_of(old: Path, new: Path) -> bool:
    """Front matter alone, all of which the new card has too."""
    stub = re.fullmatch(r"---\n((?:\w+: .*\n)*)---\s*", old.read_text("utf-8"))
    return stub is not None and set(stub[1].splitlines()) <= set(new.read_text("utf-8").splitlines())
