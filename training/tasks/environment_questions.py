"""The twelve environment tasks: hide one fact of a room, and ask for it."""

import re
from collections.abc import Container
from random import Random

from useevents.training.tasks.catalogue import ATTRIBUTE_PROMPTS, TASKS
from useevents.training.tasks.censoring import without_name, without_text
from useevents.training.tasks.examples import HISTORY_KINDS, Placement, Question, Scene
from useevents.training.tasks.mentions import mentions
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
    task: str, place: Place, setting: Setting, scene: Scene, random: Random, known: Container[str] = ()
) -> Question | None:
    """None if the setting has nothing to ask. Prose whose `prose_key` is `known` is not asked for."""
    world = setting.world
    nodes = [node for node in world.subtree(place.node.id) if _is_authored(node, place)]
    random.shuffle(nodes)
    for node in nodes:
        if task in ELEMENT_TASKS:
            fits = is_answer(task, world, node) and _is_at_home(node, place)
            if fits and (question := element_question(task, node, setting, scene)):
                return question
        elif task in PROSE_TASKS:
            kind, edge = PROSE_TASKS[task]
            text = plain(getattr(node, PROSE_EDGES[edge])) if node.kind == kind else ""
            if text and prose_key(text) not in known:
                return _prose_question(task, Triple(node.label, edge, text), setting, scene)
        elif node.kind == "object" or (node.kind == "character" and random.random() < 1 / len(FLAG_EDGES)):
            return _attribute_question(node, setting, scene, random, knows_flags=not place.script)
    return None


def prose_key(text: str) -> str:
    return " ".join(re.findall(r"\w+", text.casefold()))


def is_answer(task: str, world: World, node: Node) -> bool:
    """Whether an element task could ask for this node."""
    kind, placement = ELEMENT_TASKS[task]
    return node.kind == kind and placement_of(world, node) == placement


def _is_authored(node: Node, place: Place) -> bool:
    """Not a visitor, a corpse, what a corpse holds or what a rule created."""
    return node.id in place.world and (node.kind == "room" or node.container in place.world)


def _is_at_home(node: Node, place: Place) -> bool:
    authored = place.world[node.id]
    return (node.container, node.equipped) == (authored.container, authored.equipped)


def _question(
    setting: Setting, scene: Scene, name: str, prompts: tuple[str, ...], answer: Triple
) -> Question:
    filled = tuple(prompt.format(name=name) for prompt in prompts)
    return Question(setting.room, None, scene, (name,), filled, (f"{ADD} {answer}",))


def element_question(task: str, node: Node, setting: Setting, scene: Scene) -> Question | None:
    _, world, actor, _ = setting
    gone = {inner.label for inner in world.subtree(node.id)}
    elements = tuple(element for element in scene.elements if element.name not in gone)
    if node.id == actor or any(mentions(f"{other.kind} {other.name}", node.label) for other in elements):
        return None
    game_text = game_text_passages(world, actor, [node.id])
    if any(passage.kind == "listing" and mentions(passage.plain, node.label) for passage in game_text):
        return None
    history = [passage for passage in scene.passages if passage.kind in HISTORY_KINDS]
    scene = Scene(scene.player, elements, (*history, *game_text))
    scene = without_name(scene, node.label)
    holder = world[node.container].label
    return _question(setting, scene, holder, TASKS[task].prompts, location_triple(world, node))


def _prose_question(task: str, answer: Triple, setting: Setting, scene: Scene) -> Question | None:
    if any(answer.value.lower() in element.name.lower() for element in scene.elements):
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
