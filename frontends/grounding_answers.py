"""The grounding form's answers as JSON, written from a Grounding and read back into one.

`objects` lists the primary, any secondary, then any created object. Reading takes the draft's own value
wherever an answer was left alone, so that a difference from the draft is always the worker's doing.
"""

from collections.abc import Sequence
from typing import Any

from useevents.converters.wording import is_no_answer, normalise_actor, split_attributes
from useevents.events import (
    ACTOR,
    MAX_ATTRIBUTE,
    MAX_ATTRIBUTES,
    MAX_FINAL_OBJECTS,
    MAX_NAME,
    MAX_TEXT,
    ROLES,
    FinalObject,
    Grounding,
    Invalid,
    Location,
    Narration,
    Role,
    held_choices,
    unchanged_objects,
)
from useevents.frontends.answers import Answers
from useevents.frontends.writing import narration_fault, words_in

_OWN_PLACES = ("room", "held", "worn", "wielded")
_FATES = ("kept", "renamed", "destroyed")


def answers_for(record: Grounding | Invalid, narration: Narration) -> dict[str, Any]:
    """What a browser would send for this record."""
    if isinstance(record, Invalid):
        return {"valid": False, "reason": record.reason}
    return {
        "valid": True,
        "reason": "",
        "held": record.held,
        "uses_context": record.uses_context,
        "alternate": record.alternate or "",
        "external": record.external,
        "primary_required": list(record.primary_required),
        "secondary_required": list(record.secondary_required),
        "objects": _objects(record, narration) if narration.kind == "normal" else [],
    }


def _unchanged(narration: Narration, role: Role) -> FinalObject:
    return unchanged_objects(narration)[ROLES.index(role)]


def listed(grounding: Grounding, narration: Narration) -> tuple[FinalObject, ...]:
    """The final objects, spelt out even where the grounding only says that nothing changes."""
    return unchanged_objects(narration) if grounding.final is None else grounding.final


def _objects(record: Grounding, narration: Narration) -> list[dict[str, Any]]:
    finals = {final.key: final for final in listed(record, narration)}
    objects = []
    for role in narration.objects:
        if final := finals.pop(role, None):
            objects.append(
                _object(final, "kept" if final.name == getattr(narration, role).name else "renamed")
            )
        else:
            objects.append(_object(_unchanged(narration, role), "destroyed"))
    return objects + [_object(final, "created") for final in finals.values()]


def _object(final: FinalObject, fate: str) -> dict[str, Any]:
    return final.model_dump(mode="json") | {"fate": fate, "location": _location_value(final)}


def _location_value(final: FinalObject) -> str:
    place = final.location.place
    return place if place in _OWN_PLACES else f"{place}:{final.location.of or final.key}"


def read_grounding(given: Answers, narration: Narration, draft: Grounding) -> Grounding:
    """All but `final`. Where `given` has problems, this is only good for a picture."""
    held = given.choice("held", held_choices(narration), "Choose what the actor is holding.")
    uses_context = given.choice("uses_context", (True, False), "Answer yes or no.")
    return Grounding(
        held=held or draft.held,
        uses_context=bool(uses_context),
        alternate=_read_alternate(given, narration, draft, bool(uses_context)),
        external=_read_external(given, draft.external),
        primary_required=_read_attributes(given, "primary_required", draft.primary_required),
        secondary_required=_read_attributes(given, "secondary_required", draft.secondary_required),
    )


def _read_alternate(given: Answers, narration: Narration, draft: Grounding, uses_context: bool) -> str | None:
    alternate = given.text("alternate", MAX_TEXT)
    if (alternate, uses_context) == (draft.alternate, draft.uses_context):
        return alternate
    if is_no_answer(alternate):
        if uses_context:
            given.refuse("alternate", "Rewrite the narration without the outside context.")
        return None
    if words_in(alternate) == words_in(narration.narration):
        given.refuse("alternate", "This is the narration word for word. Put it differently.")
    elif fault := narration_fault(alternate, narration.phrase):
        given.refuse("alternate", fault)
    return alternate


