"""The Graph: a world flattened into triples, and the update between two worlds."""

from collections.abc import Iterable
from itertools import compress
from operator import attrgetter
from typing import NamedTuple

from useevents.world.state import VOID, Node, World, plain
from useevents.world.vocabulary import ADD, DEL, FLAG_EDGES, LEVEL_EDGES, NO_MUTATION, PROSE_EDGES, Flag

_described = attrgetter("label", "kind", *PROSE_EDGES.values(), "flags", "attributes", "properties")
"""What a node's triples depend on, but for its location. Most actions change only that."""


class Triple(NamedTuple):
    subject: str
    edge: str
    value: str

    def __str__(self) -> str:
        return f"{self.subject} {self.edge} {self.value}"


def holding_edge(node: Node) -> str:
    """How a character that has this object has it."""
    if not node.equipped:
        return "IS_CARRYING"
    if node.equipped == "wear" or (node.equipped != "wield" and "wieldable" not in node.flags):
        return "IS_WEARING"
    return "IS_WIELDING"


def location_triple(world: World, node: Node) -> Triple:
    parent = world[node.container]
    if parent.kind == "character":
        return Triple(parent.label, holding_edge(node), node.label)
    return Triple(node.label, "IS_INSIDE", parent.label)


def flag_triple(node: Node, flag: Flag) -> Triple:
    """Whether a flag is set. The Graph itself lists only the true ones."""
    return Triple(node.label, FLAG_EDGES[flag], "true" if flag in node.flags else "false")


def node_triples(world: World, node: Node) -> list[Triple]:
    """All that the Graph says about one node, its location first. A holder's triples omit what it holds."""
    label = node.label
    triples = [] if node.container == VOID else [location_triple(world, node)]
    triples.append(Triple(label, "IS_TYPE", node.kind))
    for edge, field in PROSE_EDGES.items():
        if (text := getattr(node, field)) and (value := plain(text)):
            triples.append(Triple(label, edge, value))
    if node.flags:
        triples += [Triple(label, edge, "true") for flag, edge in FLAG_EDGES.items() if flag in node.flags]
    if node.attributes:
        triples += [
            Triple(label, "HAS_ATTRIBUTE", value) for value in dict.fromkeys(map(plain, node.attributes))
        ]
    if node.properties.get("dead"):
        triples.append(Triple(label, "IS_DEAD", "true"))
    if node.kind == "character":
        triples += [Triple(label, edge, f"{node.properties[key]:g}") for edge, key in LEVEL_EDGES.items()]
    return triples


def graph(world: World, root: str | None = None) -> list[Triple]:
    """The Graph of one room, depth first, or of the whole world."""
    nodes = world if root is None else world.subtree(root)
    return [triple for node in nodes for triple in node_triples(world, node)]


def graph_update(before: World, after: World) -> list[str]:
    """The lines that turn one Graph into the other. `after` is a changed copy of `before`."""
    old: dict[Triple, None] = {}
    new: dict[Triple, None] = {}
    for node_id in compress(after.changed, after.changed.values()):
        was, now = before.nodes.get(node_id), after.nodes.get(node_id)
        if was and now and was.container != VOID != now.container and _described(was) == _described(now):
            old[location_triple(before, was)] = new[location_triple(after, now)] = None
            continue
        old.update(dict.fromkeys(node_triples(before, was) if was else ()))
        new.update(dict.fromkeys(node_triples(after, now) if now else ()))
    return update_lines((triple for triple in new if triple not in old), (t for t in old if t not in new))


def update_lines(added: Iterable[Triple], deleted: Iterable[Triple]) -> list[str]:
    lines = [f"{ADD} {triple}" for triple in added] + [f"{DEL} {triple}" for triple in deleted]
    return lines or [NO_MUTATION]
