"""Laying a scene out as a model's input, within a token budget."""

from collections.abc import Collection, Iterator
from enum import IntEnum, auto

from useevents.errors import UserError
from useevents.training.dropout import holders_of
from useevents.training.examples import Element, Scene
from useevents.training.tokens import CountTokens

SEQUENCE_MARKERS = 2
"""Tokens that a tokenizer puts around an input, such as BART's <s> and </s>. They count toward the budget."""

_PLACING_EDGES = frozenset({"IS_INSIDE", "IS_CARRYING", "IS_WEARING", "IS_WIELDING"})
_PROSE_EDGES = frozenset({"HAS_DESCRIPTION", "HAS_BACKSTORY", "HAS_PERSONA"})


class Relevance(IntEnum):
    """The order in which lines claim room in the budget."""

    NAMED_PLACE = auto()
    NAMED_LISTING = auto()
    NAMED_PROPERTY = auto()
    NAMED_NEGATIVE = auto()
    NAMED_PROSE = auto()
    PLAYER = auto()
    LISTING = auto()
    NEARBY_PLACE = auto()
    RECENT_HISTORY = auto()
    PROSE = auto()
    PLAYER_PROPERTY = auto()
    PLACE = auto()
    OLD_HISTORY = auto()
    PROPERTY = auto()
    GRAPH_PROSE = auto()
    NEGATIVE = auto()


RECENT_PASSAGES = 2


def render_input(
    scene: Scene,
    named: Collection[str],
    prompt: str,
    *,
    graph: bool,
    budget: int | None,
    count_tokens: CountTokens,
) -> str:
    """History, Graph, GameText and prompt, one fact a line. Whole lines go until the budget is met."""
    lines = list(_lines(scene, named, graph))
    if budget is not None:
        left = budget - SEQUENCE_MARKERS - count_tokens(prompt)
        if left < 0:
            raise UserError(
                f"The prompt '{prompt[:60]}' alone takes {budget - left} tokens, "
                f"and the budget is {budget}. Raise the budget."
            )
        kept = []
        for position in sorted(range(len(lines)), key=lambda position: lines[position][0]):
            cost = count_tokens(lines[position][1]) + 1
            if cost <= left:
                left -= cost
                kept.append(position)
        lines = [lines[position] for position in sorted(kept)]
    return "\n".join([*(text for _, text in lines), prompt])


def _lines(scene: Scene, named: Collection[str], graph: bool) -> Iterator[tuple[int, str]]:
    if graph:
        for element in scene.elements:
            yield from _element_lines(element, scene.player, named, holders_of(scene, named))
    for passage in scene.passages:
        if text := passage.triple if graph else passage.plain:
            yield Relevance.PROSE, text


def _element_lines(
    element: Element, player: str, named: Collection[str], holders: Collection[str]
) -> Iterator[tuple[int, str]]:
    for triple in element.triples:
        yield Relevance.NAMED_PLACE if element.name in named else Relevance.PLACE, " ".join(triple)
