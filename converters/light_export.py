"""Events as world files that stock LIGHT loads, with a report of what it cannot express."""

import json
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from useevents.converters.export_folder import Manifest, export_folder
from useevents.converters.light_rules import LOSSES, Loss, on_use_rule, tool_and_target
from useevents.errors import UserError
from useevents.events import Event
from useevents.parallel import chunks, mapped
from useevents.world.actions import act
from useevents.world.effects import stage_event
from useevents.world.nodes import new_character, new_room
from useevents.world.parsing import light_command, splits
from useevents.world.simulation import execution_problems
from useevents.world.state import Node, World
from useevents.world.world_files import world_to_json

EVENTS_PER_WORLD = 100
REPORT = "losses.jsonl"
REPORT_FORMAT_VERSION = 1

_FIRST_ID = 1_000_000
"""LIGHT numbers the objects that it creates from 0, and overwrites any node with the same id."""
_SPARE_NAMES = ("object-1", "object-2")


@dataclass(frozen=True)
class LightExport:
    events: int
    worlds: int
    complete: int
    """Events that stock LIGHT plays in full when they are typed as "use x with y"."""
    losses: dict[str, int]
    """How many events have each kind of loss."""

    def __str__(self) -> str:
        lines = [
            f"Events: {self.events:,}. World files: {self.worlds:,}. Played in full by stock LIGHT: "
            f"{self.complete:,}. {REPORT} lists what each event loses there."
        ]
        lines += (f"{count:>8,}  {kind}: {LOSSES[kind]}" for kind, count in self.losses.items())
        return "\n".join(lines)


def write_light_worlds(events: Iterable[Event], folder: Path) -> LightExport:
    """Write `worlds/*.json`, with a room and an actor for each event, and the loss report.

    Each file also holds its events in full, under a key that LIGHT ignores: see `load_world(path).events`.
    """
    kinds: Counter[str] = Counter()
    count = complete = worlds = 0
    batches = enumerate(chunks(events, EVENTS_PER_WORLD), 1)
    with (
        export_folder(folder, Manifest(kind="light")) as staging,
        (staging / REPORT).open("w", encoding="utf-8") as report,
    ):
        (staging / "worlds").mkdir()
        for name, world, lines in mapped(_world_file, batches, 1):
            (staging / name).write_text(world + "\n", encoding="utf-8")
            worlds, count = worlds + 1, count + len(lines)
            for line in lines:
                lost = dict.fromkeys(loss["kind"] for loss in line["lost"]).keys()
                kinds.update(lost)
                complete += lost <= {"phrase"}
                report.write(json.dumps(line) + "\n")
    return LightExport(count, worlds, complete, dict(kinds.most_common()))


def _world_file(batch: tuple[int, list[Event]]) -> tuple[str, str, list[dict[str, Any]]]:
    """Its name, its text and its lines of the report."""
    number, events = batch
    name = f"worlds/useevents-{number:04}.json"
    nodes: list[Node] = []
    lines = []
    for index, event in enumerate(events):
        room, line = _exhibit(event, index)
        nodes += room
        lines.append({"format_version": REPORT_FORMAT_VERSION, "id": event.id, "world": name, **line})
    return name, json.dumps(world_to_json(World(nodes, events, {"title": f"USEEVENTS {number}"}))), lines


def _exhibit(event: Event, index: int) -> tuple[World, dict[str, Any]]:
    """A room in which the event is ready to play, and its line of the report."""
    if problems := execution_problems(event):
        raise UserError(f"Event {event.id} does not execute. {problems[0].message}")
    room, actor = f"room:{index}", f"actor:{index}"
    empty = World([new_room(room, f"workroom number {index + 1}", "A bare room.")._replace(prefix="the")])
    empty.add(
        new_character(actor, "adventurer", room, "A curious traveller.", "I try things out.")._replace(
            prefix="the"
        )
    )
    empty.created = _FIRST_ID + 2 * index
    world, keys = stage_event(empty, actor, event)
    if event.held == "none":
        return world, {
            "actor": actor,
            "command": None,
            "lost": [Loss("nothing_held", event.phrase)._asdict()],
        }
    rule, losses = on_use_rule(world, actor, event, keys)
    used = tuple(keys[role] for role in tool_and_target(event))
    world.set_properties(used[0], on_use=[rule])
    command = _make_typeable(world, actor, used)
    if event.phrase.lower() != command.lower():
        losses.insert(0, Loss("phrase", event.phrase))
    return world, {"actor": actor, "command": command, "lost": [loss._asdict() for loss in losses]}


def _make_typeable(world: World, actor: str, used: tuple[str, ...]) -> str:
    """Give the objects aliases that survive LIGHT's parser, and return what to type."""
    names = [world[node_id].name for node_id in used]
    command = f"use {' with '.join(names)}"
    as_parsed = next(splits(light_command(command, world[actor])), names)
    for node_id, *aliases in zip(used, names, as_parsed, _SPARE_NAMES, strict=False):
        world.change(node_id, aliases=tuple(dict.fromkeys(aliases)), prefix="the")
    # LIGHT picks at random between namesakes.
    are_distinct = len({name.lower() for name in names}) == len(names)
    if are_distinct and act(world, actor, command, forgiving=False).targets[: len(used)] == used:
        return command
    return f"use {' with '.join(_SPARE_NAMES[: len(used)])}"
