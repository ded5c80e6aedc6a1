"""The GameText: what a player is told about where they are."""

from collections.abc import Collection, Iterator
from typing import Literal, NamedTuple

from useevents.world.state import Node, World, plain
from useevents.world.triples import holding_edge
from useevents.world.vocabulary import HOLDING_EDGES
from useevents.world.wording import definite, indefinite, listed, sentence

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
    items = [item for item in world.children(holder.id) if item.id not in hidden_nodes]
    for edge, verb in _HOLDING.items():
        if names := [indefinite(item) for item in items if holding_edge(item) == edge]:
            yield f"{subject} {verb} {listed(names)}."


def close_look(world: World, node: Node) -> list[str]:
    """The sentences that a player reads on examining something."""
    name = sentence(definite(node))
    sentences = [plain(node.description)]
    if node.kind == "character":
        sentences += belongings(world, node, f"{name} is")
    elif node.kind == "object" and node.contents:
        sentences.append(f"{name} holds {listed([indefinite(item) for item in world.children(node.id)])}.")
    return [text for text in sentences if text]
