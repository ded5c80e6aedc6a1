"""New rooms, characters and objects, with LIGHT's defaults, and changes that rules and events share."""

from collections.abc import Iterable
from typing import Any

from useevents.world.state import Node, World
from useevents.world.vocabulary import ATTRIBUTE_FLAGS, Flag

ROOM_SPACE = 100_000
CHARACTER_SIZE = CHARACTER_SPACE = CONTAINER_SIZE = 20
CHARACTER_PROPERTIES: dict[str, Any] = {
    "health": 6,
    "damage": 1,
    "defense": 0,
    "strength": 0,
    "dexterity": 0,
    "max_wearable_items": 3,
    "max_wieldable_items": 1,
    "num_wearable_items": 0,
    "num_wieldable_items": 0,
}


def new_room(node_id: str, name: str, description: str = "", backstory: str = "") -> Node:
    return Node(node_id, "room", name, description=description, backstory=backstory, space=ROOM_SPACE)


def new_character(node_id: str, name: str, room_id: str, description: str = "", persona: str = "") -> Node:
    return Node(
        node_id,
        "character",
        name,
        room_id,
        description=description,
        persona=persona,
        size=CHARACTER_SIZE,
        space=CHARACTER_SPACE,
        properties=CHARACTER_PROPERTIES,
    )


def new_object(
    node_id: str, name: str, container: str, description: str = "", attributes: Iterable[str] = ()
) -> Node:
    """An object of size 1. Attributes that LIGHT has a flag for, such as gettable, set the flag."""
    flags, others = split_attributes(attributes)
    space = CONTAINER_SIZE if flags & {"container", "surface"} else 0
    return Node(
        node_id,
        "object",
        name,
        container,
        description=description,
        flags=flags,
        attributes=others,
        space=space,
    )


def split_attributes(attributes: Iterable[str]) -> tuple[frozenset[Flag], tuple[str, ...]]:
    """The flags that attributes stand for, and the attributes that have no flag."""
    distinct = dict.fromkeys(attributes)
    flags = frozenset(ATTRIBUTE_FLAGS[name] for name in distinct if name in ATTRIBUTE_FLAGS)
    return flags, tuple(name for name in distinct if name not in ATTRIBUTE_FLAGS)


def slot_of(item: Node) -> str:
    return "wieldable" if "wieldable" in item.flags else "wearable"


def set_equipped(world: World, item_id: str, how: str | None) -> None:
    """Wear, wield or (with None) take off a held object, keeping its holder's slots and stats in step."""
    item = world[item_id]
    holder = world[item.container]
    sign = bool(how) - bool(item.equipped)
    bonuses = {**(item.properties.get("stats") or {}), f"num_{slot_of(item)}_items": 1}
    totals = {key: (holder.properties.get(key) or 0) + sign * bonus for key, bonus in bonuses.items()}
    world.set_properties(holder.id, **totals)
    world.change(item_id, equipped=how)
