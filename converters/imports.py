"""Narrations and events that were collected elsewhere."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from useevents.converters.cleanup import (
    clean_record,
    convert_records,
    read_kind,
    record_id,
    refusing_invalid,
    required_text,
)
from useevents.converters.columns import Columns
from useevents.converters.extras import extras_in
from useevents.converters.raw_events import RepairLog, event_fields, raw_initials
from useevents.converters.records import Row
from useevents.converters.refusal import Refusal, Reject
from useevents.converters.wording import is_no_answer, split_attributes
from useevents.events import Event, Extra, Narration


class Known(NamedTuple):
    """A record that was not cleaned, because its id is taken."""

    id: str
    record: dict[str, Any]
    row: Row


@dataclass
class Imported:
    narrations: list[tuple[str | None, Narration]] = field(default_factory=list)
    """Each with the id that it had in the file, if any."""
    events: list[Event] = field(default_factory=list)
    extras: dict[Narration, tuple[Extra, ...]] = field(default_factory=dict)
    """The narrations' extra fields. An event holds its own."""
    known: list[Known] = field(default_factory=list)
    rejects: list[Reject] = field(default_factory=list)


def read_import(
    path: Path,
    columns: Columns | None = None,
    is_known: Callable[[str], bool] = lambda _: False,
    *,
    only_known: bool = False,
) -> Imported:
    """A file's narrations, raw events and clean events, which may be mixed."""
    imported = Imported()

    def convert(record: Any) -> Event | tuple[str | None, Narration] | dict[str, Any]:
        if (identifier := record_id(record)) and is_known(identifier):
            return dict(record)
        if only_known:
            raise Refusal("the study has no event with this id; to add it, import it without --update")
        read = narration_or_event(record)
        if not isinstance(read, Event):
            with refusing_invalid():
                imported.extras[read[1]] = extras_in(record)
        return read

    for row, outcome in convert_records(path, convert, columns or Columns()):
        if isinstance(outcome, Reject):
            imported.rejects.append(outcome)
        elif isinstance(outcome, Event):
            imported.events.append(outcome)
        elif isinstance(outcome, dict):
            imported.known.append(Known(str(record_id(outcome)), outcome, row))
        else:
            imported.narrations.append(outcome)
    return imported


def narration_or_event(record: Any) -> Event | tuple[str | None, Narration]:
    fields = event_fields(record)
    grounding = (fields.get(name) for name in ("format_version", "external", "final"))
    if any(answer and not (isinstance(answer, str) and is_no_answer(answer)) for answer in grounding):
        return clean_record(record)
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
