"""Replaying recorded episodes, with changes reported as in recordings of the LIGHT engine."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from random import Random
from typing import Any

from pydantic import BaseModel, ValidationError

from useevents.errors import UserError, describe_invalid
from useevents.files import read_jsonl
from useevents.world.actions import Outcome, act
from useevents.world.nodes import corpse_id
from useevents.world.simulation import find_actor
from useevents.world.state import VOID, Node, World
from useevents.world.vocabulary import HOLLOW

_PROPERTIES = (
    "health",
    "dead",
    "dexterity",
    "num_wearable_items",
    "num_wieldable_items",
    "attack",
    "damage",
    "defense",
)

Change = dict[str, Any]


class _Step(BaseModel):
    action: str


class _Episode(BaseModel):
    actor: str
    steps: list[_Step]


def replay_file(world: World, path: Path, rng: Random) -> Iterator[dict[str, Any]]:
    """Each episode of a JSON-lines file, played from the same starting world."""
    for number, record in read_jsonl(path):
        try:
            episode = _Episode.model_validate(record)
            actor = find_actor(world, episode.actor)
        except ValidationError as error:
            raise UserError(
                f"{path} line {number}: {describe_invalid(error)}. An episode needs an actor, and steps that "
                "each have an action."
            ) from None
        except UserError as error:
            raise UserError(f"{path} line {number}: {error}") from None
        yield {
            "actor": actor,
            "steps": list(replay(world, actor, (step.action for step in episode.steps), rng)),
        }


def replay(world: World, actor: str, actions: Iterable[str], rng: Random) -> Iterator[dict[str, Any]]:
    """One step for each action, read as LIGHT reads it."""
    for action in actions:
        outcome = act(world, actor, action, rng, forgiving=False)
        yield {
            "action": action,
            "ok": outcome.ok,
            "changes": list(_changes(world, outcome)) if outcome.world is not world else [],
            "random": outcome.random,
            "update": outcome.update,
            "narration": outcome.narration,
            "external": outcome.external,
        }
        world = outcome.world


def _changes(before: World, outcome: Outcome) -> Iterator[Change]:
    after = outcome.world
    for node_id in sorted(after.changed):
        old, new = before.nodes.get(node_id), after.nodes.get(node_id)
        if old is None:
            if new:
                yield {"node": node_id, "field": "created", "before": None, "after": _summary(new)}
            continue
        was = _state(old)
        if new:
            now = _state(new)
        elif old.kind == "character":
            space = after[corpse_id(node_id)].space
            now = {**was, "contain_size": space, "health": 0, "dead": True, "removed": True}
        elif node_id in outcome.targets:
            now = {**was, "container": VOID, "removed": True}
        else:
            # LIGHT leaves the contents of an eaten object inside it.
            continue
        for field, value in now.items():
            if value != was[field]:
                yield {"node": node_id, "field": field, "before": was[field], "after": value}


def _state(node: Node) -> dict[str, Any]:
    return {
        "container": node.container,
        "equipped": node.equipped,
        "size": node.size,
        "contain_size": node.space,
        **{key: node.properties.get(key) for key in _PROPERTIES},
        "remaining_uses": [rule.get("remaining_uses", "inf") for rule in node.properties.get("on_use") or ()],
        "removed": False,
    }


def _summary(node: Node) -> dict[str, Any]:
    dead = node.properties["dead"]
    return {
        "name": node.name,
        "name_prefix": node.prefix,
        **({} if dead else {"desc": node.description}),
        "container": node.container,
        "size": node.size,
        "contain_size": node.space,
        **{flag: flag in node.flags for flag in ("gettable", "food", "drink", "wearable", "wieldable")},
        "is_container": bool(node.flags & HOLLOW),
        "dead": dead,
    }
