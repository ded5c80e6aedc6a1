"""From typed text to a verb, and from words to the nodes that they name."""

from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

from useevents.events import one_line
from useevents.world.state import Node, World
from useevents.world.vocabulary import EMOTES

_SYNONYMS = {
    "take": "get",
    "unwield": "remove",
    "ex": "examine",
    "inspect": "examine",
    "l": "look",
    "i": "inventory",
    "inv": "inventory",
}
_COMPASS = {"n": "north", "e": "east", "s": "south", "w": "west", "u": "up", "d": "down"}
_SHORTHANDS = {
    **{letter: f"go {letter}" for letter in "nesw"},
    **{emote: f"emote {emote}" for emote in EMOTES},
    "go to": "go",
    "ex self": "inventory",
    "examine self": "inventory",
}
_ARTICLES = ("the", "a", "an")
_EARLY_WORDS = 5
_FILLERS = (
    ("go to ", "go "),
    *((f"{word} {article} ", f"{word} ") for word in ("to", "from", "with") for article in ("the", "a")),
)
CONNECTIVES = {
    "get": ("from",),
    "steal": ("from",),
    "put": ("in", "on", "into", "onto"),
    "give": ("to",),
    "use": ("with",),
}
"""The words that part a verb's two targets."""


class Command(NamedTuple):
    verb: str
    words: str


def light_command(text: str, actor: Node) -> Command:
    """Read text as LIGHT does. It drops early articles, so "get ship in a bottle" finds no such ship."""
    return _as_light(text, actor.name)


def _as_light(text: str, actor: str) -> Command:
    text = text.replace("“", '"').replace("”", '"')
    if '"' not in text:
        words = [word for at, word in enumerate(text.split()) if at >= _EARLY_WORDS or word not in _ARTICLES]
        text = " ".join(words)
        for filler, shorter in _FILLERS:
            text = text.replace(filler, shorter)
        if words[:1] == ["use"] and "with" not in words:
            text += f" with {actor}"
    return _command(text)


def forgiving_commands(text: str, actor: Node) -> Iterator[Command]:
    """The readings to try in turn: as typed, then without articles or a closing full stop."""
    return iter(_readings(text, actor.name))


@lru_cache(maxsize=1 << 12)
def _readings(text: str, actor: str) -> tuple[Command, ...]:
    typed = _command(text := one_line(text))
    if typed.verb == "say":
        return (typed,)
    return Command(typed.verb, typed.words.lower()), _as_light(text.lower().rstrip(".!"), actor)


def _command(text: str) -> Command:
    text = f"say {text}" if text.startswith('"') else _SHORTHANDS.get(text, text)
    verb, _, words = " ".join(text.split()).partition(" ")
    verb = _SYNONYMS.get(verb.lower(), verb.lower())
    return Command(verb, _COMPASS.get(words, words) if verb == "go" else words)


def splits(command: Command) -> Iterator[tuple[str, str]]:
    """Every way to read the words as two targets, since a name may itself hold "in" or "with"."""
    for connective in CONNECTIVES.get(command.verb, ()):
        joint = f" {connective} "
        parts = command.words.split(joint)
        for at in range(1, len(parts)):
            yield joint.join(parts[:at]), joint.join(parts[at:])


def matches(words: str, nodes: Iterable[Node], seen_from: Node | None, *, forgiving: bool) -> list[Node]:
    """The nodes whose names contain the words, shortest name first; a room goes by its exit's label.

    If `forgiving`, a node whose label in the Graph is exactly the words comes before all others.
    """
    query = words.lower()
    if not query.strip():
        return []
    exits = {way.to: way.label for way in seen_from.exits} if seen_from else {}
    ranked = []
    for node in nodes:
        name = exits.get(node.id, node.name)
        if query not in _all_names(name, node.name, node.label, node.aliases):
            continue
        if forgiving and query == node.label.lower():
            ranked.append((0, 0, node))
        elif query in _plural(name):
            ranked.append((1, len(name), node))
        elif lengths := [len(alias) for alias in node.aliases or (node.name,) if query in _plural(alias)]:
            ranked.append((2, min(lengths), node))
    ranked.sort(key=lambda entry: (entry[0], entry[1], entry[2].id))
    return [node for _, _, node in ranked]


def _plural(name: str) -> str:
    return f"{name.lower()}s"


@lru_cache(maxsize=1 << 14)
def _all_names(view: str, name: str, label: str, aliases: tuple[str, ...]) -> str:
    """One text to search, which rules out most nodes at once."""
    return "\n".join(map(_plural, (view, name, label, *aliases)))


def nodes_in_words(world: World, actor: Node, text: str) -> Iterator[Node]:
    """Whatever in the room the text could mean, in reach or not."""
    room = world[actor.container]
    nodes = [*world.subtree(room.id), *[world[way.to] for way in room.exits]]
    exits = {way.to: way.label for way in room.exits}
    names = [_all_names(exits.get(node.id, node.name), node.name, node.label, node.aliases) for node in nodes]
    everything = "\n".join(names)
    for words in _fragments(text, actor.name):
        if (query := words.lower()) in everything:
            likely = [node for node, own in zip(nodes, names, strict=True) if query in own]
            yield from matches(words, likely, room, forgiving=True)
        if words == "room":
            yield room


@lru_cache(maxsize=1 << 12)
def _fragments(text: str, actor: str) -> tuple[str, ...]:
    """The parts of a text that could be a name."""
    fragments = {
        words: None
        for command in dict.fromkeys(_readings(text, actor))
        if command.verb not in ("say", "emote")
        for words in (command.words, *(side for sides in splits(command) for side in sides))
    }
    return tuple(fragments)
