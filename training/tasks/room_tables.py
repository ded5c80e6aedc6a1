"""Rooms from a plain table: a row for each, with its description, characters and objects.

An entry of a list is "name (attributes): description", and only the name is needed.
"""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from useevents.converters.columns import column_key, holds_data, listing
from useevents.converters.names import name_key
from useevents.converters.records import Row
from useevents.converters.tables import NoHeader, read_rows
from useevents.errors import UserError
from useevents.events import MAX_NAME, MAX_TEXT, one_line
from useevents.progress import note
from useevents.training.tasks.playthroughs import Place
from useevents.world.nodes import new_character, new_object, new_room, set_equipped
from useevents.world.state import World
from useevents.world.vocabulary import HOLLOW, Flag

MAX_ENTRIES = 500
"""Characters and objects in one room."""

_FIELDS = {
    **dict.fromkeys(("room", "rooms", "name", "room_name", "setting", "location", "place"), "room"),
    **dict.fromkeys(("description", "descriptions", "room_description", "desc"), "description"),
    **dict.fromkeys(("backstory", "background", "room_backstory"), "backstory"),
    **dict.fromkeys(("characters", "character", "people"), "characters"),
    **dict.fromkeys(("objects", "object", "items", "things"), "objects"),
}
_EXPECTED = "the columns room, description, characters and objects"
_ENTRY = re.compile(r"([^():]+?) ?(?:\(([^()]*)\))? ?(?:: ?(.*))?")
_PLACEMENT = re.compile(r"(in|inside|on|(?:held|carried|worn|wielded) by) (.+)")
_EQUIPPED: dict[str, tuple[str, Flag]] = {
    "worn by": ("wear", "wearable"),
    "wielded by": ("wield", "wieldable"),
}
_NOTHING = ("", "-", "none", "nobody", "nothing", "n/a")


class _Entry(NamedTuple):
    name: str
    attributes: list[str]
    text: str


def is_room_list(data: Any) -> bool:
    """Whether parsed JSON is such a table. A list of objects has names and descriptions too."""
    first = data[0] if isinstance(data, list) and data and isinstance(data[0], dict) else {}
    return any(
        key == "room" or _FIELDS.get(key) in ("characters", "objects") for key in map(column_key, first)
    )


def table_places(path: Path) -> list[Place]:
    try:
        rows = list(read_rows(path, _FIELDS.__contains__, _EXPECTED))
    except NoHeader:
        raise UserError(f"{path} has no header row with {_EXPECTED}. Add such a row.") from None
    places: dict[str, Place] = {}
    ignored: dict[str, None] = {}
    for row in rows:
        try:
            if fields := _fields(row, ignored):
                place = Place(_room(fields))
                if places.setdefault(name_key(place.node.name), place) is not place:
                    raise ValueError(
                        f"'{place.node.name}' has an earlier row; give each room one row and name"
                    )
        except ValueError as problem:
            raise UserError(f"{path}, {row.where}: {problem}.") from None
    if not any(len(place.world.nodes) > 1 for place in places.values()):
        raise UserError(f"{path} has no room with anything in it. Give it {_EXPECTED}.")
    if ignored:
        note(f"{path}: ignored {listing(ignored)}.")
    return list(places.values())


def _fields(row: Row, ignored: dict[str, None]) -> dict[str, Any]:
    if row.problem or not isinstance(row.record, dict):
        raise ValueError(row.problem or f"a room needs {_EXPECTED}")
    fields: dict[str, Any] = {}
    for title, value in row.record.items():
        if not holds_data(value):
            continue
        if not (field := _FIELDS.get(column_key(title))):
            ignored[title] = None
        elif fields.setdefault(field, value) is not value:
            raise ValueError(f"'{title}' and another column both give the {field}; keep one")
    return fields


