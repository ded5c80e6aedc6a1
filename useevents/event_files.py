"""Clean events as JSON lines, and as a pandas DataFrame."""

import json
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from pydantic import ValidationError

from useevents.errors import UserError, describe_invalid, require_format
from useevents.events import EVENT_FORMAT_VERSION, Event
from useevents.files import atomic_file, numbered_lines, parse_json

if TYPE_CHECKING:
    from pandas import DataFrame


def load_events(path: str | Path) -> Iterator[Event]:
    """The events of a file written by `clean`, `split` or `export`."""
    for number, line in numbered_lines(Path(path)):
        try:
            event: Event | None = Event.model_validate_json(line)
        except ValueError:
            event = None
        if event is None or "format_version" not in event.model_fields_set:
            # The slower way forgives more, and says what is wrong.
            where = f"{path} line {number}"
            event = _event(parse_json(line, where), where)
        yield event


def save_events(events: Iterable[Event], path: str | Path) -> None:
    with atomic_file(Path(path)) as file:
        file.writelines(event.model_dump_json() + "\n" for event in events)


def events_to_frame(events: Iterable[Event]) -> "DataFrame":
    """A row for each event, with the columns of an export's Parquet files."""
    from pandas import DataFrame

    return DataFrame([event.model_dump(mode="json") for event in events], columns=list(Event.model_fields))


def events_from_frame(frame: "DataFrame") -> list[Event]:
    """The events of such a frame, or of one that pandas read from an export's Parquet or JSON lines."""
    # pandas' own JSON turns its arrays into lists, and its several kinds of missing value into null.
    records = json.loads(frame.to_json(orient="records"))
    return [_event(record, f"Row {label}") for label, record in zip(frame.index, records, strict=True)]


def _event(record: object, where: str) -> Event:
    if not isinstance(record, dict) or "format_version" not in record:
        raise UserError(f"{where} is not a clean event. Run 'useevents clean' on raw events first.")
    require_format(where, "event", record["format_version"], EVENT_FORMAT_VERSION)
    try:
        return Event.model_validate(record)
    except ValidationError as error:
        raise UserError(f"{where}: {describe_invalid(error)}.") from None
