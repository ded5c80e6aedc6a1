"""Dividing rooms among the splits, so that nothing held out is seen in training."""

import hashlib
import math
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence

from useevents.converters.names import name_key
from useevents.events import Event
from useevents.training.tasks.catalogue import SPLITS, Split
from useevents.training.tasks.environment_questions import prose_key
from useevents.training.tasks.playthroughs import Place
from useevents.world.nodes import destroy
from useevents.world.state import World, plain
from useevents.world.vocabulary import PROSE_EDGES

HELD_OUT_ROOMS: dict[Split, float] = {"valid": 0.08, "test": 0.08, "unseen": 0.04, "partly_unseen": 0.02}
"""Shares, rounded up."""
MIN_ROOMS = 3
"""One each for train, valid and test."""
ROOMS_FOR_EVERY_SPLIT = 2 * len(HELD_OUT_ROOMS)


def identify_rooms(places: Sequence[Place]) -> list[Place]:
    """Set `room`. LIGHT's files repeat rooms, so places with one name or one description are one room."""
    leaders: dict[str, str] = {}

    def leader(key: str) -> str:
        while (above := leaders.setdefault(key, key)) != key:
            key = leaders[key] = leaders[above]
        return key

    names = [name_key(place.node.name) for place in places]
    described: dict[str, str] = {}
    for place, name in zip(places, names, strict=True):
        if description := plain(place.node.description).casefold():
            leaders[leader(name)] = leader(described.setdefault(description, name))
    titles: dict[str, str] = {}
    return [
        place._replace(room=titles.setdefault(leader(name), place.node.label))
        for place, name in zip(places, names, strict=True)
    ]


def split_rooms(
    places: Sequence[Place], held_out: Sequence[Split], unseen_rooms: Collection[str], seed: int
) -> dict[Split, list[Place]]:
    """Divide identified places. `unseen_rooms` go to unseen, and no exit leads to another split's room."""
    rooms = sorted(
        {place.room for place in places}.difference(unseen_rooms),
        key=lambda room: hashlib.sha256(f"{seed}/{room}".encode()).digest(),
    )
    homes: dict[str, Split] = dict.fromkeys(unseen_rooms, "unseen")
    left = iter(rooms)
    for split in held_out:
        homes |= {next(left): split for _ in range(math.ceil(HELD_OUT_ROOMS[split] * len(rooms)))}
    homes |= dict.fromkeys(left, "train")

    homes_by_name = {name_key(place.node.name): homes[place.room] for place in places}
    splits: dict[Split, list[Place]] = defaultdict(list)
    for place in places:
        splits[homes[place.room]].append(_sealed(place, homes[place.room], homes_by_name))
    return {split: splits[split] for split in SPLITS if split in splits}


def unseen_objects(events: Mapping[Split, Sequence[Event]]) -> set[str]:
    """The keys of the objects that the dataset holds out of training."""

    def names(*splits: Split) -> set[str]:
        listed = (event for split in splits for event in events[split])
        return {name_key(thing.name) for event in listed for thing in event.objects.values()}

    return names("unseen", "partly_unseen") - names("train")


def prose_of(places: Sequence[Place], events: Sequence[Event]) -> set[str]:
    """The keys of every description, backstory and persona. LIGHT uses one thing in many rooms."""
    texts = {
        getattr(node, field) for place in places for node in place.world for field in PROSE_EDGES.values()
    }
    things = (thing for event in events for thing in (*event.objects.values(), *(event.final or ())))
    return set(map(prose_key, texts | {thing.description for thing in things}))


def without_objects(place: Place, keys: Collection[str]) -> Place:
    world = place.world.copy()
    for node in place.world.of_kind("object"):
        if name_key(node.name) in keys:
            destroy(world, node.id)
    return place._replace(world=world)


def _sealed(place: Place, split: Split, homes_by_name: Mapping[str, Split]) -> Place:
    world, room = place.world, place.node
    exits = [way for way in room.exits if homes_by_name.get(name_key(world[way.to].name), split) == split]
    if len(exits) == len(room.exits):
        return place
    inside = list(world.subtree(room.id))[1:]
    beyond = {way.to: world[way.to] for way in exits if way.to != room.id}
    return place._replace(world=World([room._replace(exits=tuple(exits)), *inside, *beyond.values()]))