def _room(fields: dict[str, Any]) -> World:
    name, description, backstory = (
        _text(fields.get(key, ""), limit)
        for key, limit in (("room", MAX_NAME), ("description", MAX_TEXT), ("backstory", MAX_TEXT))
    )
    if not name:
        raise ValueError("the room has no name")
    characters, objects = (list(_entries(fields.get(key, ""))) for key in ("characters", "objects"))
    if len(characters) + len(objects) > MAX_ENTRIES:
        raise ValueError(f"a room may hold {MAX_ENTRIES} characters and objects; split it")
    world = World([new_room("room", name, description, backstory)])
    for name, attributes, text in characters:
        prose = {"persona" if re.match(r"(I|My|We)\b", text) else "description": text}
        world.add(
            new_character(world.new_id(name), name, "room", **prose)._replace(attributes=(*attributes,))
        )
    placements = []
    for name, attributes, text in objects:
        node_id = world.new_id(name)
        placements += [(node_id, *found.groups()) for found in map(_PLACEMENT.fullmatch, attributes) if found]
        own = [word for word in attributes if word != "fixed" and not _PLACEMENT.fullmatch(word)]
        world.add(
            new_object(node_id, name, "room", text, own if "fixed" in attributes else [*own, "gettable"])
        )
    for placement in placements:
        _place(world, *placement)
    return world


def _place(world: World, node_id: str, how: str, whose: str) -> None:
    node, kind = world[node_id], "character" if how.endswith(" by") else "object"
    inside = {inner.id for inner in world.subtree(node_id)}
    named = (other for other in world if other.kind == kind and name_key(other.name) == name_key(whose))
    if not (holder := next((other for other in named if other.id not in inside), None)):
        raise ValueError(f"'{node.name}' is {how} '{whose}', but the room lists no such {kind} to hold it")
    if node.container != "room":
        raise ValueError(f"'{node.name}' is given two places; keep one")
    if kind == "object" and not holder.flags & HOLLOW:
        flag: Flag = "surface" if how == "on" else "container"
        world.change(holder.id, flags=holder.flags | {flag}, space=MAX_ENTRIES)
    world.move(node_id, holder.id)
    if how in _EQUIPPED:
        verb, flag = _EQUIPPED[how]
        world.change(node_id, flags=node.flags | {flag})
        set_equipped(world, node_id, verb)


def _entries(cell: Any) -> Iterator[_Entry]:
    for part in cell if isinstance(cell, list) else _parts(cell):
        text = _text(part, MAX_TEXT).lstrip("-*• ")
        if text.lower() in _NOTHING:
            continue
        if not (found := _ENTRY.fullmatch(text)):
            raise ValueError(f"write '{text[:60]}' as 'name (attribute, attribute): description'")
        if isinstance(cell, str) and ":" in cell and found[3] is None and found[1].endswith("."):
            raise ValueError(
                f"'{text[:60]}' reads like prose; a description may hold no semicolon or line break"
            )
        attributes = [word for word in map(str.strip, re.split("[,;]", (found[2] or "").lower())) if word]
        yield _Entry(_text(found[1], MAX_NAME), attributes, found[3] or "")


def _parts(cell: Any) -> list[Any]:
    """By lines, or else bars, or else semicolons; by commas only where there is no prose."""
    if not isinstance(cell, str):
        return [cell]
    for separator in ("\n", "|", ";", *("" if ":" in cell else ",")):
        if len(parts := re.split(rf"{re.escape(separator)}(?![^()]{{0,{MAX_NAME}}}\))", cell.strip())) > 1:
            return parts
    if cell.count(":") > 1 and "," in cell:
        raise ValueError(f"put semicolons between the entries of '{cell[:60]}'")
    return [cell]


def _text(value: Any, limit: int) -> str:
    if isinstance(value, dict | list):
        raise ValueError(f"{str(value)[:60]} should be text")
    if len(text := one_line(str(value))) > limit:
        raise ValueError(f"'{text[:40]}…' is over the limit of {limit:,} characters; shorten it")
    return text
