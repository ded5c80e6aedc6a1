"""Running a typed action. The world that is passed in is never changed."""

from collections.abc import Callable
from functools import partial
from random import Random
from typing import NamedTuple

from useevents.events import Event
from useevents.world.parsing import Command, forgiving_commands, light_command, nodes_in_words, splits
from useevents.world.rules import RULES
from useevents.world.state import VOID, World
from useevents.world.triples import graph_update
from useevents.world.turn import Turn
from useevents.world.use_events import Cast, meant_casts, perform_event
from useevents.world.vocabulary import NO_MUTATION
from useevents.world.wording import Refusal

MAX_ACTION = 3000
"""Characters. Longer text is refused as unknown."""


class Outcome(NamedTuple):
    ok: bool
    world: World
    """The world afterwards; if nothing changed, it may be the very one that was passed in."""
    update: list[str]
    narration: str
    external: str
    """What a bystander reads; empty if there is nothing to see."""
    targets: tuple[str, ...] = ()
    reason: str = ""
    """Why it was refused: a key of `wording.REFUSED`. "unknown" means that the engine has no such action."""
    random: bool = False
    """Whether chance had a part in it, as in hits and thefts."""


def act(world: World, actor: str, text: str, rng: Random | None = None, *, forgiving: bool = True) -> Outcome:
    """Do what a character typed. Without `rng`, chance falls the same way every time.

    With `forgiving` off, text is read exactly as LIGHT reads it, and the world's USEEVENTS are ignored.
    """
    if not can_act(world, actor):
        return _refused(world, Refusal("dead"))
    if len(text) > MAX_ACTION:
        return _refused(world, Refusal("unknown"))
    node = world[actor]
    if not forgiving:
        return _attempt(
            Turn(world, node, rng, forgiving=False), partial(_obey, command=light_command(text, node))
        )
    if candidates := meant_casts(world, node, text):
        return _attempt(Turn(world, node, rng, forgiving=True), partial(perform_event, candidates=candidates))
    refusals: dict[Command, Outcome] = {}
    for command in forgiving_commands(text, node):
        if command not in refusals:
            outcome = _attempt(Turn(world, node, rng, forgiving=True), partial(_obey, command=command))
            if outcome.ok:
                return outcome
            refusals[command] = outcome
    # A reading that found its target explains the refusal better than one that did not.
    return max(reversed(refusals.values()), key=lambda refusal: bool(refusal.targets))


def play_event(world: World, actor: str, event: Event, keys: dict[str, str]) -> Outcome:
    """Play an event with the objects that `stage_event` inserted, or others in the actor's reach."""
    turn = Turn(world, world[actor], None, forgiving=True)
    return _attempt(turn, partial(perform_event, candidates=[Cast(event, keys)]))


def named_nodes(world: World, actor: str, text: str) -> list[str]:
    """The ids of all that an action could mean. Its outcome plays no part, so they give no hint of it."""
    node = world[actor]
    of_events = [node_id for cast in meant_casts(world, node, text) for node_id in cast.keys.values()]
    return list(dict.fromkeys([*of_events, *(named.id for named in nodes_in_words(world, node, text))]))


def can_act(world: World, actor: str) -> bool:
    node = world.nodes.get(actor)
    return (
        node is not None
        and node.kind == "character"
        and node.container != VOID
        and not node.properties["dead"]
    )


def _attempt(turn: Turn, perform: Callable[[Turn], None]) -> Outcome:
    try:
        perform(turn)
    except Refusal as refusal:
        return _refused(turn.before, refusal)
    update = [NO_MUTATION] if turn.world is turn.before else graph_update(turn.before, turn.world)
    narration, external = " ".join(turn.narration), " ".join(turn.external)
    return Outcome(True, turn.world, update, narration, external, turn.targets, "", turn.is_random)


def _refused(world: World, refusal: Refusal) -> Outcome:
    targets = (refusal.node.id,) if refusal.node else ()
    return Outcome(False, world, [NO_MUTATION], str(refusal), "", targets, refusal.reason)


def _obey(turn: Turn, command: Command) -> None:
    rule = RULES.get(command.verb)
    if rule is None:
        raise Refusal("unknown")
    if not (rule.one or rule.two):
        rule.perform(turn, command.words)
        return
    searches = [partial(rule.two, turn, *sides) for sides in splits(command)] if rule.two else []
    if rule.one and command.words:
        searches.append(partial(rule.one, turn, command.words))
    refusals = []
    for search in searches:
        try:
            found = search()
        except Refusal as refusal:
            refusals.append(refusal.with_traceback(None))
            continue
        turn.targets = tuple(node.id for node in found)
        rule.perform(turn, *found)
        return
    best = max(refusals, key=lambda refusal: bool(refusal.node), default=Refusal("incomplete"))
    # A new one, since one that this frame holds would keep it and its callers' frames alive in a cycle.
    raise Refusal(best.reason, best.node, best.text)
