"""Laying a scene out as a model's input, within a token budget."""

from collections.abc import Collection
from enum import IntEnum, auto
from functools import lru_cache

from useevents.errors import UserError
from useevents.training.tasks.dropout import holders_of
from useevents.training.tasks.examples import HISTORY_KINDS, Element, Passage, Scene
from useevents.training.tasks.mentions import mentions
from useevents.training.tasks.tokens import CountTokens
from useevents.world.vocabulary import HOLDING_EDGES, PROSE_EDGES

SEQUENCE_MARKERS = 2
"""Tokens that a tokenizer puts around an input, such as BART's <s> and </s>. They count toward the budget."""

RECENT_PASSAGES = 2


class Relevance(IntEnum):
    """The order in which lines claim room in the budget. It never depends on the label."""

    NAMED_PLACE = auto()
    NAMED_PROPERTY = auto()
    PLAYER_PLACE = auto()
    PLAYER_PROPERTY = auto()
    ALIKE_PLACE = auto()
    ALIKE_PROPERTY = auto()
    NAMED_PROSE = auto()
    NAMED_LISTING = auto()
    DETAIL = auto()
    NEAR_PLACE = auto()
    LISTING = auto()
    RECENT_HISTORY = auto()
    PROSE = auto()
    PLACE = auto()
    NEAR_PROPERTY = auto()
    OLD_HISTORY = auto()
    PROPERTY = auto()
    NEAR_PROSE = auto()
    FAR_PROSE = auto()


Tier = tuple[Relevance, Relevance, Relevance]
"""The relevance of an element's place, properties and prose."""
_NAMED: Tier = (Relevance.NAMED_PLACE, Relevance.NAMED_PROPERTY, Relevance.NAMED_PROSE)
_ALIKE: Tier = (Relevance.ALIKE_PLACE, Relevance.ALIKE_PROPERTY, Relevance.NAMED_PROSE)
"""What an action could mean, but does not spell out: "big robes" and "robe #2", for "drop robe"."""
_PLAYER: Tier = (Relevance.PLAYER_PLACE, Relevance.PLAYER_PROPERTY, Relevance.NEAR_PROSE)
_NEAR: Tier = (Relevance.NEAR_PLACE, Relevance.NEAR_PROPERTY, Relevance.NEAR_PROSE)
_FAR: Tier = (Relevance.PLACE, Relevance.PROPERTY, Relevance.FAR_PROSE)

Line = tuple[Relevance, str]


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
    history = [passage for passage in scene.passages if passage.kind in HISTORY_KINDS]
    game_text = [passage for passage in scene.passages if passage.kind not in HISTORY_KINDS]
    lines = _history_lines(history, graph)
    past = len(lines)
    if graph:
        lines += _graph_lines(scene, named, prompt)
    lines += ((_relevance(passage, named), text) for passage in game_text if (text := passage.form(graph)))
    if budget is not None:
        left = budget - SEQUENCE_MARKERS - count_tokens(prompt)
        if left < 0:
            raise UserError(
                f"The prompt '{prompt[:60]}' alone takes {budget - left} tokens, "
                f"and the budget is {budget}. Raise the budget."
            )
        lines = _fitted(lines, past, left, count_tokens)
    return "\n".join([*(text for _, text in lines), prompt])


def _fitted(lines: list[Line], past: int, left: int, count_tokens: CountTokens) -> list[Line]:
    """The most relevant lines that fit, in their own order. The first `past` are history: newer is better."""
    kept = []
    for position in sorted([*reversed(range(past)), *range(past, len(lines))], key=lambda at: lines[at][0]):
        cost = count_tokens(lines[position][1]) + 1
        if cost <= left:
            left -= cost
            kept.append(position)
    return [lines[position] for position in sorted(kept)]


def _history_lines(history: list[Passage], graph: bool) -> list[Line]:
    texts = [text for passage in history if (text := passage.form(graph))]
    old = len(texts) - RECENT_PASSAGES
    return [
        (Relevance.OLD_HISTORY if position < old else Relevance.RECENT_HISTORY, text)
        for position, text in enumerate(texts)
    ]


def _graph_lines(scene: Scene, named: Collection[str], prompt: str) -> list[Line]:
    holders = holders_of(scene, named)
    lines: list[Line] = []
    for element in scene.elements:
        name, _, placement, parent, _ = element
        if name in named and name in prompt:
            tier = _NAMED
        elif name == scene.player:
            tier = _PLAYER
        elif name in named:
            tier = _ALIKE
        elif name in holders or parent == scene.player or (parent in named and placement != "room"):
            tier = _NEAR
        else:
            tier = _FAR
        lines += _element_lines(element, tier)
    lines.append((Relevance.NEAR_PLACE, f"{scene.player} CURRENT_PLAYER true"))
    return lines


@lru_cache(maxsize=1 << 15)
def _element_lines(element: Element, tier: Tier) -> tuple[Line, ...]:
    place, other, prose = tier
    by_edge = {
        **dict.fromkeys(("IS_INSIDE", *HOLDING_EDGES), place),
        **dict.fromkeys(PROSE_EDGES, prose),
    }
    return tuple((by_edge.get(triple.edge, other), str(triple)) for triple in element.triples)


def _relevance(passage: Passage, named: Collection[str]) -> Relevance:
    if passage.kind == "prose":
        return Relevance.PROSE
    if passage.kind == "detail":
        return Relevance.DETAIL
    is_named = any(mentions(passage.plain, name) for name in named)
    return Relevance.NAMED_LISTING if is_named else Relevance.LISTING
