"""The plain text that the small model reads and writes.

    Someone splits a log. | axe: held, held; needs sharp | log: loose, gone | kindling: new, room; now dry
    # same | gone | Thin sticks.

The observer comes first, then the primary object, the secondary one and any new ones. Names only remind the
model which object it is on: order decides. Descriptions come last, so that no decision rests on them.
An adapter is tied to this notation, so a change here needs a new NOTATION_VERSION.
"""

import re
from typing import Any

from useevents.converters.wording import split_attributes
from useevents.events import (
    ACTOR,
    ROLES,
    FinalObject,
    Grounding,
    Location,
    Narration,
    Role,
    Thing,
    held_roles,
)
from useevents.grounding.small.bare_hands import (
    grounding_with_hands,
    grounding_without_hands,
    narration_with_hands,
)

NOTATION_VERSION = 1
DESCRIPTIONS = "#"

_ACTOR = "Someone"
_MOST_NAME_WORDS = 6
_MOST_DESCRIPTION_WORDS = 30
_MOST_NARRATION_WORDS = 300
_MARKS = str.maketrans({"|": "/", "#": " ", "“": '"', "”": '"', "‘": "'", "’": "'", "…": "..."})
_OBJECT = re.compile(r"(?P<name>[^:]*): *(?P<start>held|loose|new)(?:, *(?P<place>[a-z0-9 ]+))?")
_OTHER: dict[str, Role] = {"primary": "secondary", "secondary": "primary"}


def write_question(narration: Narration) -> str:
    objects = " | ".join(
        f"{_plain(thing.name).lower()}: {_words(thing.description, _MOST_DESCRIPTION_WORDS)}"
        for thing in narration_with_hands(narration).objects.values()
    )
    story = _words(narration.narration, _MOST_NARRATION_WORDS)
    return f"{objects} | {narration.kind}: {_words(narration.phrase, _MOST_DESCRIPTION_WORDS)} | {story}"


def write_answer(narration: Narration, grounding: Grounding) -> str:
    if narration.secondary is None:
        narration, grounding = narration_with_hands(narration), grounding_with_hands(grounding)
    finals = {final.key: final for final in _finals(narration, grounding)}
    new = [key for key in finals if key not in ROLES]
    places = {key: _write_place(final, grounding, new) for key, final in finals.items()}
    parts = [grounding.external.translate(_MARKS).replace(ACTOR, _ACTOR)]
    for role in ROLES:
        name = " ".join(_plain(getattr(narration, role).name).lower().split()[:_MOST_NAME_WORDS])
        head = f"{name}: {'held' if role in held_roles(grounding) else 'loose'}"
        if narration.kind != "normal":
            parts.append(head)
            continue
        gained, lost = (finals[role].gained, finals[role].lost) if role in finals else ((), ())
        needs = tuple(name for name in getattr(grounding, f"{role}_required") if name not in lost)
        parts.append(f"{head}, {places.get(role, 'gone')}{_clauses(now=gained, was=lost, needs=needs)}")
    if narration.kind != "normal":
        return " | ".join(parts)
    parts += [f"{_plain(finals[k].name)}: new, {places[k]}{_clauses(now=finals[k].gained)}" for k in new]
    looks = [_write_look(getattr(narration, role), finals[role]) for role in ROLES if role in finals]
    looks += [finals[key].description.translate(_MARKS) for key in new]
    return f"{' | '.join(parts)} {DESCRIPTIONS} {' | '.join(looks)}".strip()


