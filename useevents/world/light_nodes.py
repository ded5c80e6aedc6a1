"""Nodes to and from their entries in a LIGHT world file."""

from collections.abc import Mapping
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field

from useevents.world.nodes import (
    CHARACTER_PROPERTIES,
    CHARACTER_SIZE,
    CHARACTER_SPACE,
    CONTAINER_SIZE,
    ROOM_SPACE,
    object_properties,
)
from useevents.world.state import VOID, Exit, Node, NodeKind
from useevents.world.vocabulary import HOLLOW, Flag

EXTENSION = "useevents"
"""The key, in a world and in a node, of what LIGHT has no place for. LIGHT ignores it."""

_FLAG_KEYS: dict[Flag, str] = {
    "gettable": "is_gettable",
    "drink": "is_drink",
    "food": "is_food",
    "wearable": "is_wearable",
    "wieldable": "is_weapon",
}

Number = int | Annotated[float, Field(allow_inf_nan=False)]
Prose = Annotated[str, BeforeValidator(lambda text: text or "")]


class _Edge(BaseModel):
    target_id: str


class _Lock(BaseModel):
    is_locked: bool


class _Path(_Edge):
    label: Prose = ""
    examine_desc: Prose = ""
    locked_edge: _Lock | None = None


class _Extension(BaseModel):
    attributes: tuple[str, ...] = ()
    properties: dict[str, Any] = {}


class _Entry(BaseModel):
    """The fields that the rules rely on."""

    name: str
    container_node: _Edge = _Edge(target_id=VOID)
    contained_nodes: dict[str, _Edge] = {}
    neighbors: dict[str, _Path] = {}
    following: _Edge | None = None
    name_prefix: Prose = ""
    names: tuple[str, ...] | None = None
    desc: Prose = ""
    extra_desc: Prose = ""
    persona: Prose = ""
    size: Number | None = None
    contain_size: Number | None = None
    equipped: bool | str | None = None
    stats: dict[str, Number] | None = None
    on_use: list[dict[str, Any]] | None = None
    extension: _Extension = Field(_Extension(), alias=EXTENSION)


class _Numbers(BaseModel):
    __pydantic_extra__: dict[str, Number]
    model_config = ConfigDict(extra="allow")


def read_node(node_id: str, kind: NodeKind, source: Mapping[str, Any]) -> Node:
    """Apply LIGHT's defaults to an entry. Raises pydantic's ValidationError if a field has the wrong type."""
    entry = _Entry.model_validate(source)
    flags = _flags(source) if kind == "object" else frozenset()
    size, space, defaults = {
        "room": (1, ROOM_SPACE, {}),
        "character": (CHARACTER_SIZE, CHARACTER_SPACE, CHARACTER_PROPERTIES),
        "object": (
            CONTAINER_SIZE if source.get("container") else 1,
            CONTAINER_SIZE if flags & HOLLOW else 0,
            object_properties(flags),
        ),
    }[kind]
    given = {key: source[key] for key in defaults if source.get(key) is not None}
    numbers = _Numbers(**{key: value for key, value in given.items() if type(defaults[key]) in (int, float)})
    return Node(
        id=node_id,
        kind=kind,
        name=entry.name,
        container=entry.container_node.target_id,
        contents=tuple(edge.target_id for edge in entry.contained_nodes.values()),
        prefix=entry.name_prefix,
        aliases=entry.names or (entry.name,),
        description=entry.desc,
        backstory=entry.extra_desc,
        persona=entry.persona,
        flags=flags,
        attributes=entry.extension.attributes,
        size=size if entry.size is None else entry.size,
        space=space if entry.contain_size is None else entry.contain_size,
        equipped=entry.equipped,
        exits=tuple(
            Exit(
                path.target_id,
                path.label,
                path.examine_desc,
                bool(path.locked_edge and path.locked_edge.is_locked),
            )
            for path in entry.neighbors.values()
        ),
        properties={**entry.extension.properties, **defaults, **given, **numbers.model_dump()},
        source=source,
    )


def write_node(node: Node) -> dict[str, Any]:
    """A node's entry. One that came from a file keeps its own entry, but for the fields that have changed."""
    fields = light_fields(node)
    if not node.source:
        return fields
    original = light_fields(read_node(node.id, node.kind, node.source))
    placing = {key: fields[key] for key in ("node_id", "container_node", "contained_nodes")}
    changed = {key: value for key, value in fields.items() if value != original.get(key)}
    entry = {**placing, **node.source, **changed}
    if EXTENSION in original and EXTENSION not in fields:
        del entry[EXTENSION]
    return entry


def light_fields(node: Node) -> dict[str, Any]:
    """All that the engine knows of a node, under LIGHT's names."""
    fields: dict[str, Any] = {
        **node.properties,
        "node_id": node.id,
        "name": node.name,
        "names": list(node.aliases or (node.name,)),
        "name_prefix": node.prefix,
        "desc": node.description,
        "size": node.size,
        "contain_size": node.space,
        "container_node": {"target_id": node.container},
        "contained_nodes": {child: {"target_id": child} for child in node.contents},
        "room": node.kind == "room",
        "agent": node.kind == "character",
        "object": node.kind == "object",
    }
    if node.kind == "room":
        fields |= {
            "extra_desc": node.backstory,
            "neighbors": {way.to: _path(node, way) for way in node.exits},
        }
        known = {}
    elif node.kind == "character":
        fields["persona"] = node.persona
        known = CHARACTER_PROPERTIES
    else:
        fields |= {flag: flag in node.flags for flag in _FLAG_KEYS}
        fields |= {"container": "container" in node.flags, "is_surface": "surface" in node.flags}
        fields["equipped"] = node.equipped
        known = object_properties(node.flags)
    custom = {key: value for key, value in node.properties.items() if key not in known}
    if node.attributes or custom:
        fields[EXTENSION] = {"attributes": list(node.attributes), "properties": custom}
    return fields


def _flags(source: Mapping[str, Any]) -> frozenset[Flag]:
    flags = {
        flag for flag, other in _FLAG_KEYS.items() if source.get(flag, source.get(other, flag == "gettable"))
    }
    if source.get("container") or source.get("is_container"):
        flags.add("container")
    if source.get("is_surface", "container" in flags and source.get("surface_type", "on") == "on"):
        flags.add("surface")
    return frozenset(flags)


def _path(room: Node, way: Exit) -> dict[str, Any]:
    lock = room.source.get("neighbors", {}).get(way.to, {}).get("locked_edge")
    return {"target_id": way.to, "label": way.label, "examine_desc": way.description, "locked_edge": lock}
