"""Deciding whether an event executes, and executing it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from useevents.errors import UserError
from useevents.events import ACTOR, Event, FinalObject, Problem, held_choices
from useevents.world.effects import apply_event, stage_event
from useevents.world.nodes import new_character, new_room
from useevents.world.state import VOID, World, plain
from useevents.world.triples import Triple, graph, graph_update
from useevents.world.vocabulary import ATTRIBUTE_FLAGS, NO_MUTATION

_NEW_KEY = re.compile(r"new[0-9]+")
_BARE_ROOM = World([new_room("room", "room")])
_BARE_ROOM.add(new_character("actor", "actor", "room"))


@dataclass(frozen=True)
class Simulation:
    update: list[str]
    narration: str
    external: str
    """With the actor's name in place of {actor}."""
    world_before: World
    world_after: World
    actor: str
    room: str
    keys: dict[str, str]
    """Node ids by the event's keys. Destroyed objects are only in `world_before`, created ones only after."""

    @cached_property
    def before(self) -> list[Triple]:
        return graph(self.world_before, self.room)

    @cached_property
    def after(self) -> list[Triple]:
        return graph(self.world_after, self.room)


def execution_problems(event: Event) -> list[Problem]:
    """Why the event cannot execute, in words for the person who grounded it. Empty if it executes."""
    if event.held not in held_choices(event):
        return [Problem("held", "There is no secondary object, so what is held is primary or none.")]
    if event.final is None:
        return []
    finals = {final.key: final for final in event.final}
    problems = []
    seen = set()
    for index, final in enumerate(event.final):
        field = f"final.{index}"
        if final.key not in event.objects and not _NEW_KEY.fullmatch(final.key):
            old = "the primary object, the secondary one" if event.secondary else "the primary object"
            message = f"Say whether “{final.name}” is {old} or a new one (new1)."
            problems.append(Problem(f"{field}.key", message))
        elif final.key in seen:
            message = f"“{final.name}” is listed as the same object as an earlier one. List each object once."
            problems.append(Problem(f"{field}.key", message))
        seen.add(final.key)
        problems += [Problem(f"{field}.location", text) for text in _location_problems(event, final, finals)]
        problems += [Problem(f"{field}.gained", text) for text in _attribute_problems(final)]
    if not problems and event.kind != "normal" and _run(event, _BARE_ROOM, "actor").update != [NO_MUTATION]:
        left = "both objects exactly as they were" if event.secondary else "the object exactly as it was"
        message = f"In a {event.kind} interaction nothing changes. Leave {left}."
        problems.append(Problem("final", message))
    return problems


def simulate(event: Event, world: World | None = None, actor: str | None = None) -> Simulation:
    """Stage an event beside an actor (by default the world's first character) and execute it.

    Without a world, the scene is a room named `room` with a character named `actor`.
    """
    if problems := execution_problems(event):
        raise UserError(f"Event {event.id} does not execute. {problems[0].field}: {problems[0].message}")
    world = _BARE_ROOM if world is None else world
    actor = actor or find_actor(world)
    return _run(event, world.scene(world[actor].container), actor)


def find_actor(world: World, name: str | None = None) -> str:
    """The id of the character with this id or name; without one, of the first character."""
    characters = [node for node in world.of_kind("character") if node.container != VOID]
    if not characters:
        raise UserError("The world has no character in any room. Add one to act.")
    if name is None:
        return characters[0].id
    by_id = [node for node in characters if node.id == name]
    by_name = [node for node in characters if plain(node.name).casefold() == plain(name).casefold()]
    if by_id or by_name:
        return (by_id or by_name)[0].id
    raise UserError(
        f"The world has no character '{name}'. Use an id or a name, such as '{characters[0].id}'."
    )


def _run(event: Event, world: World, actor: str) -> Simulation:
    before, keys = stage_event(world, actor, event)
    after = before.copy()
    keys = apply_event(after, actor, event, keys)
    room = world[actor].container
    return Simulation(
        update=graph_update(before, after),
        narration=event.narration,
        external=event.external.replace(ACTOR, world[actor].name),
        world_before=before,
        world_after=after,
        actor=actor,
        room=room,
        keys=keys,
    )


def _location_problems(event: Event, final: FinalObject, finals: dict[str, FinalObject]) -> Iterator[str]:
    place, of, name = final.location.place, final.location.of, final.name
    if place == "original":
        if (of or final.key) not in event.objects:
            yield f"Choose whose original place “{name}” ends up in: only a starting object had one."
    elif place not in ("in", "on"):
        return
    elif of is None:
        yield f"Choose which object “{name}” ends up {place}."
    elif of == final.key:
        yield f"“{name}” cannot be {place} itself. Choose another place."
    elif of in event.objects and of not in finals:
        yield (
            f"“{name}” cannot be {place} “{getattr(event, of).name}”, which no longer exists. "
            "Keep that object or choose another place."
        )
    elif of not in finals:
        yield f"“{name}” is {place} an object that is not in the list. Choose another place."
    elif _is_in_cycle(final, finals):
        yield (
            f"“{name}” cannot be {place} “{finals[of].name}”, which is itself in or on “{name}”. "
            "Choose another place for one of them."
        )


def _is_in_cycle(final: FinalObject, finals: dict[str, FinalObject]) -> bool:
    holder = final
    for _ in finals:
        if holder.location.place not in ("in", "on") or holder.location.of not in finals:
            return False
        holder = finals[holder.location.of]
        if holder.key == final.key:
            return True
    return False


def _attribute_problems(final: FinalObject) -> Iterator[str]:
    lost = {ATTRIBUTE_FLAGS.get(name, name) for name in final.lost}
    for name in final.gained:
        if ATTRIBUTE_FLAGS.get(name, name) in lost:
            yield f"“{final.name}” cannot both become and stop being {name}. Keep one of the two."
