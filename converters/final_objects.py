"""A raw event's final objects: which they are, where they are, and how they changed."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

from useevents.converters.attributes import attribute_changes
from useevents.converters.identity import Identity, identify
from useevents.converters.locations import Scene
from useevents.converters.plain_attributes import says_destroyed
from useevents.converters.raw_events import ONLY_BLANKS, RawObject, RepairLog
from useevents.converters.refusal import Refusal
from useevents.converters.wording import is_no_answer, split_attributes
from useevents.events import FinalObject, InitialObject, Role, one_line

_SAME = re.compile("same|unchanged|change", re.IGNORECASE)


def final_objects(
    listed: Sequence[RawObject],
    initial: Mapping[Role, InitialObject],
    lost_by_role: Mapping[Role, str],
    told: set[str],
    log: RepairLog,
) -> list[FinalObject]:
    names: dict[str, str] = {role: thing.name for role, thing in initial.items()}
    blank = [_is_filler(raw) and raw.name not in names.values() for raw in listed]
    if listed and all(blank):
        raise Refusal(ONLY_BLANKS)
    remaining = {}
    for index, raw in enumerate(listed):
        field = f"final.{index}"
        if blank[index] or _is_gone(raw):
            log.note(field, f"{raw.name}: {raw.location}", "")
        else:
            remaining[field] = replace(raw, **log.thing(field, raw))
    if all(raw.key for raw in remaining.values()):
        identities = [Identity(raw.key.strip().lower(), one_line(raw.name)) for raw in remaining.values()]
    else:
        identities = identify(initial, list(remaining.values()), told)
    scene = Scene(names, dict(identities), told)
    required: dict[str, tuple[str, ...]] = {role: thing.attributes for role, thing in initial.items()}
    removed: dict[str, str] = {str(role): text for role, text in lost_by_role.items()}
    finals = []
    for (field, raw), (key, name) in zip(remaining.items(), identities, strict=True):
        log.note(f"{field}.name", raw.name, name)
        location = scene.locate(key, raw.location)
        if raw.location.casefold().replace("{actor}", "actor") != scene.describe(location, key).casefold():
            log.note(f"{field}.location", raw.location, scene.describe(location, key))
        signed = [*_signed(raw.gained, "+"), *_signed(raw.lost, "-"), *_signed(removed.get(key, ""), "-")]
        typed = ", ".join(filter(None, [raw.attributes, *signed]))
        gained, lost = attribute_changes(f"{field}.attribute_changes", typed, required.get(key, ()))
        changes = [*(f"+{name}" for name in gained), *(f"-{name}" for name in lost)]
        if sorted(filter(None, typed.split(", "))) != sorted(changes):
            log.note(f"{field}.attribute_changes", typed, ", ".join(changes))
        finals.append(
            FinalObject(
                key=key, name=name, description=raw.description, location=location, gained=gained, lost=lost
            )
        )
    return finals


def _is_filler(raw: RawObject) -> bool:
    """A spare row of a form, filled with N/A. One named "same" stands for an object, and is refused later."""
    texts = (raw.name, raw.description, raw.attributes, raw.gained, raw.lost)
    return all(is_no_answer(one_line(text)) for text in texts) and not _SAME.search(raw.name)


def _is_gone(raw: RawObject) -> bool:
    """By itself, '+destroyed' may describe a wreck that stays."""
    twice = says_destroyed(raw.description) and says_destroyed((raw.attributes or raw.gained).lstrip("+"))
    return twice or says_destroyed(raw.location)


def _signed(text: str, sign: str) -> list[str]:
    if not text:
        return []
    attributes = split_attributes(text, sign)
    if wrong := [attribute for attribute in attributes if attribute[0] in "+-"]:
        raise Refusal(f"'{wrong[0]}' is listed as {'gained' if sign == '+' else 'lost'}; take out its sign")
    return [sign + attribute for attribute in attributes]
