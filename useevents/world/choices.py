"""The actions open to a character, and plausible ones that are not."""

from collections.abc import Iterator, Sequence
from random import Random

from useevents.world.actions import act, can_act
from useevents.world.effects import unmet_requirement
from useevents.world.rules import has_free_slot
from useevents.world.state import Node, World
from useevents.world.use_events import casts
from useevents.world.vocabulary import EMOTES, HOLLOW

_MISTAKES = (
    *(f"{verb} {{item}}" for verb in ("get", "drop", "wear", "wield", "remove", "eat", "drink")),
    *(f"{verb} {{held}}" for verb in ("get", "wear", "wield", "remove", "eat", "drink")),
    "get {character}",
    "get {item} from {other}",
    "put {held} in {other}",
    "put {item} in {other}",
    "give {item} to {character}",
    "give {held} to {other}",
    "steal {item} from {character}",
    "hug {item}",
    "hit {item}",
)
_TRIES_PER_MISTAKE = 30


def valid_actions(world: World, actor: str) -> list[str]:
    """Every action that `act` accepts, but for speech and synonyms. Targets go by their labels."""
    if not can_act(world, actor):
        return []
    node = world[actor]
    room = world[node.container]
    held = world.children(actor)
    on_floor = [other for other in world.children(room.id) if other is not node]
    others = [other for other in on_floor if other.kind == "character"]
    containers = [other for other in held + on_floor if other.flags & HOLLOW]
    actions = [f"get {item.label}" for item in on_floor if _can_get(node, item)]
    for container in containers:
        items = world.children(container.id)
        actions += (f"get {item.label} from {container.label}" for item in items if _can_get(node, item))
    for item in held:
        actions += _with_held(node, item)
        if not item.equipped:
            actions += _parting_with(item, [room, *containers, *others])
        if item.properties["on_use"] is not None:
            actions += (
                f"use {item.label} with {other.label}" for other in held + on_floor if other is not item
            )
    for other in others:
        loot = [item for item in world.children(other.id) if not item.equipped and item.size <= node.space]
        actions += (f"steal {item.label} from {other.label}" for item in loot)
        actions += (f"hit {other.label}", f"hug {other.label}")
    actions += (f"examine {other.label}" for other in held + on_floor)
    beyond = [world[way.to] for way in room.exits if not way.locked and way.to != room.id]
    actions += (f"go {other.label}" for other in beyond if node.size <= other.space)
    actions += (
        event.phrase for event, keys in casts(world, node) if not unmet_requirement(world, actor, event, keys)
    )
    return list(dict.fromkeys([*actions, *EMOTES]))


def invalid_actions(
    world: World, actor: str, rng: Random, count: int = 1, absent: Sequence[str] = ()
) -> list[str]:
    """Up to `count` different actions that are refused for a reason that the Graph shows.

    They name things in the room, and sometimes one of the `absent` names. The Graph has no sizes, so an
    action that fails only for lack of space is never chosen.
    """
    if not can_act(world, actor):
        return []
    present = [node for node in world.subtree(world[actor].container) if node.id != actor]
    items = [node.label for node in present if node.kind == "object"]
    items += rng.sample(absent, min(len(absent), 1 + len(items) // 4))
    pools = {
        "item": items,
        "other": items,
        "held": [node.label for node in world.children(actor)],
        "character": [node.label for node in present if node.kind == "character"],
    }
    empty = [f"{{{key}}}" for key, labels in pools.items() if not labels]
    templates = [template for template in _MISTAKES if not any(slot in template for slot in empty)]
    found: dict[str, None] = {}
    for _ in range(count * _TRIES_PER_MISTAKE if templates else 0):
        text = rng.choice(templates).format(**{key: rng.choice(pool) for key, pool in pools.items() if pool})
        if act(world, actor, text, rng).reason not in ("", "no_space"):
            found[text] = None
            if len(found) == count:
                break
    return list(found)


def _can_get(actor: Node, item: Node) -> bool:
    return "gettable" in item.flags and item.size <= actor.space


def _with_held(actor: Node, item: Node) -> Iterator[str]:
    verbs = {"food": "eat", "drink": "drink"}
    if item.equipped:
        yield f"remove {item.label}"
    elif item.equipped is None and has_free_slot(actor, item):
        verbs |= {"wearable": "wear", "wieldable": "wield"}
    yield from (f"{verb} {item.label}" for flag, verb in verbs.items() if flag in item.flags)


def _parting_with(item: Node, places: list[Node]) -> Iterator[str]:
    for place in places:
        if place is item or item.size > place.space:
            continue
        if place.kind == "room":
            yield f"drop {item.label}"
        elif place.kind == "character":
            yield f"give {item.label} to {place.label}"
        else:
            yield f"put {item.label} {'in' if 'container' in place.flags else 'on'} {place.label}"
