"""Personal details in an event: flagged when they come in, and held back until mended or cleared."""

from useevents.collection.store.false_alarms import PERSONAL_DETAILS, add_false_alarms, false_alarms_of
from useevents.collection.store.flags import raise_flag
from useevents.collection.study.folder import Study
from useevents.converters.personal_details import Detail, details_in
from useevents.errors import UserError
from useevents.events import Event

DETAILS_SHOWN = 5


def flag_details(study: Study, submission_id: int, details: list[Detail]) -> None:
    if details:
        raise_flag(study, submission_id, PERSONAL_DETAILS, f"It may hold: {describe_details(details)}.")


def open_details(study: Study, item_id: int, event: Event) -> list[Detail]:
    """Those that are not false alarms."""
    details = details_in(event)
    cleared = false_alarms_of(study, item_id) if details else []
    return [detail for detail in details if detail.text not in cleared]


def mark_false_alarm(study: Study, item_id: int, event: Event) -> list[Detail]:
    """Clears what the event holds now, and nothing that a later grounding or edit brings."""
    with study.transaction():
        details = open_details(study, item_id, event)
        if not details:
            raise UserError(f"Event {event.id} is not held back for personal details.")
        add_false_alarms(study, item_id, (detail.text for detail in details))
    return details


def describe_details(details: list[Detail]) -> str:
    return ", ".join(map(str, details[:DETAILS_SHOWN])) + "…" * (len(details) > DETAILS_SHOWN)
