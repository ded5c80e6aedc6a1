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
from useevents.converters.raw_events import RepairLog, event_fields, raw_object
from useevents.converters.refusal import Reject
from useevents.converters.wording import is_no_answer
from useevents.events import ROLES, Event, Narration


@dataclass
class Imported:
    narrations: list[tuple[str | None, Narration]] = field(default_factory=list)
    """Each with the id that it had in the file, if any."""
    events: list[Event] = field(default_factory=list)
    rejects: list[Reject] = field(default_factory=list)


def read_import(path: Path) -> Imported:
    """A file's narrations, raw events and clean events, which may be mixed."""
    imported = Imported()
    for outcome in convert_records(path, _narration_or_event):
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
    content: dict[str, Any] = {
        "kind": read_kind(fields, RepairLog()) if fields.get("kind") else "normal",
        **{str(role): {"name": raw.name, "description": raw.description} for role, raw in objects.items()},
        **{name: required_text(fields, name) for name in ("phrase", "narration")},
    }
    with refusing_invalid():
        return record_id(record), Narration.model_validate(content)