def read_answer(narration: Narration, text: str) -> Grounding:
    """Raises ValueError if the text is not in the notation. The descriptions may be left off."""
    if narration.secondary is None:
        return grounding_without_hands(read_answer(narration_with_hands(narration), text))
    outcome, _, descriptions = text.partition(DESCRIPTIONS)
    observer, *parts = (part.strip() for part in outcome.split("|"))
    objects = [_read_object(part) for part in parts]
    starts = [found["start"] for found in objects]
    held = [role for role, start in zip(ROLES, starts, strict=False) if start == "held"]
    if len(objects) < 2 or "new" in starts[:2] or set(starts[2:]) - {"new"}:
        raise ValueError("both objects must come first")
    fields: dict[str, Any] = {
        "external": re.sub(rf"\b{_ACTOR}\b", ACTOR, observer),
        "held": "both" if len(held) == 2 else held[0] if held else "none",
    }
    if narration.kind == "normal":
        looks = (look.strip() for look in descriptions.split("|"))
        keys = [*ROLES, *(f"new{number}" for number in range(1, len(objects) - 1))]
        fields["final"] = [
            _read_final(narration, key, found, next(looks, ""))
            for key, found in zip(keys, objects, strict=True)
            if found["place"] != "gone"
        ]
        for role, found in zip(ROLES, objects, strict=False):
            fields[f"{role}_required"] = split_attributes([*found["needs"], *found["was"]])
    return Grounding(**fields)


def _words(text: str, most: int) -> str:
    return " ".join(text.translate(_MARKS).split()[:most])


def _plain(name: str) -> str:
    return re.sub(r"[:;,]", " ", name.translate(_MARKS)).strip(" .")


def _finals(narration: Narration, grounding: Grounding) -> tuple[FinalObject, ...]:
    if grounding.final is not None:
        return grounding.final
    return tuple(
        FinalObject(key=role, name=getattr(narration, role).name, location=Location(place="original"))
        for role in ROLES
    )


def _clauses(**attributes: tuple[str, ...]) -> str:
    return "".join(f"; {word} {', '.join(map(_plain, names))}" for word, names in attributes.items() if names)


def _write_place(final: FinalObject, grounding: Grounding, new: list[str]) -> str:
    place, of = final.location.place, final.location.of or final.key
    if place == "original":
        return "held" if of in held_roles(grounding) else "stays" if of == final.key else "room"
    if place not in ("in", "on"):
        return place
    if of in new:
        return f"{place} new {new.index(of) + 1}"
    return f"{place} other" if final.key in ROLES else f"{place} {'first' if of == 'primary' else 'second'}"


def _write_look(before: Thing, after: FinalObject) -> str:
    name = "" if after.name.casefold() == before.name.casefold() else f"{_plain(after.name)}: "
    if after.description in ("", before.description):
        return f"{name}same"
    added = after.description.removeprefix(before.description)
    return name + (f"plus {added.strip()}" if added != after.description else added).translate(_MARKS)


def _read_object(part: str) -> dict[str, Any]:
    head, *clauses = (piece.strip() for piece in part.split(";"))
    if not (match := _OBJECT.fullmatch(head)):
        raise ValueError(f"not an object and its place: {head}")
    found: dict[str, Any] = match.groupdict("") | {"now": (), "was": (), "needs": ()}
    for word, _, names in (clause.partition(" ") for clause in clauses):
        if word not in ("now", "was", "needs"):
            raise ValueError(f"not a change: {word}")
        found[word] = split_attributes(names.split(","))
    return found


def _read_place(key: str, words: str) -> Location:
    match words.split():
        case ["stays"]:
            return Location(place="original", of=key)
        case [place, "new", number]:
            return Location.model_validate({"place": place, "of": f"new{number}"})
        case [place, which]:
            of = {"first": "primary", "second": "secondary", "other": _OTHER.get(key)}.get(which)
            return Location.model_validate({"place": place, "of": of})
        case _:
            return Location.model_validate({"place": words})


def _read_final(narration: Narration, key: str, found: dict[str, Any], look: str) -> FinalObject:
    name, description = found["name"], look
    if key in ROLES:
        before: Thing = getattr(narration, key)
        renamed = re.fullmatch(r"(?!plus )([^:.]+): (.*)", look)
        name, description = renamed.groups() if renamed else (before.name, look)
        if description in ("", "same"):
            description = before.description
        elif description.startswith("plus "):
            description = before.description + description.removeprefix("plus")
    return FinalObject(
        key=key,
        name=name,
        description=description,
        location=_read_place(key, found["place"]),
        gained=tuple(name for name in found["now"] if name not in found["was"]),
        lost=tuple(name for name in found["was"] if name not in found["now"]),
    )
