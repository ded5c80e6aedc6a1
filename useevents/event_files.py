"""Clean events as JSON lines."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from pydantic import ValidationError

from useevents.errors import UserError, describe_invalid, require_format
from useevents.events import EVENT_FORMAT_VERSION, Event
from useevents.files import atomic_file, read_jsonl


def load_events(path: str | Path) -> Iterator[Event]:
    """The events of a file written by `clean`, `split` or `export`."""
    for number, record in read_jsonl(Path(path)):
        where = f"{path} line {number}"
        if not isinstance(record, dict) or "format_version" not in record:
            raise UserError(f"{where} is not a clean event. Run 'useevents clean' on raw events first.")
        require_format(where, "event", record["format_version"], EVENT_FORMAT_VERSION)
        try:
            yield Event.model_validate(record)
        except ValidationError as error:
            raise UserError(f"{where}: {describe_invalid(error)}.") from None


def save_events(events: Iterable[Event], path: str | Path) -> None:
    with atomic_file(Path(path)) as file:
        file.writelines(event.model_dump_json() + "\n" for event in events)
