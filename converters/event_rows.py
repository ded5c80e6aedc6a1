"""A file's records of narrations or events, under our own titles, with no column dropped in silence."""

import marshal
from collections.abc import Iterator
from functools import lru_cache
from itertools import chain, islice
from pathlib import Path
from typing import Any

from useevents.converters.columns import Columns, holds_data, is_bookkeeping, is_prose, unread
from useevents.converters.extras import is_extra_column
from useevents.converters.names import nouns, stems, words
from useevents.converters.paper_files import from_paper
from useevents.converters.platforms import APPROVED, answers_of, status_column, status_of
from useevents.converters.raw_events import field_named, field_path, is_event_column
from useevents.converters.records import Row, unwrapped
from useevents.converters.refusal import Refusal
from useevents.converters.tables import read_rows
from useevents.errors import UserError
from useevents.events import KINDS, Event
from useevents.parallel import chunks
from useevents.progress import tracked

_EXPECTED = "the columns id, kind, phrase, narration, primary_name, secondary_name and so on"
_PACKED_TOGETHER = 500
_OBJECTS = ("primary", "secondary", "final")
_KNOWN_ELSEWHERE = {"narrator", "grounder", "drafter", "repairs", "provenance"}
# A title with one of these words is probably meant for one of our fields.
_TELLING_WORDS = {
    "after", "afterwards", "alt", "alternate", "alternative", "attribute", "attributes", "boring", "changes",
    "desc", "description", "effects", "external", "failed", "final", "gained", "held", "hold", "holding",
    "holds", "kind", "location", "lost", "narration", "observer", "outcome", "paraphrase", "preconditions",
    "primary", "required", "requirements", "requires", "result", "secondary", "state", "success",
    "successful", "third",
}  # fmt: skip
_SECOND_OBJECT_WORDS = {"instrument", "item2", "obj2", "object2", "second", "target", "tool", "with"}


class EventRows:
    """Each row as written, with its record as cleanup should read it. The row says if there is a problem.

    A fault of the whole file is raised at once, before any row can have been used.
    """

    def __init__(self, path: Path, columns: Columns) -> None:
        columns.require_fields(
            lambda key: is_event_column(key) or is_event_column(f"final_{key}") or is_extra_column(key),
            _EXPECTED,
        )
        self._columns, self._count = columns, 0
        self._status: str | None = None
        self._packed: list[bytes] = []
        """As bytes, rows take a quarter of the memory. Unlike pickle, marshal goes as deep as JSON does."""
        rows = read_rows(path, is_event_column, _EXPECTED, columns)
        rows = chain(unwrapped(list(islice(rows, 2)), is_event_column), rows)
        for chunk in chunks(tracked(rows, f"Reading {path.name}"), _PACKED_TOGETHER):
            self._status = self._status or status_column((row.record for row in chunk), columns)
            self._packed.append(marshal.dumps([tuple(row) for row in chunk]))
            self._count += len(chunk)
        if not self._count:
            raise UserError(f"{path} holds no records. Write one on each line or row.")
        if not columns.are_met and not any(columns.are_met for _ in self):
            columns.require_met(path)

    def __len__(self) -> int:
        return self._count

    def __iter__(self) -> Iterator[tuple[Row, Any]]:
        for chunk in self._packed:
            yield from map(self._with_record, map(Row._make, marshal.loads(chunk)))
        if self._status:
            self._columns.read(self._status)

    def _with_record(self, row: Row) -> tuple[Row, Any]:
        record, columns, status = row.record, self._columns, self._status
        if isinstance(record, dict) and not row.problem:
            try:
                record, left_out = from_paper(answers_of(record, columns))
                for title, value in left_out.items():
                    columns.ignore(title, value)
                record = _read(record, columns)
                if status and (found := status_of(row.record, status)) != APPROVED:
                    raise Refusal(f"its {status} is {found}; to take it anyway, add --column '{status}='")
            except Refusal as refusal:
                row = row._replace(problem=str(refusal))
        return row, record


@lru_cache(maxsize=4096)
def _is_read(key: str, is_clean: bool) -> bool:
    return is_extra_column(key) or (key in Event.model_fields if is_clean else is_event_column(key))


def _read(record: dict[str, Any], columns: Columns) -> dict[str, Any]:
    read: dict[str, Any] = {}
    others = []
    is_clean = "format_version" in record
    for title, key, value in columns.cells(record):
        if _is_read(key, is_clean):
            columns.read(title)
            value = _parts(key, value, columns) if field_named(key) in _OBJECTS and not is_clean else value
            if read.setdefault(key, value) != value:
                raise Refusal(f"{title} is given twice, under different spellings")
        else:
            columns.ignore(title, value)
            others += [(title, key, value)] if holds_data(value) else []
    if others:
        _require_harmless(others, read)
    return read


def _require_harmless(others: list[tuple[str, str, Any]], read: dict[str, Any]) -> None:
    paths = list(filter(None, map(field_path, read)))
    given = {field for field, _, _ in paths} | {part for _, _, part in paths}
    given |= {"description"} if isinstance(read.get("primary"), dict) else set()
    lacks_prose = not given >= {"narration", "phrase", "description"}
    for title, key, value in others:
        if (
            "kind" not in given
            and isinstance(value, str)
            and value.strip().lower() in (*KINDS[1:], "failure")
        ):
            raise Refusal(unread(title, "kind"))
        if is_bookkeeping(key) or key in _KNOWN_ELSEWHERE:
            continue
        text = value if isinstance(value, str) else ""
        if "secondary" not in given and _may_be_second_object(key, text, read):
            raise Refusal(unread(title, "secondary_name"))
        is_signed = text[:1] in ("+", "-") and text[1:2].isalpha()
        is_observed = "external" not in given and "{actor}" in text.lower()
        if (
            _TELLING_WORDS.intersection(key.split("_"))
            or is_signed
            or is_observed
            or (lacks_prose and is_prose(text))
        ):
            raise Refusal(unread(title))


def _may_be_second_object(key: str, text: str, read: dict[str, Any]) -> bool:
    """Left unread, it would turn an interaction of two objects into an action on one."""
    said = " ".join(
        str(value) for title, value in read.items() if field_named(title) in ("phrase", "narration")
    )
    is_mentioned = bool(nouns(text)) and set(nouns(text)[:1]) <= set(stems(words(said)))
    return is_mentioned or not _SECOND_OBJECT_WORDS.isdisjoint(key.split("_"))


def _parts(field: str, value: Any, columns: Columns, listed: bool = False) -> Any:
    """The same for the keys of a JSON object, all of which are part of the event."""
    if isinstance(value, list) and not listed:
        return [_parts(field, thing, columns, listed=True) for thing in value]
    if not isinstance(value, dict):
        return value
    parts: dict[str, Any] = {}
    for title, key, part in columns.cells(value):
        if is_event_column(f"{field}_{key}"):
            if parts.setdefault(key, part) != part:
                raise Refusal(f"{field}.{title} is given twice, under different spellings")
        elif holds_data(part) and not is_bookkeeping(key):
            raise Refusal(unread(title))
        else:
            columns.ignore(f"{field}.{title}", part)
    return parts