def _read_external(given: Answers, drafted: str) -> str:
    external = given.text("external", MAX_TEXT, "Say what an onlooker sees.")
    if external in ("", drafted):
        return drafted
    external = normalise_actor(external)
    if len(external) > MAX_TEXT:
        given.refuse("external", f"Shorten this to {MAX_TEXT:,} characters; it has {len(external):,}.")
        return drafted
    if ACTOR not in external:
        given.refuse("external", f"Write {ACTOR} for the one who acts, as in “{ACTOR} lifts the…”.")
    return external


def _read_attributes(given: Answers, field: str, drafted: tuple[str, ...]) -> tuple[str, ...]:
    typed = tuple(given.texts(field, MAX_ATTRIBUTES, MAX_ATTRIBUTE))
    if typed == drafted:
        return drafted
    split = ([text] if text in drafted else split_attributes(text) for text in typed)
    attributes = tuple(dict.fromkeys(name for names in split for name in names if name))
    # One entry may hold several attributes, and lower case can be longer than upper.
    if len(attributes) > MAX_ATTRIBUTES or any(len(name) > MAX_ATTRIBUTE for name in attributes):
        given.refuse(field, f"List at most {MAX_ATTRIBUTES}, of a few words each.")
        return ()
    return attributes


def read_objects(
    given: Answers, unchanged: Sequence[FinalObject], drafted: Sequence[FinalObject]
) -> list[tuple[FinalObject, Answers]] | None:
    """The objects that remain, in the draft's order, each with its answers. None if one has no place."""
    entries = given.groups("objects", len(unchanged) + MAX_FINAL_OBJECTS)
    if len(entries) < len(unchanged):
        given.refuse("objects", "Say what becomes of each object.")
        return None
    by_key = {final.key: final for final in drafted}
    remaining = []
    for before, entry in zip(unchanged, entries, strict=False):
        role = before.key
        fate = entry.choice("fate", _FATES, "Say what becomes of this object.")
        if fate == "destroyed":
            continue
        name = entry.text("name", MAX_NAME, "Give its name.") if fate == "renamed" else before.name
        remaining.append((_read_object(entry, role, name or before.name, by_key.get(role, before)), entry))
    for entry in entries[len(unchanged) :]:
        key = entry.text("key", MAX_NAME, "Remove this object and add it again.") or "new"
        name = entry.text("name", MAX_NAME, "Name the new object, or remove it.") or "new object"
        remaining.append((_read_object(entry, key, name, by_key.get(key)), entry))

    if len(remaining) > MAX_FINAL_OBJECTS:
        given.refuse("objects", f"At most {MAX_FINAL_OBJECTS} objects can remain. Group some into one.")
        return None
    placed = [(final, entry) for final, entry in remaining if final]
    if len(placed) < len(remaining):
        return None
    order = {key: position for position, key in enumerate(by_key)}
    return sorted(placed, key=lambda pair: order.get(pair[0].key, len(order)))


def _read_object(entry: Answers, key: str, name: str, drafted: FinalObject | None) -> FinalObject | None:
    may_be_blank = drafted is not None and not drafted.description
    description = entry.text("description", MAX_TEXT, "" if may_be_blank else f"Describe “{name}”.")
    location = _read_location(entry, name, drafted)
    gained = _read_attributes(entry, "gained", drafted.gained if drafted else ())
    lost = _read_attributes(entry, "lost", drafted.lost if drafted else ())
    if location is None:
        return None
    return FinalObject(
        key=key, name=name, description=description, location=location, gained=gained, lost=lost
    )


def _read_location(entry: Answers, name: str, drafted: FinalObject | None) -> Location | None:
    value = entry.text("location", MAX_NAME)
    if drafted and value == _location_value(drafted):
        return drafted.location
    place, _, of = value.partition(":")
    if value in _OWN_PLACES or (place in ("in", "on", "original") and of):
        return Location.model_validate({"place": place, "of": of or None})
    entry.refuse("location", f"Choose where “{name}” ends up.")
    return None
