"""LIGHT world files."""

import json
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, Field, ValidationError

from useevents.errors import UserError, describe_invalid, require_format
from useevents.events import Event
from useevents.files import atomic_file, read_json
from useevents.world.light_nodes import EXTENSION, read_node, write_node
from useevents.world.simulation import execution_problems
from useevents.world.state import VOID, Node, NodeKind, World

WORLD_FORMAT_VERSION = 1
_LISTS: dict[str, NodeKind] = {"rooms": "room", "agents": "character", "objects": "object"}


class _Extension(BaseModel):
    format_version: Literal[1] = 1
    events: list[Event] = []


class _WorldFile(BaseModel):
    rooms: list[str]
    agents: list[str]
    objects: list[str]
    nodes: dict[str, dict[str, Any]]
    extension: _Extension = Field(_Extension(), alias=EXTENSION)


def is_world(data: Any) -> bool:
    return isinstance(data, dict) and "nodes" in data


def load_world(path: str | Path) -> World:
    return read_world(read_json(Path(path)), str(path))


def read_world(data: Any, where: str = "The world") -> World:
    """A world from the parsed JSON of a world file; `where` names the file in errors."""
    if not is_world(data):
        raise UserError(f"{where} is not a LIGHT world: it needs 'rooms', 'agents', 'objects' and 'nodes'.")
    extension = data.get(EXTENSION)
    if isinstance(extension, dict):
        require_format(where, "world", extension.get("format_version"), WORLD_FORMAT_VERSION)
    try:
        file = _WorldFile.model_validate(data)
    except ValidationError as error:
        raise UserError(f"{where} is not a usable LIGHT world. Mend {describe_invalid(error)}.") from None
    for event in file.extension.events:
        if problems := execution_problems(event):
            raise UserError(f"{where}: event {event.id} does not execute. {problems[0].message}")
    nodes: dict[str, Node] = {}
    for key, kind in _LISTS.items():
        for node_id in getattr(file, key):
            if node_id not in file.nodes:
                raise UserError(f"{where} lists '{node_id}' in '{key}' but not in 'nodes'. Add or unlist it.")
            try:
                nodes[node_id] = read_node(node_id, kind, file.nodes[node_id])
            except ValidationError as error:
                raise UserError(f"{where}, node '{node_id}': mend {describe_invalid(error)}.") from None
    unlisted = {node_id: entry for node_id, entry in file.nodes.items() if node_id not in nodes}
    world = World(nodes.values(), file.extension.events, {**data, "nodes": unlisted})
    if problem := structure_problem(world):
        raise UserError(f"{where} is not a usable LIGHT world: {problem}. Mend that node.")
    return world


def structure_problem(world: World) -> str | None:
    """What keeps a world from being a tree of rooms, characters and objects, if anything."""
    for node in world:
        for other in (*node.contents, *(way.to for way in node.exits), node.container):
            if other not in world and not other == node.container == VOID:
                return f"'{node.id}' refers to '{other}', which does not exist"
        if any(world[way.to].kind != "room" for way in node.exits):
            return f"a path from '{node.id}' does not lead to a room"
        if any(child.container != node.id for child in world.children(node.id)):
            return f"'{node.id}' contains a node whose container_node is another"
        if len(set(node.contents)) < len(node.contents):
            return f"'{node.id}' contains the same node twice"
        holder = None if node.container == VOID else world[node.container].kind
        if node.kind != "object" and holder and (node.kind, holder) != ("character", "room"):
            return f"the {node.kind} '{node.id}' is inside '{node.container}'"
    placed = {node.id for root in world if root.container == VOID for node in world.subtree(root.id)}
    for node in world:
        if node.id not in placed:
            return f"'{node.id}' is inside itself, or missing from its container's contained_nodes"
    return None


def world_to_json(world: World) -> dict[str, Any]:
    data = dict(world.header)
    for key, kind in _LISTS.items():
        data[key] = [node.id for node in world.of_kind(kind)]
    data["nodes"] = {**data.get("nodes", {}), **{node.id: write_node(node) for node in world}}
    if world.events or EXTENSION in data or any(EXTENSION in entry for entry in data["nodes"].values()):
        events = [event.model_dump(mode="json") for event in world.events]
        data[EXTENSION] = {"format_version": WORLD_FORMAT_VERSION, "events": events}
    return data


def save_world(world: World, path: str | Path) -> None:
    with atomic_file(Path(path)) as file:
        file.write(json.dumps(world_to_json(world)) + "\n")
