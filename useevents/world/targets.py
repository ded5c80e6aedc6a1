"""Finding each verb's targets among the nodes that its words match."""

from collections.abc import Callable

from useevents.world.state import Node
from useevents.world.turn import Turn
from useevents.world.vocabulary import HOLLOW, Flag
from useevents.world.wording import Refusal

Targets = tuple[Node, ...]


def _suitable(nodes: list[Node], words: str, test: Callable[[Node], object], reason: str) -> list[Node]:
    if found := [node for node in nodes if test(node)]:
        return found
    raise Refusal(reason, nodes[0]) if nodes else Refusal("missing", text=words)


def _characters(turn: Turn, words: str) -> list[Node]:
    return _suitable(turn.on_floor(words), words, lambda node: node.kind == "character", "not_character")


def _containers(turn: Turn, words: str) -> list[Node]:
    return _suitable(turn.nearby(words), words, lambda node: node.flags & HOLLOW, "not_container")


def _loose(items: list[Node], words: str) -> Node:
    return _suitable(items, words, lambda node: not node.equipped, "equipped")[0]


def _gettable(items: list[Node], words: str) -> Node:
    return _suitable(items, words, lambda node: "gettable" in node.flags, "not_gettable")[0]


def _take_from(
    turn: Turn, words: str, holders: list[Node], choose: Callable[[list[Node], str], Node]
) -> Targets:
    items = [item for holder in holders for item in turn.inside(holder, words)]
    if not items:
        raise Refusal("not_inside", text=words)
    item = choose(items, words)
    return item, turn.before[item.container]


def on_floor(turn: Turn, words: str) -> Targets:
    return _gettable(turn.inside(turn.room, words), words), turn.room


def in_container(turn: Turn, words: str, container: str) -> Targets:
    return _take_from(turn, words, _containers(turn, container), _gettable)


def on_victim(turn: Turn, words: str, victim: str) -> Targets:
    return _take_from(turn, words, _characters(turn, victim), _loose)


def carried(turn: Turn, words: str) -> Targets:
    return (_loose(turn.held(words), words),)


def carried_and_container(turn: Turn, words: str, container: str) -> Targets:
    return *carried(turn, words), _containers(turn, container)[0]


def carried_and_character(turn: Turn, words: str, recipient: str) -> Targets:
    return *carried(turn, words), _characters(turn, recipient)[0]


def held_with(*flags: Flag) -> Callable[[Turn, str], Targets]:
    def find(turn: Turn, words: str) -> Targets:
        return (_suitable(turn.held(words), words, lambda node: node.flags & {*flags}, f"not_{flags[0]}")[0],)

    return find


def equipment(turn: Turn, words: str) -> Targets:
    items = turn.held(words)
    return (next((item for item in items if item.equipped is not False), items[0]),)


def character(turn: Turn, words: str) -> Targets:
    return (_characters(turn, words)[0],)


def anything(turn: Turn, words: str) -> Targets:
    if found := turn.nearby(words):
        return (found[0],)
    raise Refusal("missing", text=words)


def next_room(turn: Turn, words: str) -> Targets:
    if found := turn.rooms(words):
        return (found[0],)
    raise Refusal("no_path", text=words)


def tool_and_target(turn: Turn, words: str, target: str) -> Targets:
    """As in LIGHT, a target that matches nothing is the actor."""
    return turn.held(words)[0], next(iter(turn.nearby(target)), turn.actor)
