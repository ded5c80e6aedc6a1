"""New rooms, characters and objects, with LIGHT's defaults, and changes that rules and events share."""

from collections.abc import Iterable
from typing import Any

from useevents.world.state import Node, World
from useevents.world.vocabulary import ATTRIBUTE_FLAGS, HOLLOW, Flag

ROOM_SPACE = 100_000
CHARACTER_SIZE = CHARACTER_SPACE = CONTAINER_SIZE = 20
CHARACTER_PROPERTIES: dict[str, Any] = {
    "health": 6,
    "damage": 1,
    "defense": 0,
    "strength": 0,
    "dexterity": 0,
    "speed": 10,
    "aggression": 0,
    "food_energy": 1,
    "movement_energy_cost": 0.0,
    "max_wearable_items": 3,
    "max_wieldable_items": 1,
    "num_wearable_items": 0,
    "num_wieldable_items": 0,
    "char_type": "person",
    "dead": False,
    "pacifist": False,
    "following": None,
}


def object_properties(flags: frozenset[Flag]) -> dict[str, Any]:
    stats = {"damage": int("wieldable" in flags), "defense": int("wearable" in flags)}
    return {"food_energy": 1, "value": 1, "dead": False, "on_use": None, "stats": stats}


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
    space = CONTAINER_SIZE if flags & HOLLOW else 0
    return Node(
        node_id,
        "object",
        name,
        container,
        description=description,
        flags=flags,
        attributes=others,
        space=space,
        properties=object_properties(flags),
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


def take_off(world: World, item_id: str) -> None:
    item = world[item_id]
    if item.equipped and world[item.container].kind == "character":
        set_equipped(world, item_id, None)


def destroy(world: World, node_id: str) -> None:
    """Remove a node, and leave what was in it where it was."""
    take_off(world, node_id)
    node = world[node_id]
    for child in node.contents:
        world.move(child, node.container)
    world.remove(node_id)


def corpse_id(character_id: str) -> str:
    return f"{character_id}__dead__"


def set_health(world: World, character_id: str, health: float) -> bool:
    """Returns whether the character dies, and so becomes a container that holds its belongings."""
    world.set_properties(character_id, health=max(health, 0))
    if health > 0:
        return False
    body = world[character_id]
    corpse = new_object(
        corpse_id(body.id), body.name, body.container, "It lies still.", ["gettable", "container"]
    )
    world.add(corpse._replace(prefix=body.prefix, aliases=body.aliases, size=body.size))
    for item in body.contents:
        world.move(item, corpse.id)
    world.remove(body.id)
    world.change(corpse.id, space=body.space)
    world.set_properties(corpse.id, dead=True, food_energy=body.properties["food_energy"])
    world.rename({corpse.id: body.name})
    return True
