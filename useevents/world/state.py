"""The world: a tree of rooms, characters and objects, keyed by ids that never change."""

import re
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from itertools import count
from typing import Any, Literal, NamedTuple

from useevents.events import Event, one_line
from useevents.world.vocabulary import RESERVED_WORDS, Flag

VOID = "VOID"
"""The container of rooms and of whatever is out of play. It has no node."""

NodeKind = Literal["room", "character", "object"]
NOTHING: Mapping[str, Any] = {}

_RESERVED = re.compile("|".join(RESERVED_WORDS))


@lru_cache(maxsize=1 << 14)
def plain(text: str) -> str:
    """Text that cannot pass for triple syntax: on one line, with reserved words in lower case."""
    return _RESERVED.sub(lambda word: word[0].lower(), one_line(text))


class Exit(NamedTuple):
    to: str
    label: str
    description: str = ""
    locked: bool = False


class Node(NamedTuple):
    """A room, character or object. Nodes are immutable, so copies of a world share them."""

    id: str
    kind: NodeKind
    name: str
    container: str = VOID
    contents: tuple[str, ...] = ()
    label: str = ""
    """What triples call it: the name, with a number if another node has that name. The world sets it."""
    prefix: str = ""
    aliases: tuple[str, ...] = ()
    description: str = ""
    backstory: str = ""
    persona: str = ""
    flags: frozenset[Flag] = frozenset()
    attributes: tuple[str, ...] = ()
    size: float = 1
    space: float = 0
    """Remaining capacity."""
    equipped: str | bool | None = None
    """"wear" or "wield". World files may also say true or false."""
    exits: tuple[Exit, ...] = ()
    properties: Mapping[str, Any] = NOTHING
    """Everything else, under LIGHT's names: health, stats, on_use and so on."""
    source: Mapping[str, Any] = NOTHING
    """Its entry in the world file, kept so that saving loses nothing."""


class World:
    """Nodes by id, and the events that can be played on them. Copying is cheap."""

    __slots__ = ("changed", "created", "events", "header", "nodes")

    def __init__(
        self, nodes: Iterable[Node] = (), events: Iterable[Event] = (), header: Mapping[str, Any] = NOTHING
    ) -> None:
        """Take nodes whose `container` and `contents` already agree."""
        self.nodes: dict[str, Node] = {}
        self.events = tuple(events)
        self.header = header
        """The world file's own fields, such as its title."""
        self.changed: dict[str, bool] = {}
        """Ids written since this world was made or copied, and whether their triples may differ."""
        self.created = 0
        """How many ids have been given out. LIGHT ends each new id with this count."""
        taken: set[str] = set()
        candidates: dict[str, Iterator[str]] = {}
        for node in nodes:
            labels = candidates.setdefault(node.name, _labels(node))
            label = next(label for label in labels if label.casefold() not in taken)
            taken.add(label.casefold())
            self.nodes[node.id] = node if node.label == label else node._replace(label=label)

    def __getitem__(self, node_id: str) -> Node:
        return self.nodes[node_id]

    def __contains__(self, node_id: str) -> bool:
        return node_id in self.nodes

    def __iter__(self) -> Iterator[Node]:
        return iter(self.nodes.values())

    def copy(self) -> "World":
        twin = World.__new__(World)
        twin.nodes, twin.events, twin.header, twin.changed = self.nodes.copy(), self.events, self.header, {}
        twin.created = self.created
        return twin

    def of_kind(self, kind: NodeKind) -> list[Node]:
        return [node for node in self if node.kind == kind]

    def children(self, node_id: str) -> list[Node]:
        nodes = self.nodes
        return [nodes[child] for child in nodes[node_id].contents]

    def subtree(self, node_id: str) -> Iterator[Node]:
        """A node and all that is in it, depth first."""
        nodes, pending = self.nodes, [node_id]
        while pending:
            yield (node := nodes[pending.pop()])
            if node.contents:
                pending += node.contents[::-1]

    def scene(self, room_id: str) -> "World":
        """One room as a world of its own, with namesakes numbered afresh. Its exits lead to empty rooms."""
        room = self.nodes[room_id]
        beyond = [
            self.nodes[way.to]._replace(contents=(), exits=()) for way in room.exits if way.to != room_id
        ]
        return World([*self.subtree(room_id), *beyond], self.events)

    def new_id(self, name: str) -> str:
        while True:
            node_id = f"{name.lower()}_{self.created}"
            self.created += 1
            if node_id not in self.nodes:
                return node_id

    def change(self, node_id: str, **fields: Any) -> None:
        """Set fields other than `name`, `container` and `contents`, which have methods of their own."""
        self._write(self.nodes[node_id]._replace(**fields))

    def set_properties(self, node_id: str, **values: Any) -> None:
        self.change(node_id, properties={**self.nodes[node_id].properties, **values})

    def add(self, node: Node) -> None:
        """Put a new, empty node in its `container`."""
        self._write(node._replace(label=self._free_label(node)))
        self._attach(node, node.container)

    def replace(self, node: Node) -> None:
        """Put a node in the place of the one with its id."""
        old = self.nodes[node.id]
        self._write(node._replace(container=old.container, contents=old.contents, label=old.label))
        if node.name != old.name:
            self.rename({node.id: node.name})

    def rename(self, names: Mapping[str, str]) -> None:
        """Give new names by id, all at once, so that one node can take the name that another gives up."""
        for node_id, name in names.items():
            self.change(node_id, name=name, label="")
        for node_id in names:
            node = self.nodes[node_id]
            self.change(node_id, label=self._free_label(node))
            self.changed.update(dict.fromkeys(node.contents, True))

    def move(self, node_id: str, destination: str) -> None:
        node = self.nodes[node_id]
        self._detach(node)
        self._attach(node, destination)
        self._write(node._replace(container=destination))

    def remove(self, node_id: str) -> None:
        """Take a node, and all that is in it, out of the world."""
        self._detach(self.nodes[node_id])
        for node in list(self.subtree(node_id)):
            del self.nodes[node.id]
            self.changed[node.id] = True

    def _write(self, node: Node) -> None:
        self.nodes[node.id] = node
        self.changed[node.id] = True

    def _attach(self, node: Node, parent_id: str) -> None:
        if parent_id != VOID:
            parent = self.nodes[parent_id]
            self._refill(parent, (*parent.contents, node.id), parent.space - node.size)

    def _detach(self, node: Node) -> None:
        if node.container != VOID:
            parent = self.nodes[node.container]
            place = parent.contents.index(node.id)
            contents = parent.contents[:place] + parent.contents[place + 1 :]
            self._refill(parent, contents, parent.space + node.size)

    def _refill(self, parent: Node, contents: tuple[str, ...], space: float) -> None:
        self.nodes[parent.id] = parent._replace(contents=contents, space=space)
        self.changed.setdefault(parent.id, False)

    def _free_label(self, node: Node) -> str:
        taken = {other.label.casefold() for other in self}
        return next(label for label in _labels(node) if label.casefold() not in taken)


def _labels(node: Node) -> Iterator[str]:
    name = plain(node.name) or node.kind
    yield name
    yield from (f"{name} #{number}" for number in count(2))
