"""Rooms from LIGHT's environment file, which lists rooms, characters and objects separately."""

from collections.abc import Iterator
from random import Random
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ValidationError

from useevents.errors import UserError, describe_invalid
from useevents.world.light_nodes import Prose
from useevents.world.nodes import new_character, new_object, new_room, set_equipped
from useevents.world.state import Exit, World

FLAG_THRESHOLD = 0.1
"""A flag is the share of annotators who chose it, and LIGHT counts anything above this as true."""

Id = Annotated[str, BeforeValidator(str)]


class _Room(BaseModel):
    setting: str
    description: Prose = ""
    background: Prose = ""
    neighbors: list[Id] = []
    in_characters: list[Id] = []
    in_objects: list[Id] = []


class _Neighbor(BaseModel):
    destination: Prose = ""
    direction: Prose = ""


class _Character(BaseModel):
    name: str
    desc: Prose = ""
    personas: list[str] = []
    carrying_objects: list[Id] = []
    wearing_objects: list[Id] = []
    wielding_objects: list[Id] = []


class _Object(BaseModel):
    name: str
    descriptions: list[str] = []
    contains: list[Id] = []
    """Our own addition: LIGHT's format cannot put one object inside another."""
    is_gettable: float = 1
    is_drink: float = 0
    is_food: float = 0
    is_container: float = 0
    is_surface: float = 0
    is_wearable: float = 0
    is_weapon: float = 0


class _Environment(BaseModel):
    rooms: dict[Id, _Room]
    neighbors: dict[Id, _Neighbor] = {}
    characters: dict[Id, _Character]
    objects: dict[Id, _Object]


def is_environment(data: Any) -> bool:
    return isinstance(data, dict) and "characters" in data and "rooms" in data


def environment_rooms(
    data: Any, where: str = "The environment", rng: Random | None = None
) -> Iterator[World]:
    """Each room of a parsed environment file as a world whose first node is that room.

    Exits lead to empty rooms. Of several personas or descriptions `rng` picks one; without it the first is
    used. Ids that the file does not define are skipped: LIGHT's own splits have many.
    """
    try:
        environment = _Environment.model_validate(data)
    except ValidationError as error:
        first = describe_invalid(error).split("; ")[0]
        raise UserError(f"{where} is not a usable LIGHT environment file. Mend {first}.") from None
    return (_RoomBuilder(environment, room_id, rng).build() for room_id in environment.rooms)


class _RoomBuilder:
    def __init__(self, environment: _Environment, room_id: str, rng: Random | None) -> None:
        self.environment = environment
        self.entry = environment.rooms[room_id]
        self.rng = rng
        self.room = new_room(
            f"room:{room_id}", self.entry.setting, self.entry.description, self.entry.background
        )
        self.world = World([self.room])
        self.unfilled: dict[str, list[str]] = {}

    def build(self) -> World:
        for character_id in dict.fromkeys(self.entry.in_characters):
            if character := self.environment.characters.get(character_id):
                self._add_character(character)
        self._add_objects(self.entry.in_objects, self.room.id)
        self._fill_containers()
        exits = []
        for neighbor_id in dict.fromkeys(self.entry.neighbors):
            if (neighbor := self.environment.neighbors.get(neighbor_id)) and neighbor.destination.strip():
                self.world.add(new_room(f"beyond:{neighbor_id}", neighbor.destination))
                exits.append(
                    Exit(f"beyond:{neighbor_id}", neighbor.direction.lower() or neighbor.destination)
                )
        self.world.change(self.room.id, exits=tuple(exits))
        return self.world

    def _add_character(self, entry: _Character) -> None:
        node_id = self.world.new_id(entry.name)
        self.world.add(
            new_character(node_id, entry.name, self.room.id, entry.desc, self._pick(entry.personas))
        )
        equipment = {
            **dict.fromkeys(entry.wearing_objects, "wear"),
            **dict.fromkeys(entry.wielding_objects, "wield"),
        }
        for object_id, item in self._add_objects([*entry.carrying_objects, *equipment], node_id).items():
            if object_id in equipment:
                set_equipped(self.world, item, equipment[object_id])

    def _add_objects(self, object_ids: list[str], container: str) -> dict[str, str]:
        added = {}
        for object_id in dict.fromkeys(object_ids):
            if entry := self.environment.objects.get(object_id):
                scores = entry.model_dump(exclude={"name", "descriptions", "contains"})
                flags = [key.removeprefix("is_") for key, score in scores.items() if score > FLAG_THRESHOLD]
                added[object_id] = self.world.new_id(entry.name)
                self.world.add(
                    new_object(added[object_id], entry.name, container, self._pick(entry.descriptions), flags)
                )
                self.unfilled[added[object_id]] = entry.contains
        return added

    def _fill_containers(self) -> None:
        """Each object is put inside one other at most, so a file with a cycle still ends."""
        placed: set[str] = set()
        while self.unfilled:
            container, contents = self.unfilled.popitem()
            self._add_objects([object_id for object_id in contents if object_id not in placed], container)
            placed.update(contents)

    def _pick(self, texts: list[str]) -> str:
        if not texts:
            return ""
        return self.rng.choice(texts) if self.rng else texts[0]
