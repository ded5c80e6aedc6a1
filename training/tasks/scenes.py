"""From a live world to what a model reads. Building tasks and playing both come through here."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Literal, NamedTuple

from useevents.events import one_line
from useevents.training.tasks.catalogue import NARRATION_PROMPT, UPDATE_PROMPT
from useevents.training.tasks.examples import Element, Passage, Placement, Scene
from useevents.training.tasks.mentions import mentions, shares_a_word
from useevents.training.tasks.rendering import render_input
from useevents.training.tasks.tokens import CountTokens
from useevents.world.actions import Outcome, named_nodes
from useevents.world.game_text import Line, details, game_text_lines
from useevents.world.parsing import forgiving_commands
from useevents.world.state import Node, World, plain
from useevents.world.triples import holding_edge, node_triples
from useevents.world.vocabulary import NO_MUTATION

MAX_HISTORY = 8
"""The steps that an input looks back."""

_HELD: dict[str, Placement] = {"IS_CARRYING": "carried", "IS_WEARING": "worn", "IS_WIELDING": "wielded"}


class Step(NamedTuple):
    """Something that has happened in the room."""

    actor: str
    """The label of whoever did it."""
    narration: str
    external: str = ""
    update: Sequence[str] = ()
    speech: str = ""


class Setting(NamedTuple):
    """A moment in a playthrough. `actor` is the id of the character whose turn it is."""

    room: str
    world: World
    actor: str
    history: tuple[Step, ...] = ()


def step_of(world: World, actor: str, action: str, outcome: Outcome) -> Step:
    """The history entry for an action that the engine ran in `world`."""
    verb, words = next(forgiving_commands(action, world[actor]))
    speech = plain(words.strip('"“”')) if verb == "say" else ""
    return Step(world[actor].label, outcome.narration, outcome.external, outcome.update, speech)


def model_input(
    world: World,
    actor: str,
    history: Sequence[Step],
    action: str,
    *,
    predict: Literal["narration", "update"],
    graph: bool,
    budget: int | None,
    count_tokens: CountTokens,
) -> str:
    """The input for a typed action, just as a held-out example would have it."""
    label = world[actor].label
    prompt = action_prompt(predict, label, action, observer=label)
    scene, named = scene_of(world, actor, history), named_in(world, actor, action)
    scene = with_details(scene, world, actor, named)
    return render_input(scene, named, prompt, graph=graph, budget=budget, count_tokens=count_tokens)


def action_prompt(predict: Literal["narration", "update"], actor: str, action: str, observer: str) -> str:
    template = NARRATION_PROMPT if predict == "narration" else UPDATE_PROMPT
    return template.format(observer=observer, actor=actor, act=plain(action)).rstrip()


def named_in(world: World, actor: str, action: str) -> tuple[str, ...]:
    """The labels of all that an action could mean, whether or not the engine knows its verb."""
    ids = named_nodes(world, actor, action)
    is_meant = mentions if ids else shares_a_word
    return tuple(
        node.label
        for node in world.subtree(world[actor].container)
        if node.id in ids or (node.kind != "room" and is_meant(action, node.label))
    )


def scene_of(world: World, player: str, history: Sequence[Step]) -> Scene:
    label = world[player].label
    elements = tuple(_element(world, node) for node in world.subtree(world[player].container))
    past = [passage for step in history[-MAX_HISTORY:] for passage in _remembered(step, label)]
    return Scene(label, elements, (*past, *game_text_passages(world, player)))


def with_details(scene: Scene, world: World, player: str, named: Sequence[str]) -> Scene:
    """For an input without the graph. They follow from what an action names, never from its outcome."""
    passages = (Passage("detail", "", text) for text in details(world, player, named))
    return scene._replace(passages=(*scene.passages, *passages))


def game_text_passages(world: World, player: str, hidden: Sequence[str] = ()) -> list[Passage]:
    label = world[player].label
    return [_game_text_passage(label, line) for line in game_text_lines(world, player, hidden)]


def placement_of(world: World, node: Node) -> Placement:
    if node.kind == "room":
        return ""
    holder = world[node.container].kind
    return "room" if holder == "room" else "contained" if holder == "object" else _HELD[holding_edge(node)]


def _element(world: World, node: Node) -> Element:
    parent = "" if node.kind == "room" else world[node.container].label
    return Element(node.label, node.kind, placement_of(world, node), parent, tuple(node_triples(world, node)))


@lru_cache(maxsize=1 << 14)
def _game_text_passage(player: str, line: Line) -> Passage:
    return Passage(line.kind, f"{player} HAS_PLAYER_CONTEXT {line.text}", line.text)


def _remembered(step: Step, player: str) -> Iterator[Passage]:
    seen = plain(step.narration if step.actor == player else step.external)
    if step.speech:
        yield Passage("speech", f"{step.actor} HAD_SAID {plain(step.speech)}", seen)
        return
    if changes := [line for line in step.update if line != NO_MUTATION]:
        yield Passage("mutation", f"{step.actor} HAD_ACTED {one_line(' '.join(changes))}", "")
    if seen:
        yield Passage("observation", f"{player} OBSERVED {seen}", seen)
