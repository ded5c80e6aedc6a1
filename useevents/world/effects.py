"""What a USEEVENT needs of a world, and what it does to it."""

from useevents.events import Event, FinalObject, held_roles
from useevents.world.nodes import (
    CONTAINER_SIZE,
    destroy,
    new_object,
    set_equipped,
    split_attributes,
    take_off,
)
from useevents.world.state import VOID, World
from useevents.world.vocabulary import ATTRIBUTE_FLAGS, HOLLOW
from useevents.world.wording import definite

_EQUIPPED = {"worn": "wear", "wielded": "wield"}


def stage_event(world: World, actor: str, event: Event) -> tuple[World, dict[str, str]]:
    """A copy of the world that has the event and its objects by the actor, and their ids by key.

    The objects have the required attributes, and those that they are about to lose.
    """
    staged = world.copy()
    staged.events = (event, *(other for other in world.events if other is not event))
    lost = {final.key: final.lost for final in event.final or ()}
    keys: dict[str, str] = {}
    for role, thing in event.objects.items():
        held = role in held_roles(event)
        attributes = (*thing.attributes, *lost.get(role, ()), *(["gettable"] if held else []))
        keys[role] = staged.new_id(thing.name)
        container = actor if held else world[actor].container
        staged.add(new_object(keys[role], thing.name, container, thing.description, attributes))
        staged.set_properties(keys[role], staged_for=event.id)
    return staged, keys


def unmet_requirement(world: World, actor: str, event: Event, keys: dict[str, str]) -> str | None:
    """Why the actor cannot play the event with these objects, or None if they can."""
    empty_handed = [role for role in event.objects if world[keys[role]].container != actor]
    if event.held != "either" or len(empty_handed) == len(event.objects):
        for role in held_roles(event):
            if role in empty_handed:
                return f"You need to be holding {definite(world[keys[role]])} for that."
    for role, thing in event.objects.items():
        node = world[keys[role]]
        for attribute in thing.attributes:
            if attribute not in node.attributes and ATTRIBUTE_FLAGS.get(attribute) not in node.flags:
                return f"For that, {definite(node)} would have to be {attribute}."
    return None


def apply_event(world: World, actor: str, event: Event, keys: dict[str, str]) -> dict[str, str]:
    """Change the world as an executable event says. Returns `keys` with the created objects added.

    Its objects are in the actor's hands or on the floor. The event has the last word: capacities and slots
    are counted but do not stop it.
    """
    if event.final is None:
        return keys
    keys = dict(keys)
    start = {role: world[node_id] for role, node_id in keys.items()}
    finals = {final.key: final for final in event.final}
    created = [final for final in event.final if final.key not in start]
    for final in created:
        keys[final.key] = world.new_id(final.name)
        world.add(new_object(keys[final.key], final.name, VOID))
    for role, node in start.items():
        if role not in finals:
            destroy(world, node.id)
    renamed = [
        final
        for final in event.final
        if final.key not in start or final.name != getattr(event, final.key).name
    ]
    world.rename({keys[final.key]: final.name for final in renamed})

    for final in event.final:
        node_id, place, of = keys[final.key], final.location.place, final.location.of or final.key
        how = _EQUIPPED.get(place)
        if place == "original":
            destination = start[of].container
            if of == final.key:
                _restyle(world, node_id, final)
                continue
        elif place in ("in", "on"):
            destination = keys[of]
        else:
            destination = world[actor].container if place == "room" else actor
        take_off(world, node_id)
        _restyle(world, node_id, final)
        if destination != world[node_id].container:
            world.move(node_id, destination)
        if destination == actor and "gettable" not in final.lost and final.key not in start:
            world.change(node_id, flags=world[node_id].flags | {"gettable"})
        if how:
            set_equipped(world, node_id, how)
    return keys


def _restyle(world: World, node_id: str, final: FinalObject) -> None:
    node = world[node_id]
    gained_flags, gained = split_attributes(final.gained)
    lost_flags, lost = split_attributes(final.lost)
    hollowed = (gained_flags - node.flags) & HOLLOW
    world.change(
        node_id,
        description=final.description or node.description,
        flags=(node.flags - lost_flags) | gained_flags,
        attributes=tuple(dict.fromkeys(name for name in (*node.attributes, *gained) if name not in lost)),
        space=max(node.space, CONTAINER_SIZE) if hollowed else node.space,
    )
