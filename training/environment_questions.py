"""The twelve environment tasks: hide one fact of a room, and ask for it."""

import re
from collections.abc import Callable
from functools import lru_cache
from random import Random

from useevents.training.examples import HISTORY_KINDS, Element, Passage, Placement, Question, Scene
from useevents.training.mentions import mentions
from useevents.training.playthroughs import Place
from useevents.training.scenes import Setting, game_text_passages, placement_of
from useevents.training.tasks import ATTRIBUTE_PROMPTS, TASKS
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

_SENTENCE_END = re.compile(r"(?<=[.!?]) ")
_TELLING_SENTENCE = 20
"""Characters. A shorter sentence of an answer, such as "It is old.", may well be elsewhere too."""


def environment_question(
    task: str, place: Place, setting: Setting, scene: Scene, random: Random, *, moved: bool
) -> Question | None:
    """None if the setting has nothing to ask. With `moved`, where play has put a thing is an answer too."""
    world = setting.world
    nodes = [node for node in world.subtree(place.node.id) if node.id in place.world]
    random.shuffle(nodes)
    for node in nodes:
        if task in ELEMENT_TASKS:
            fits = is_answer(task, world, node) and (moved or _is_at_home(node, place))
            if fits and (question := _element_question(task, node, setting, scene)):
                return question
        elif task in PROSE_TASKS:
            kind, edge = PROSE_TASKS[task]
            if node.kind == kind and (text := plain(getattr(node, PROSE_EDGES[edge]))):
                return _prose_question(task, Triple(node.label, edge, text), setting, scene)
        elif node.kind == "object" or (node.kind == "character" and random.random() < 1 / len(FLAG_EDGES)):
            return _attribute_question(node, setting, scene, random, knows_flags=not place.script)
    return None


def is_answer(task: str, world: World, node: Node) -> bool:
    """Whether an element task could ask for this node."""
    kind, placement = ELEMENT_TASKS[task]
    return node.kind == kind and placement_of(world, node) == placement


def _is_at_home(node: Node, place: Place) -> bool:
    authored = place.world[node.id]
    return (node.container, node.equipped) == (authored.container, authored.equipped)


def _question(
    setting: Setting, scene: Scene, name: str, prompts: tuple[str, ...], answer: Triple
) -> Question:
    filled = tuple(prompt.format(name=name) for prompt in prompts)
    return Question(setting.room, None, scene, (name,), filled, (f"{ADD} {answer}",))


def _element_question(task: str, node: Node, setting: Setting, scene: Scene) -> Question | None:
    _, world, actor, _ = setting
    gone = {inner.label for inner in world.subtree(node.id)}
    elements = tuple(element for element in scene.elements if element.name not in gone)
    if node.id == actor or any(mentions(element.name, node.label) for element in elements):
        return None
    game_text = game_text_passages(world, actor, [node.id])
    if any(passage.kind == "listing" and mentions(passage.plain, node.label) for passage in game_text):
        return None
    history = [passage for passage in scene.passages if passage.kind in HISTORY_KINDS]
    scene = Scene(scene.player, elements, (*history, *game_text))
    scene = _censored(scene, lambda text: mentions(text, node.label))
    holder = world[node.container].label
    return _question(setting, scene, holder, TASKS[task].prompts, location_triple(world, node))


def _prose_question(task: str, answer: Triple, setting: Setting, scene: Scene) -> Question | None:
    if any(answer.value.lower() in element.name.lower() for element in scene.elements):
        return None
    clues = [sentence.lower() for sentence in _sentences(answer.value) if len(sentence) >= _TELLING_SENTENCE]
    clues.append(answer.value.lower())
    own_sentences = set(_sentences(answer.value))

    def gives_away(text: str) -> bool:
        return text in own_sentences or any(map(text.lower().__contains__, clues))

    return _question(setting, _censored(scene, gives_away), answer.subject, TASKS[task].prompts, answer)


def _attribute_question(
    node: Node, setting: Setting, scene: Scene, random: Random, *, knows_flags: bool
) -> Question:
    """A dialogue shows only some of an object's flags, so there a missing one is not taken to be false."""
    flags = [flag for flag in FLAG_EDGES if node.kind == "object" and (knows_flags or flag in node.flags)]
    answer = random.choice(
        [Triple(node.label, "IS_TYPE", node.kind), *(flag_triple(node, flag) for flag in flags)]
    )
    elements = tuple(
        element._replace(triples=tuple(triple for triple in element.triples if triple.edge != answer.edge))
        if mentions(element.name, node.label)
        else element
        for element in scene.elements
    )
    stated = f"{node.label} {answer.edge} "
    passages = tuple(passage for passage in scene.passages if stated not in passage.triple)
    scene = Scene(scene.player, elements, passages)
    return _question(setting, scene, node.label, ATTRIBUTE_PROMPTS[answer.edge], answer)


@lru_cache(maxsize=1 << 14)
def _sentences(text: str) -> list[str]:
    return _SENTENCE_END.split(text)


def _censored(scene: Scene, gives_away: Callable[[str], bool]) -> Scene:
    """Take out the sentences of descriptions, and the whole lines of history, that give an answer away."""

    def rest(text: str) -> str:
        kept = " ".join(sentence for sentence in _sentences(text) if not gives_away(sentence))
        return "" if gives_away(kept) else kept

    def censored_element(element: Element) -> Element:
        telling = [
            triple
            for triple in element.triples
            if (triple.edge in PROSE_EDGES or triple.edge == "HAS_ATTRIBUTE") and gives_away(triple.value)
        ]
        if not telling:
            return element
        triples = (t._replace(value=rest(t.value)) if t in telling else t for t in element.triples)
        return element._replace(triples=tuple(triple for triple in triples if triple.value))

    passages: list[Passage] = []
    for passage in scene.passages:
        kind, triple, text = passage
        if not gives_away(text or triple):
            passages.append(passage)
        elif kind == "prose" and (kept := rest(text)):
            passages.append(Passage(kind, triple.removesuffix(text) + kept, kept))
    return Scene(scene.player, tuple(map(censored_element, scene.elements)), tuple(passages))
