"""Narrations and events that were collected elsewhere."""

import hashlib
from collections.abc import Container, Iterator
from pathlib import Path
from typing import Any, NamedTuple, NoReturn, TypeVar

from useevents.converters.cleanup import (
    Convert,
    clean_fields,
    convert_records,
    read_kind,
    record_id,
    refusing_invalid,
    required_text,
)
from useevents.converters.columns import Columns
from useevents.converters.extras import extras_in
from useevents.converters.personal_details import Detail, details_in
from useevents.converters.raw_events import RepairLog, event_fields, raw_initials
from useevents.converters.records import Row
from useevents.converters.refusal import Refusal, Reject
from useevents.converters.wording import is_no_answer, split_attributes
from useevents.events import Event, Extra, Kind, Narration, content_json, narration_of_event

T = TypeVar("T")
# Whatever another source calls its workers may be their real ids.
_UNCREDITED = {"narrator": None, "grounder": None, "provenance": None, "extras": ()}


class Known(NamedTuple):
    """A record that was not cleaned, because its id is taken."""

    id: str
    record: dict[str, Any]
    row: Row


class Told(NamedTuple):
    id: str | None
    narration: Narration
    extras: tuple[Extra, ...]


class Ready(NamedTuple):
    """New work as the texts that a study stores, which pass between processes far faster than records."""

    id: str | None
    kind: Kind
    digest: str
    narration: str
    event: str | None
    extras: tuple[Extra, ...]
    details: list[Detail]


def import_outcomes(
    path: Path,
    columns: Columns,
    convert: Convert[T],
    known_ids: Container[str] = (),
    *,
    only_known: bool = False,
) -> Iterator[T | Known | Reject]:
    """A file's narrations, raw events and clean events, which may be mixed."""

    def instead(identifier: str | None) -> Convert[T | dict[str, Any]] | None:
        return dict if identifier and identifier in known_ids else _refuse_new if only_known else None

    either: Convert[T | dict[str, Any]] = convert
    for row, outcome in convert_records(path, either, columns, instead):
        yield Known(str(record_id(outcome)), outcome, row) if isinstance(outcome, dict) else outcome


def new_work(record: Any) -> Event | Told:
    read = narration_or_event(record)
    with refusing_invalid():
        return read if isinstance(read, Event) else Told(*read, extras_in(record))


def ready_work(record: Any) -> Ready:
    return made_ready(new_work(record))


def made_ready(work: Event | Told) -> Ready:
    if isinstance(work, Told):
        text = work.narration.model_dump_json()
        details = details_in(work.narration)
        return Ready(work.id, work.narration.kind, _digest(text), text, None, work.extras, details)
    text = narration_of_event(work).model_dump_json()
    event = work.model_copy(update=_UNCREDITED).model_dump_json()
    digest = _digest(text + content_json(work))
    return Ready(work.id, work.kind, digest, text, event, work.extras, details_in(work))


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


def _refuse_new(_: Any) -> NoReturn:
    raise Refusal("the study has no event with this id; to add it, import it without --update")


def narration_or_event(record: Any) -> Event | tuple[str | None, Narration]:
    fields = event_fields(record)
    grounding = (fields.get(name) for name in ("format_version", "external", "final"))
    if any(answer and not (isinstance(answer, str) and is_no_answer(answer)) for answer in grounding):
        return clean_fields(record, fields)
    objects = raw_initials(fields)
    if any(split_attributes(raw.attributes) for raw in objects.values()):
        raise Refusal("it has attributes, so it is an event; give it external and final too")
    log = RepairLog()
    content: dict[str, Any] = {
        "kind": read_kind(fields, log) if fields.get("kind") else "normal",
        **{str(role): log.thing(role, raw) for role, raw in objects.items()},
        **{name: required_text(fields, name, log) for name in ("phrase", "narration")},
    }
    with refusing_invalid():
        return record_id(record), Narration.model_validate(content)
