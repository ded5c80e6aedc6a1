"""The text repairs that apply to any event, also one typed into our own form."""

from typing import Any

from pydantic import ValidationError

from useevents.converters.raw_events import RepairLog
from useevents.converters.wording import normalise_actor, says_nothing_new, split_attributes
from useevents.events import Event, FinalObject
from useevents.world.simulation import execution_problems


def repair_event(event: Event) -> Event:
    """The event with its wording mended and each repair recorded. One that executed still does."""
    log = RepairLog()
    changes: dict[str, Any] = {"external": normalise_actor(event.external)}
    log.note("external", event.external, changes["external"])
    if event.alternate is not None and says_nothing_new(event.alternate):
        changes["alternate"] = None
        log.note("alternate", event.alternate, "")
    for role, thing in event.objects.items():
        attributes = split_attributes(thing.attributes)
        if attributes != thing.attributes:
            _note_list(log, f"{role}.attributes", thing.attributes, attributes)
            changes[role] = dict(thing) | {"attributes": attributes}
    if event.final:
        changes["final"] = [_final(event, f"final.{i}", final, log) for i, final in enumerate(event.final)]
    if not log:
        return event
    try:
        repaired = Event(**(dict(event) | changes | {"repairs": (*event.repairs, *log)}))
    except ValidationError:  # The repairs took a field past its limit.
        return event
    return event if execution_problems(repaired) and not execution_problems(event) else repaired


def _final(event: Event, field: str, final: FinalObject, log: RepairLog) -> FinalObject | dict[str, Any]:
    name, description = final.name, "" if says_nothing_new(final.description) else final.description
    if final.key in event.objects and name.casefold() == getattr(event, final.key).name.casefold():
        name = getattr(event, final.key).name
    signed = [
        item if item[0] in "+-" else sign + item
        for sign, typed in (("+", final.gained), ("-", final.lost))
        if typed
        for item in split_attributes(typed, sign)
    ]
    gained, lost = (tuple(dict.fromkeys(item[1:] for item in signed if item[0] == sign)) for sign in "+-")
    if (name, description, gained, lost) == (final.name, final.description, final.gained, final.lost):
        return final
    log.note(f"{field}.name", final.name, name)
    log.note(f"{field}.description", final.description, description)
    _note_list(log, f"{field}.gained", final.gained, gained)
    _note_list(log, f"{field}.lost", final.lost, lost)
    return dict(final) | {"name": name, "description": description, "gained": gained, "lost": lost}


def _note_list(log: RepairLog, field: str, before: tuple[str, ...], after: tuple[str, ...]) -> None:
    log.note(field, " | ".join(before), " | ".join(after))
