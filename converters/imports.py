"""Narrations and events that were collected elsewhere."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from useevents.converters.cleanup import (
    clean_record,
    convert_records,
    read_kind,
    record_id,
    refusing_invalid,
    required_text,
)
from useevents.converters.columns import Columns
from useevents.converters.raw_events import RepairLog, event_fields, raw_object
from useevents.converters.refusal import Refusal, Reject
from useevents.converters.wording import is_no_answer, split_attributes
from useevents.events import ROLES, Event, Narration


@dataclass
class Imported:
    narrations: list[tuple[str | None, Narration]] = field(default_factory=list)
    """Each with the id that it had in the file, if any."""
    events: list[Event] = field(default_factory=list)
    rejects: list[Reject] = field(default_factory=list)


def read_import(path: Path, columns: Columns | None = None) -> Imported:
    """A file's narrations, raw events and clean events, which may be mixed."""
    imported = Imported()
    for outcome in convert_records(path, _narration_or_event, columns or Columns()):
        if isinstance(outcome, Reject):
            imported.rejects.append(outcome)
        elif isinstance(outcome, Event):
            imported.events.append(outcome)
        else:
            imported.narrations.append(outcome)
    return imported


def _narration_or_event(record: Any) -> Event | tuple[str | None, Narration]:
    fields = event_fields(record)
    grounding = (fields.get(name) for name in ("format_version", "external", "final"))
    if any(answer and not (isinstance(answer, str) and is_no_answer(answer)) for answer in grounding):
        return clean_record(record)
    objects = {role: raw_object(role, fields.get(role)) for role in ROLES}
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
