"""The rooms and characters that a game can start with."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from useevents.converters.names import name_key
from useevents.errors import UserError
from useevents.files import read_json
from useevents.training.tasks.catalogue import BuiltIn
from useevents.training.tasks.playthroughs import VISITOR
from useevents.training.tasks.scenes import Setting
from useevents.training.tasks.sources import BUILT_IN_ROOMS, read_places
from useevents.world.actions import can_act
from useevents.world.nodes import new_character
from useevents.world.state import World, plain
from useevents.world.world_files import is_world, read_world


class Room(NamedTuple):
    world: World
    id: str

    @property
    def name(self) -> str:
        return plain(self.world[self.id].name)

    @property
    def characters(self) -> list[str]:
        """Their labels. An empty room gets a visitor."""
        return [self.world[actor].label for actor in self._actors()] or [VISITOR]

    def start(self, character: int) -> Setting:
        if actors := self._actors():
            return Setting(self.name, self.world, actors[character])
        world = self.world.copy()
        visitor = world.new_id(VISITOR)
        world.add(new_character(visitor, VISITOR, self.id))
        return Setting(self.name, world, visitor)

    def _actors(self) -> list[str]:
        return [node_id for node_id in self.world[self.id].contents if can_act(self.world, node_id)]


def read_rooms(path: Path | None = None, starter: BuiltIn = "fantasy") -> list[Room]:
    """Those of a LIGHT file, or the starter rooms. A world file stays whole, with its exits and events."""
    path = path or BUILT_IN_ROOMS[starter][0]
    if path.suffix.lower() == ".json" and is_world(data := read_json(path)):
        world = read_world(data, str(path))
        rooms = [Room(world, room.id) for room in world.of_kind("room")]
    else:
        rooms = [
            Room(place.world, place.node.id) for ones in read_places([path], 0).values() for place in ones
        ]
    if not rooms:
        raise UserError(f"{path} has no rooms. Name another LIGHT file.")
    return rooms


def rooms_of(settings: Iterable[Setting]) -> list[Room]:
    """Each room of some playthroughs, as it first appears."""
    rooms: dict[str, Room] = {}
    for room, world, actor, _ in settings:
        rooms.setdefault(room, Room(world, world[actor].container))
    return list(rooms.values())


def pick(names: Sequence[str], given: str, noun: str) -> int:
    """The position that a number from 1, a name, or a part of just one name stands for."""
    given = given.strip()
    if given in (numbers := [str(number) for number in range(1, len(names) + 1)]):
        return numbers.index(given)
    same = [at for at, name in enumerate(names) if name_key(name) == name_key(given)]
    found = same or [at for at, name in enumerate(names) if name_key(given) in name_key(name)]
    if len(found) == 1:
        return found[0]
    choices = ", ".join(f"{at + 1} ({names[at]})" for at in (found or range(len(names)))[:5])
    cause = f"More than one {noun} matches" if found else f"There is no {noun}"
    raise UserError(f"{cause} '{given}'. Give a name or a number, such as {choices}.")
