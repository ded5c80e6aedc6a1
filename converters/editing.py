"""Changing fields of a clean event, each given as the text that a spreadsheet's cell would hold."""

import re
from collections import defaultdict
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from useevents.converters.attributes import required_attributes
from useevents.converters.cleanup import describe_problems, refusing_invalid
from useevents.converters.columns import column_key
from useevents.converters.flat_events import FINAL_PARTS, NOTHING_LEFT, TEXT_COLUMNS, flat_event
from useevents.converters.locations import Scene
from useevents.converters.plain_attributes import says_destroyed
from useevents.converters.plain_events import new_wording_problems
from useevents.converters.refusal import Refusal
from useevents.converters.wording import is_no_answer, normalise_actor, split_attributes
from useevents.events import ROLES, Event, unchanged_objects
from useevents.world.simulation import execution_problems

_INITIAL = re.compile(r"(primary|secondary)_(name|description|attributes)")
_FINAL = re.compile(rf"final_(\d{{1,2}}|primary|secondary|new_?\d{{1,2}})_({'|'.join(FINAL_PARTS)})")
_FIELDS = (
    f"{', '.join(TEXT_COLUMNS)}, primary.name, .description or .attributes (the same for secondary), "
    "or final.KEY.name, .description, .location, .gained or .lost"
)
_SAME_OBJECTS = "An edit cannot add or take away the secondary object. Import the event under a new id."


def edit_column(field: str) -> str:
    """The column that a field names. A path into the JSON counts from 0, and a table's columns from 1."""
    return column_key(
        re.sub(r"^final[.\[](\d{1,2})\]?\.", lambda m: f"final_{int(m[1]) + 1}_", field.strip())
    )


@lru_cache(maxsize=1024)
def is_editable(column: str) -> bool:
    return column in (*TEXT_COLUMNS, "final") or bool(_INITIAL.fullmatch(column) or _FINAL.fullmatch(column))


def with_cells(event: Event, cells: Mapping[str, str]) -> Event:
    """The event with these columns changed. It is not checked beyond its shape: see `require_usable`."""
    fields = event.model_dump()
    finals: dict[str, dict[str, str]] = defaultdict(dict)
    for column, text in cells.items():
        if not is_editable(column):
            raise Refusal(f"There is no field '{column}'. Name {_FIELDS}.")
        role, _, part = column.partition("_")
        if final := _FINAL.fullmatch(column):
            finals[final[1].replace("_", "")][final[2]] = text
        elif role in ROLES:
            _set_initial(fields, role, part, text)
        else:
            fields[column] = _value(column, text)
    if finals:
        if fields["final"] is None and not all(map(str.isdigit, finals)):
            fields["final"] = [final.model_dump() for final in unchanged_objects(event)]
        fields["final"] = _finals(fields, finals, cells.get("final") == NOTHING_LEFT)
    with refusing_invalid():
        return Event.model_validate(fields)


def changed_cells(before: Event, after: Event) -> dict[str, tuple[str, str]]:
    old, new = flat_event(before), flat_event(after)
    cells = {column: (old.get(column, ""), new.get(column, "")) for column in old | new}
    return {column: texts for column, texts in cells.items() if texts[0] != texts[1]}


def require_usable(before: Event, after: Event) -> None:
    # The drafts and groundings of an item, also those to come, are for the objects that it was narrated with.
    if before.objects.keys() != after.objects.keys():
        raise Refusal(_SAME_OBJECTS)
    if problems := execution_problems(after) or new_wording_problems(before, after):
        raise Refusal(describe_problems(problems))


def _value(column: str, text: str) -> Any:
    match column:
        case "held" if text.strip().lower() == "nothing":
            return "none"
        case "kind" | "held":
            return text.strip().lower()
        case "alternate":
            return None if is_no_answer(text) else text
        case "external":
            return normalise_actor(text)
        case "final" if text.strip() == NOTHING_LEFT:
            return ()
        case "final" if is_no_answer(text):
            return None
        case "final":
            raise Refusal("final is null if nothing changes, or [] if nothing is left. Or name a part of it.")
    return text


def _set_initial(fields: dict[str, Any], role: str, part: str, text: str) -> None:
    if fields[role] is None and is_no_answer(text):
        return
    if fields[role] is None or (role, part, text.strip()) == ("secondary", "name", ""):
        raise Refusal(_SAME_OBJECTS)
    if part == "attributes":
        fields[role][part] = required_attributes(f"{role}.attributes", text)
        return
    for final in fields["final"] or ():  # Or a mended name would read as a renaming.
        if final["key"] == role and final[part] == fields[role][part]:
            final[part] = text
    fields[role][part] = text


def _finals(fields: dict[str, Any], changes: Mapping[str, Mapping[str, str]], may_be_empty: bool) -> Any:
    finals = list(fields["final"] or ())
    slots = {str(n): final for n, final in enumerate(finals, 1)} | {final["key"]: final for final in finals}
    for slot, parts in changes.items():
        if slot not in slots:
            keys = {final["key"] for final in finals}
            spare = next(key for n in range(1, 1000) if (key := f"new{n}") not in keys)
            slots[slot] = {"key": spare if slot.isdigit() else slot, "location": ""}
            finals.append(slots[slot])
        for part, text in parts.items():
            is_list = part in ("gained", "lost")
            slots[slot][part] = split_attributes(text, "+" if part == "gained" else "-") if is_list else text
    if any(not final.get("name") and any(final.get(part) for part in FINAL_PARTS[2:]) for final in finals):
        raise Refusal("A final object needs a name. To take one out, give it the location 'destroyed'.")
    finals = [final for final in finals if final.get("name") and not says_destroyed(str(final["location"]))]
    initial: dict[str, str] = {role: fields[role]["name"] for role in ROLES if fields[role]}
    scene = Scene(initial, {f["key"]: f["name"] for f in finals}, ())
    for final in finals:
        if isinstance(final["location"], str):
            final["location"] = scene.locate(final["key"], final["location"])
    were_blanked = all(parts.get("name") == "" for parts in changes.values())
    return None if not finals and were_blanked and not may_be_empty else finals
