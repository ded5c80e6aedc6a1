"""A record that has the id of an event that exists already, read as a change to that event."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from useevents.converters.editing import changed_cells, is_editable, with_cells
from useevents.converters.flat_events import NOTHING_LEFT, flat_event
from useevents.converters.imports import narration_or_event
from useevents.converters.refusal import Refusal
from useevents.converters.wording import is_no_answer
from useevents.events import Event, assemble_event, one_line, split_event


class Revision(NamedTuple):
    event: Event
    is_stale: bool
    """Whether the record has values that an edit has since replaced."""


def revised(record: dict[str, Any], versions: Sequence[Event]) -> Revision:
    """The last of `versions` with the record's changes.

    A value that an earlier version had is no change, so a file exported before an edit does not take it back.
    """
    now, earlier = versions[-1], [flat_event(version) for version in versions[:-1]]

    def with_new(cells: dict[str, str]) -> Revision:
        new = {
            column: cell
            for column, cell in cells.items()
            if all(cell != old.get(column, "") for old in earlier)
        }
        return Revision(with_cells(now, new), len(new) < len(cells))

    cells = {column: cell for column, cell in record.items() if column != "id"}
    unread = None
    if _is_flat(cells):
        # Only the cells that differ are read, so that a row that was left alone is never changed or refused.
        flat = flat_event(now)
        typed = {column: one_line(cell) for column, cell in cells.items()}
        try:
            return with_new({column: cell for column, cell in typed.items() if cell != flat.get(column, "")})
        except Refusal as refusal:
            unread = refusal
    try:
        read = narration_or_event(record)
    except Refusal as refusal:
        raise unread or refusal from None
    event = read if isinstance(read, Event) else assemble_event(now.id, read[1], split_event(now)[1])
    changed = {column: after for column, (_, after) in changed_cells(now, event).items()}
    if unread:
        return with_new({column: changed[column] for column in changed if column in cells})
    is_stale = any(cell == old.get(column, "") for column, cell in changed.items() for old in earlier)
    return with_new(changed) if is_stale else Revision(event, False)


def is_unchanged(record: dict[str, Any], event: Event) -> bool:
    """A quick test for a row of the exported table that was left alone, as most are."""
    flat = flat_event(event)
    cells = {column: cell for column, cell in record.items() if column != "id"}
    return all(cell == flat.get(column, "") for column, cell in cells.items()) and _is_flat(cells)


def _is_flat(cells: dict[str, Any]) -> bool:
    """Whether it has columns of the exported table, in which a final object is known by its key."""
    if not all(is_editable(column) and isinstance(cell, str) for column, cell in cells.items()):
        return False
    named = [column for column in cells if column.startswith("final_") and column.endswith("_name")]
    final = cells.get("final", "")
    has_keys = all(column.replace("_name", "_key") in cells for column in named)
    return has_keys and (final == NOTHING_LEFT or is_no_answer(final))
