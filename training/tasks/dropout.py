"""The dropouts of the paper's Table 5."""

from collections.abc import Collection, Mapping
from random import Random

from useevents.training.tasks.examples import Element, Scene
from useevents.world.vocabulary import FLAG_EDGES

DROPOUTS = {
    "Room Name": 0.1,
    "Room Description": 0.1,
    "Room Backstory": 0.1,
    "Room Objects": 0.2,
    "Room Characters": 0.2,
    "Contained Objects": 0.0,
    "Worn Objects": 0.0,
    "Wielded Objects": 0.0,
    "Carried Objects": 0.0,
    "Attribute": 0.1,
    "Persona": 0.1,
    "Physical Description": 0.1,
    "Character Inside Room": 0.1,
    "Character Type": 0.1,
    "Object Inside Room": 0.1,
    "Object Type": 0.1,
    "Dialogue History": 0.25,
    "State Mutations History": 0.25,
    "Graph State": 0.25,
    "Game Text": 0.25,
}
"""A recipe's graph dropout takes the place of Graph State."""

_BY_PLACEMENT = {
    ("character", "room"): "Room Characters",
    ("object", "room"): "Room Objects",
    ("object", "contained"): "Contained Objects",
    ("object", "worn"): "Worn Objects",
    ("object", "wielded"): "Wielded Objects",
    ("object", "carried"): "Carried Objects",
}
_BY_EDGE = {
    ("room", "IS_TYPE"): "Room Name",
    ("room", "HAS_DESCRIPTION"): "Room Description",
    ("room", "HAS_BACKSTORY"): "Room Backstory",
    ("character", "IS_TYPE"): "Character Type",
    ("character", "IS_INSIDE"): "Character Inside Room",
    ("character", "HAS_PERSONA"): "Persona",
    ("character", "HAS_DESCRIPTION"): "Physical Description",
    ("object", "IS_TYPE"): "Object Type",
    ("object", "IS_INSIDE"): "Object Inside Room",
    ("object", "HAS_DESCRIPTION"): "Physical Description",
    **{("object", edge): "Attribute" for edge in ("HAS_ATTRIBUTE", *FLAG_EDGES.values())},
}
_BY_PASSAGE = {
    "speech": "Dialogue History",
    "mutation": "State Mutations History",
    "observation": "Game Text",
    "prose": "Game Text",
    "listing": "Game Text",
}


def drop_out(
    scene: Scene,
    named: Collection[str],
    random: Random,
    rates: Mapping[str, float] = DROPOUTS,
    *,
    graph: bool = True,
) -> Scene:
    """Apply every dropout but that of the whole graph.

    The player and the named elements keep all their triples. The label plays no part, so what survives
    says nothing about it. Without the graph the listings stay too, or nothing would say where anything is.
    """
    dropped = {name for name in dict.fromkeys(_BY_PASSAGE.values()) if random.random() < rates[name]}
    spared = ("detail",) if graph else ("detail", "listing")
    passages = tuple(
        passage
        for passage in scene.passages
        if passage.kind in spared or _BY_PASSAGE[passage.kind] not in dropped
    )
    holders = holders_of(scene, named)
    elements: list[Element] = []
    gone: set[str] = set()
    for element in scene.elements:
        dropout = _BY_PLACEMENT.get((element.kind, element.placement))
        if element.name in named or element.name == scene.player:
            elements.append(element)
        elif element.name not in holders and (
            element.parent in gone or (dropout and random.random() < rates[dropout])
        ):
            gone.add(element.name)
        else:
            elements.append(_thinned(element, random, rates))
    return Scene(scene.player, tuple(elements), passages)


def holders_of(scene: Scene, named: Collection[str]) -> set[str]:
    """Whatever holds a named element, directly or not."""
    holders: set[str] = set()
    for element in reversed(scene.elements):
        if element.name in named or element.name in holders:
            holders.add(element.parent)
    return holders


def _thinned(element: Element, random: Random, rates: Mapping[str, float]) -> Element:
    def survives(edge: str) -> bool:
        dropout = _BY_EDGE.get((element.kind, edge))
        if dropout is None or (edge == "IS_INSIDE" and element.placement != "room"):
            return True
        return random.random() >= rates[dropout]

    return element._replace(triples=tuple(triple for triple in element.triples if survives(triple.edge)))
