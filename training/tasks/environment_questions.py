"""The twelve environment tasks: hide one fact of a room, and ask for it."""

import re
from collections.abc import Callable, Container
from functools import lru_cache
from random import Random

from useevents.training.tasks.catalogue import ATTRIBUTE_PROMPTS, TASKS
from useevents.training.tasks.censoring import without_name, without_text
from useevents.training.tasks.examples import HISTORY_KINDS, Placement, Question, Scene
from useevents.training.tasks.mentions import mentioning, mentions
from useevents.training.tasks.playthroughs import Place
from useevents.training.tasks.scenes import Setting, game_text_passages, placement_of
from useevents.world.state import Node, NodeKind, World, plain
from useevents.world.triples import Triple, flag_triple, location_triple
from useevents.world.vocabulary import ADD, FLAG_EDGES, PROSE_EDGES

ELEMENT_TASKS: dict[str, tuple[NodeKind, Placement]] = {
    "AddCharacter": ("character", "room"),
    "AddObject": ("object", "room"),
    "AddObjectContains": ("object", "contained"),
    "AddCharacterCarrying": ("object", "carried"),
    "AddCharacterWearing": ("object", "worn"),
    "AddCharacterWielding": ("object", "wielded"),
}
PROSE_TASKS: dict[str, tuple[NodeKind, str]] = {
    "AddCharacterDescription": ("character", "HAS_DESCRIPTION"),
    "AddCharacterPersona": ("character", "HAS_PERSONA"),
    "AddObjectDescription": ("object", "HAS_DESCRIPTION"),
    "RoomBackstory": ("room", "HAS_BACKSTORY"),
    "RoomDescription": ("room", "HAS_DESCRIPTION"),
}


def environment_question(
    task: str,
    place: Place,
    setting: Setting,
    scene: Callable[[], Scene],
    random: Random,
    known: Container[str] = (),
) -> Question | None:
    """None if the setting has nothing to ask. Prose whose `prose_key` is `known` is not asked for."""
    world = setting.world
    nodes = _authored_nodes(world, place.world)
    if task in PROSE_TASKS:
        kind, edge = PROSE_TASKS[task]
        told = [(node, text) for node in nodes if node.kind == kind and (text := _prose(node, edge))]
        if not (unknown := [(node, text) for node, text in told if prose_key(text) not in known]):
            return None
        node, text = random.choice(unknown)
        return _prose_question(task, Triple(node.label, edge, text), setting, scene())
    if task in ELEMENT_TASKS:
        nodes = [node for node in nodes if is_answer(task, world, node) and _is_at_home(node, place)]
        while nodes:
            if question := element_question(task, nodes.pop(random.randrange(len(nodes))), setting, scene()):
                return question
        return None
    nodes = [
        node
        for node in nodes
        if node.kind == "object" or (node.kind == "character" and random.random() < 1 / len(FLAG_EDGES))
    ]
    if not nodes:
        return None
    return _attribute_question(random.choice(nodes), setting, scene(), random, knows_flags=not place.script)


def has_prose_for(task: str, place: Place) -> bool:
    kind, edge = PROSE_TASKS[task]
    return any(_prose(node, edge) for node in place.world.subtree(place.node.id) if node.kind == kind)


def _prose(node: Node, edge: str) -> str:
    return plain(getattr(node, PROSE_EDGES[edge]))


@lru_cache(maxsize=1 << 12)
def prose_key(text: str) -> str:
    return " ".join(re.findall(r"\w+", text.casefold()))


def is_answer(task: str, world: World, node: Node) -> bool:
    """Whether an element task could ask for this node."""
    kind, placement = ELEMENT_TASKS[task]
    return node.kind == kind and placement_of(world, node) == placement


@lru_cache(maxsize=1 << 8)
def _authored_nodes(world: World, authored: World) -> list[Node]:
    """Not a visitor, a corpse, what a corpse holds or what a rule created."""
    ids = authored.nodes
    nodes = world.subtree(next(iter(ids)))
    return [node for node in nodes if node.id in ids and (node.kind == "room" or node.container in ids)]


def _is_at_home(node: Node, place: Place) -> bool:
    authored = place.world[node.id]
    return (node.container, node.equipped) == (authored.container, authored.equipped)


def _question(
    setting: Setting, scene: Scene, name: str, prompts: tuple[str, ...], answer: Triple
) -> Question:
    filled = tuple([prompt.format(name=name) for prompt in prompts])
    return Question(setting.room, None, scene, (name,), filled, (f"{ADD} {answer}",))


def element_question(task: str, node: Node, setting: Setting, scene: Scene) -> Question | None:
    _, world, actor, _ = setting
    gone = {inner.label for inner in world.subtree(node.id)}
    elements = tuple([element for element in scene.elements if element.name not in gone])
    names_it = mentioning(node.label)
    if node.id == actor or any(map(names_it, [f"{other.kind} {other.name}" for other in elements])):
        return None
    game_text = game_text_passages(world, actor, [node.id])
    if any(passage.kind == "listing" and names_it(passage.plain) for passage in game_text):
        return None
    history = [passage for passage in scene.passages if passage.kind in HISTORY_KINDS]
    scene = Scene(scene.player, elements, (*history, *game_text))
    scene = without_name(scene, node.label)
    holder = world[node.container].label
    return _question(setting, scene, holder, TASKS[task].prompts, location_triple(world, node))


def _prose_question(task: str, answer: Triple, setting: Setting, scene: Scene) -> Question | None:
    # No name holds a line break.
    if answer.value.lower() in "\n".join([element.name for element in scene.elements]).lower():
        return None
    return _question(setting, without_text(scene, answer.value), answer.subject, TASKS[task].prompts, answer)


def _attribute_question(
    node: Node, setting: Setting, scene: Scene, random: Random, *, knows_flags: bool
) -> Question:
    """A dialogue shows only some of an object's flags, so there a missing one is not taken to be false."""
    flags = [flag for flag in FLAG_EDGES if node.kind == "object" and (knows_flags or flag in node.flags)]
    facts = [Triple(node.label, "IS_TYPE", node.kind), *(flag_triple(node, flag) for flag in flags)]
    facts += (Triple(node.label, "HAS_ATTRIBUTE", plain(attribute)) for attribute in node.attributes)
    return fact_question(random.choice(facts), setting, scene)


def fact_question(answer: Triple, setting: Setting, scene: Scene) -> Question:
    elements = tuple(
        element._replace(triples=tuple(triple for triple in element.triples if triple.edge != answer.edge))
        if mentions(element.name, answer.subject)
        else element
        for element in scene.elements
    )
    stated = f"{answer.subject} {answer.edge} "
    passages = tuple(passage for passage in scene.passages if stated not in passage.triple)
    scene = Scene(scene.player, elements, passages)
    return _question(setting, scene, answer.subject, ATTRIBUTE_PROMPTS[answer.edge], answer)
