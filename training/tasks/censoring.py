"""Taking an environment task's answer out of descriptions, GameText and history."""

import re
from collections.abc import Callable
from functools import lru_cache

from useevents.training.tasks.examples import Element, Passage, Scene
from useevents.training.tasks.mentions import mentioning
from useevents.world.triples import Triple
from useevents.world.vocabulary import PROSE_EDGES

_FREE_TEXT_EDGES = frozenset({*PROSE_EDGES, "HAS_ATTRIBUTE"})
_SENTENCE_END = re.compile(r"(?<=[.!?]) ")
_TELLING_SENTENCE = 20
"""Characters. A shorter sentence of an answer, such as "It is old.", may well be part of another text."""

GivesAway = Callable[[str], bool]


def without_name(scene: Scene, name: str) -> Scene:
    return _censored(scene, mentioning(name))


def without_text(scene: Scene, answer: str) -> Scene:
    return _censored(scene, _quoting(answer))


@lru_cache(maxsize=1 << 10)
def _quoting(answer: str) -> GivesAway:
    sentences = _SENTENCE_END.split(answer)
    clues = [sentence.lower() for sentence in sentences if len(sentence) >= _TELLING_SENTENCE]
    clues = clues or [answer.lower()]

    def gives_away(text: str) -> bool:
        lowered = text.lower()
        for clue in clues:
            if clue in lowered:
                return True
        return text in sentences

    return gives_away


def _censored(scene: Scene, gives_away: GivesAway) -> Scene:
    """Prose loses the sentences that give the answer away; other passages go whole."""
    passages: list[Passage] = []
    for passage in scene.passages:
        kind, triple, text = passage
        if not gives_away(text or triple):
            passages.append(passage)
        elif kind == "prose" and (kept := _rest(text, gives_away)):
            passages.append(Passage(kind, triple.removesuffix(text) + kept, kept))
    elements = [
        _censored_element(element, gives_away) if gives_away(_free_text(element)) else element
        for element in scene.elements
    ]
    return Scene(scene.player, tuple(elements), tuple(passages))


@lru_cache(maxsize=1 << 15)
def _free_text(element: Element) -> str:
    return " ".join(triple.value for triple in element.triples if triple.edge in _FREE_TEXT_EDGES)


def _censored_element(element: Element, gives_away: GivesAway) -> Element:
    triples = (
        Triple(*triple[:2], _rest(triple.value, gives_away)) if triple.edge in _FREE_TEXT_EDGES else triple
        for triple in element.triples
    )
    return element._replace(triples=tuple(triple for triple in triples if triple.value))


def _rest(text: str, gives_away: GivesAway) -> str:
    kept = " ".join(sentence for sentence in _SENTENCE_END.split(text) if not gives_away(sentence))
    return "" if gives_away(kept) else kept
