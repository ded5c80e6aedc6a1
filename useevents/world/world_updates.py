"""Applying a written update to a world, so that play can go on from a model's prediction."""

from useevents.world.nodes import CONTAINER_SIZE, new_character, new_object, new_room, set_equipped, take_off
from useevents.world.state import VOID, Node, World
from useevents.world.triples import Triple, graph, location_triple, node_triples
from useevents.world.updates import Verdict, apply_update, placement
from useevents.world.vocabulary import FLAG_EDGES, HOLLOW, LEVEL_EDGES, PROSE_EDGES

_EQUIPPED = {"IS_WEARING": "wear", "IS_WIELDING": "wield"}


def update_world(world: World, text: str) -> tuple[Verdict, World]:
    """The verdict on an update, and the world after it: the one passed in if it does not execute.

    Triples hold no ids, so a renamed object comes out as a new one.
    """
    before = graph(world)
    verdict = apply_update(before, text)
    if not verdict.executes:
        return verdict, world
    about: dict[str, list[Triple]] = {}
    for triple in verdict.graph:
        about.setdefault((placement(triple) or triple)[0], []).append(triple)
    ids = {node.label: node.id for node in world}
    if reason := _obstacle(world, ids, about):
        return Verdict(True, False, before, reason), world

    after = world.copy()
    gone = [node_id for label, node_id in ids.items() if label not in about]
    changed = [
        label
        for label in about
        if label not in ids or set(about[label]) != set(node_triples(world, world[ids[label]]))
    ]
    places = {label: triple for label in changed for triple in about[label] if placement(triple)}
    moved = {
        label: triple
        for label, triple in places.items()
        if label not in ids or triple != location_triple(world, world[ids[label]])
    }
    # Everything that moves is lifted out first, so that the order of the lines cannot matter.
    for node_id in [*(ids[label] for label in moved if label in ids), *gone]:
        if after[node_id].container != VOID:
            take_off(after, node_id)
        after.move(node_id, VOID)
    for node_id in gone:
        after.remove(node_id)
    for label in changed:
        if label not in ids:
            ids[label] = after.new_id(label)
            after.add(_blank(ids[label], label, _kind(about[label])))
            after.change(ids[label], label=label)
    for label, triple in moved.items():
        after.move(ids[label], ids[triple.value if triple.edge == "IS_INSIDE" else triple.subject])
        if how := _EQUIPPED.get(triple.edge):
            set_equipped(after, ids[label], how)
        else:
            after.change(ids[label], equipped=None)
    # Equipment shifts its holder's levels, but here the triples have the last word.
    for label in about:
        if label in changed or ids[label] in after.changed:
            _describe(after, after[ids[label]], about[label])
    return verdict, after


def _kind(triples: list[Triple]) -> str:
    return next(value for _, edge, value in triples if edge == "IS_TYPE")


def _obstacle(world: World, ids: dict[str, str], about: dict[str, list[Triple]]) -> str | None:
    """What a graph allows but a whole world does not."""
    for label, node_id in ids.items():
        kind = world[node_id].kind
        if (label in about and _kind(about[label]) != kind) or (label not in about and kind == "room"):
            return f"The {kind} '{label}' cannot stop being a {kind}."
    for triples in about.values():
        for subject, edge, value in triples:
            if edge == "IS_INSIDE" and value not in about:
                return f"It leaves '{subject}' inside '{value}', which does not exist."
    return None


def _blank(node_id: str, name: str, kind: str) -> Node:
    if kind == "room":
        return new_room(node_id, name)
    return new_character(node_id, name, VOID) if kind == "character" else new_object(node_id, name, VOID)


def _describe(world: World, node: Node, triples: list[Triple]) -> None:
    values = {edge: value for _, edge, value in triples}
    flags = frozenset(flag for flag, edge in FLAG_EDGES.items() if values.get(edge) == "true")
    levels = {key: float(values[edge]) for edge, key in LEVEL_EDGES.items() if edge in values}
    world.change(
        node.id,
        flags=flags,
        attributes=tuple(value for _, edge, value in triples if edge == "HAS_ATTRIBUTE"),
        space=max(node.space, CONTAINER_SIZE) if (flags - node.flags) & HOLLOW else node.space,
        properties={**node.properties, **levels, "dead": values.get("IS_DEAD") == "true"},
        **{field: values.get(edge, "") for edge, field in PROSE_EDGES.items()},
    )
