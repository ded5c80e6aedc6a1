"""Playing a world's USEEVENTS, by their phrase, or as "use x with y" or "use x"."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from useevents.events import ACTOR, Event, one_line
from useevents.world.effects import apply_event, unmet_requirement
from useevents.world.parsing import forgiving_commands, matches, splits
from useevents.world.state import Node, World, plain
from useevents.world.turn import Turn
from useevents.world.wording import Refusal, definite

_NOISE = re.compile(r"\b(?:the|an?)\b|[^\w\s]")


class Cast(NamedTuple):
    """An event, and the ids of the objects that play its primary and any secondary."""

    event: Event
    keys: dict[str, str]


@lru_cache(maxsize=1 << 16)
def _gist(phrase: str) -> str:
    """A phrase without its letter case, articles and punctuation."""
    return " ".join(_NOISE.sub(" ", phrase.casefold()).split()) or phrase.strip()


def casts(world: World, actor: Node) -> Iterator[Cast]:
    """Every event whose objects are in the actor's hands or on the floor, requirements met or not."""
    if not world.events:
        return
    by_name: dict[str, list[Node]] = {}
    for node in _in_reach(world, actor):
        by_name.setdefault(one_line(node.name).lower(), []).append(node)

    for event in world.events:
        for primary in by_name.get(event.primary.name.lower(), ()):
            if event.secondary is None:
                yield Cast(event, {"primary": primary.id})
                continue
            for secondary in by_name.get(event.secondary.name.lower(), ()):
                if primary is not secondary:
                    yield Cast(event, {"primary": primary.id, "secondary": secondary.id})


def meant_casts(world: World, actor: Node, text: str) -> list[Cast]:
    """The casts that typed text could mean, best first."""
    available = list(casts(world, actor)) if world.events else []
    if not available:
        return []
    # Objects that were staged for an event play it before their namesakes do.
    available.sort(key=lambda cast: -_staged_objects(world, cast))
    gist = _gist(one_line(text))
    if by_phrase := [cast for cast in available if _gist(cast.event.phrase) == gist]:
        return by_phrase
    in_reach = _in_reach(world, actor)
    for command in forgiving_commands(text, actor):
        if command.verb != "use":
            continue
        for sides in splits(command):
            first, second = (_best_matches(words, in_reach) for words in sides)
            found = [
                cast
                for primaries, secondaries in ((first, second), (second, first))
                for cast in available
                if cast.keys["primary"] in primaries and cast.keys.get("secondary") in secondaries
            ]
            if found:
                return found
        # LIGHT reads "use x" as using it on oneself.
        alone = _best_matches(command.words.removesuffix(f" with {actor.name}"), in_reach)
        if found := [c for c in available if c.event.secondary is None and c.keys["primary"] in alone]:
            return found
    return []


def perform_event(turn: Turn, candidates: list[Cast]) -> None:
    """Play the first cast whose requirements are met."""
    reasons = []
    for event, keys in candidates:
        if reason := unmet_requirement(turn.world, turn.actor.id, event, keys):
            reasons.append(reason)
            continue
        apply_event(turn.edit(), turn.actor.id, event, keys)
        turn.targets = tuple(keys.values())
        turn.narrate(plain(event.narration), plain(event.external.replace(ACTOR, definite(turn.actor))))
        return
    raise Refusal("unmet", text=reasons[0])


def _staged_objects(world: World, cast: Cast) -> int:
    return sum(world[node_id].properties.get("staged_for") == cast.event.id for node_id in cast.keys.values())


def _in_reach(world: World, actor: Node) -> list[Node]:
    return [
        node for node in world.children(actor.container) + world.children(actor.id) if node.kind == "object"
    ]


def _best_matches(words: str, nodes: list[Node]) -> set[str]:
    """The best match and its namesakes; a numbered label such as "rope #2" matches that node alone."""
    found = matches(words, nodes, None, forgiving=True)
    return {node.id for node in found if node.name.lower() == found[0].name.lower()}
