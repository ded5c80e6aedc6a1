"""The GameText: what a player is told about where they are."""

from collections.abc import Collection, Iterator
from typing import Literal, NamedTuple

from useevents.world.state import Node, World, plain
from useevents.world.triples import holding_edge
from useevents.world.vocabulary import HOLDING_EDGES
from useevents.world.wording import Subject, definite, indefinite, listed, sentence

_HOLDING = dict(zip(HOLDING_EDGES, ("carrying", "wearing", "wielding"), strict=True))


class Line(NamedTuple):
    kind: Literal["prose", "listing"]
    """Prose is a description or a persona; a listing says who or what is where."""
    text: str


def game_text(world: World, actor: str) -> str:
    return "\n".join(line.text for line in game_text_lines(world, actor))


def game_text_lines(world: World, actor: str, hidden_nodes: Collection[str] = ()) -> list[Line]:
    """The room, who and what is in it, its exits, and the player's own persona and belongings.

    `hidden_nodes` are ids to leave out.
    """
    player = world[actor]
    room = world[player.container]
    present = [node for node in world.children(room.id) if node.id != actor and node.id not in hidden_nodes]
    lines = [Line("listing", f"You are {definite(player)}.")]
    if player.persona:
        lines.append(Line("prose", plain(player.persona)))
    lines.append(Line("listing", f"You find yourself in {definite(room)}."))
    if room.description:
        lines.append(Line("prose", plain(room.description)))
    for opening, names in (
        ("Around you:", [indefinite(node) for node in present if node.kind == "object"]),
        ("With you:", [definite(node) for node in present if node.kind == "character"]),
        ("Ways out:", [plain(way.label) or definite(world[way.to]) for way in room.exits]),
    ):
        if names:
            lines.append(Line("listing", f"{opening} {listed(names)}."))
    lines += (Line("listing", text) for text in belongings(world, player, "You are", hidden_nodes))
    return lines


def belongings(world: World, holder: Node, subject: str, hidden_nodes: Collection[str] = ()) -> Iterator[str]:
    items = [world.nodes[item] for item in holder.contents if item not in hidden_nodes]
    by_edge: dict[str, list[str]] = {}
    for item in items:
        by_edge.setdefault(holding_edge(item), []).append(indefinite(item))
    for edge, verb in _HOLDING.items():
        if edge in by_edge:
            yield f"{subject} {verb} {listed(by_edge[edge])}."


def close_look(world: World, node: Node) -> list[str]:
    """The sentences that a player reads on examining something."""
    return [text for text in (plain(node.description), *contents(world, node)) if text]


def contents(world: World, node: Node) -> Iterator[str]:
    if node.kind == "character":
        yield from belongings(world, node, sentence(f"{Subject(node):is}"))
    elif node.kind == "object" and node.contents:
        yield sentence(f"{Subject(node):holds} {listed([*map(indefinite, world.children(node.id))])}.")


def details(world: World, actor: str, named: Collection[str]) -> Iterator[str]:
    """What GameText leaves out and an action's outcome may rest on, about the things with these labels.

    It is all that the Graph says of them but their flags, which are for common sense to supply.
    """
    nodes = [node for node in world.subtree(world[actor].container) if node.label in named]
    for holder_id in {node_id: None for node in nodes for node_id in (node.container, node.id)}:
        if holder_id != actor and (holder := world.nodes.get(holder_id)) and holder.contents:
            yield from contents(world, holder)
    for node in nodes:
        if node.attributes:
            yield sentence(f"{Subject(node):is} {listed([*map(plain, node.attributes)])}.")
        if node.kind == "character" and node.id != actor:
            yield sentence(f"{Subject(node):has} {node.properties['health']:g} health.")
    if any(node.kind == "object" for node in nodes):
        yield f"You have {world[actor].properties['health']:g} health."
    for node in nodes:
        if node.kind != "room" and (description := plain(node.description)):
            yield f"{node.label}: {description}"
