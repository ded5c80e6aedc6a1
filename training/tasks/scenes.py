"""From a live world to what a model reads. Building tasks and playing both come through here."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Literal, NamedTuple

from useevents.events import one_line
from useevents.training.tasks.catalogue import NARRATION_PROMPT, UPDATE_PROMPT
from useevents.training.tasks.examples import Element, Passage, Placement, Scene
from useevents.training.tasks.mentions import mentioned, shares_a_word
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
_MOST_MADE = 1 << 14
_made: dict[tuple[int, str, str], tuple[Element, Node]] = {}
"""A node has no hash. It is kept so that no other can take its id."""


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
    nodes = [*world.subtree(world[actor].container)]
    labels = [node.label for node in nodes if node.kind != "room"]
    meant = mentioned(action, labels) if ids else [label for label in labels if shares_a_word(action, label)]
    return tuple([node.label for node in nodes if node.id in ids or node.label in meant])


def scene_of(world: World, player: str, history: Sequence[Step]) -> Scene:
    node = world[player]
    scene = Scene(node.label, _elements(world, node.container), tuple(game_text_passages(world, player)))
    return with_history(scene, history)


def with_history(scene: Scene, history: Sequence[Step]) -> Scene:
    past = [passage for step in history[-MAX_HISTORY:] for passage in _remembered(step, scene.player)]
    return Scene(scene.player, scene.elements, (*past, *scene.passages))


def with_details(scene: Scene, world: World, player: str, named: Sequence[str]) -> Scene:
    """For an input without the graph. They follow from what an action names, never from its outcome."""
    passages = [Passage("detail", "", text) for text in details(world, player, named)]
    return Scene(scene.player, scene.elements, (*scene.passages, *passages))


def game_text_passages(world: World, player: str, hidden: Sequence[str] = ()) -> list[Passage]:
    label = world[player].label
    return [_game_text_passage(label, line) for line in game_text_lines(world, player, hidden)]


def placement_of(world: World, node: Node) -> Placement:
    if node.kind == "room":
        return ""
    holder = world[node.container].kind
    return "room" if holder == "room" else "contained" if holder == "object" else _HELD[holding_edge(node)]


def _elements(world: World, room: str) -> tuple[Element, ...]:
    """Copies of a world share most of their nodes, so most elements have been made before."""
    if len(_made) > _MOST_MADE:
        _made.clear()
    nodes, elements = world.nodes, []
    for node in world.subtree(room):
        holder = nodes.get(node.container, node)
        key = id(node), holder.label, holder.kind
        if not (made := _made.get(key)):
            made = _made[key] = _element(world, node), node
        elements.append(made[0])
    return tuple(elements)


def _element(world: World, node: Node) -> Element:
    parent = "" if node.kind == "room" else world[node.container].label
    return Element(node.label, node.kind, placement_of(world, node), parent, tuple(node_triples(world, node)))


@lru_cache(maxsize=1 << 14)
def _game_text_passage(player: str, line: Line) -> Passage:
    return Passage(line.kind, f"{player} HAS_PLAYER_CONTEXT {line.text}", line.text)


def _remembered(step: Step, player: str) -> list[Passage]:
    seen = step.narration if step.actor == player else step.external
    return _step_passages(step.actor, player, seen, step.speech, *step.update)


@lru_cache(maxsize=1 << 12)
def _step_passages(actor: str, player: str, seen: str, speech: str, *update: str) -> list[Passage]:
    seen = plain(seen)
    if speech:
        return [Passage("speech", f"{actor} HAD_SAID {plain(speech)}", seen)]
    passages = []
    if changes := [line for line in update if line != NO_MUTATION]:
        passages.append(Passage("mutation", f"{actor} HAD_ACTED {one_line(' '.join(changes))}", ""))
    if seen:
        passages.append(Passage("observation", f"{player} OBSERVED {seen}", seen))
    return passages
