"""Playing rooms forward, by a dialogue's script or at random, to reach varied settings."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import cycle, islice
from random import Random
from typing import NamedTuple

from useevents.training.tasks.scenes import MAX_HISTORY, Setting, Step, step_of
from useevents.world.actions import Outcome, act, can_act
from useevents.world.choices import valid_actions
from useevents.world.nodes import new_character
from useevents.world.state import Node, World
from useevents.world.vocabulary import NO_MUTATION

GAME_VERBS = {
    "get": 4.0,
    "drop": 1.5,
    "put": 3.0,
    "give": 2.0,
    "wear": 3.0,
    "wield": 3.0,
    "remove": 1.5,
    "eat": 3.0,
    "drink": 3.0,
    "steal": 0.5,
    "hit": 0.5,
    "hug": 0.5,
}
"""The verbs of LIGHT's dialogues, and how often each is drawn when it is possible."""
SELF_PLAY_VERBS = {**GAME_VERBS, "go": 0.5, "examine": 0.5, "emote": 0.3}
"""Not "use": an on_use rule is shown nowhere, so nothing tells its outcome."""

PLAYTHROUGH_STEPS = 6
VISITOR = "traveller"
_THEFT_TRIES = 200


class Cue(NamedTuple):
    actor: str
    text: str
    is_game_action: bool
    """False for speech and emotes."""


class Place(NamedTuple):
    """One room as its author left it: the first node of `world`. A dialogue's room has a script."""

    world: World
    script: tuple[Cue, ...] = ()
    room: str = ""
    """The same for all places that are versions of one room. Splitting sets it."""

    @property
    def node(self) -> Node:
        return next(iter(self.world))


class Move(NamedTuple):
    """An action and what came of it."""

    setting: Setting
    action: str
    outcome: Outcome


def random_move(setting: Setting, verbs: Mapping[str, float], random: Random) -> Move | None:
    """A valid action. The verb is drawn first, or the many ways to give and put would swamp the rest."""
    by_verb = _actions_by_verb(setting.world, setting.actor)
    possible = [verb for verb in by_verb if verb in verbs]
    if not possible:
        return None
    action = random.choice(by_verb[random.choices(possible, [verbs[verb] for verb in possible])[0]])
    outcome = _act(setting.world, setting.actor, action, random)
    return Move(setting, action, outcome) if outcome.ok else None


def _act(world: World, actor: str, action: str, random: Random) -> Outcome:
    """Playthroughs start over from the same worlds, so what chance has no part in is worked out once."""
    known = _outcomes(world, actor)
    outcome = known.get(action) or act(world, actor, action, random)
    if not outcome.random:
        known[action] = outcome
    return outcome


@lru_cache(maxsize=1 << 12)
def _outcomes(world: World, actor: str) -> dict[str, Outcome]:
    """Cached by the world's identity: actions change copies, never the world itself."""
    return {}


@lru_cache(maxsize=1 << 12)
def _actions_by_verb(world: World, actor: str) -> dict[str, list[str]]:
    by_verb = defaultdict(list)
    for action in valid_actions(world, actor):
        verb, _, words = action.partition(" ")
        by_verb[verb if words else "emote"].append(action)
    return by_verb


def settings(places: Sequence[Place], random: Random) -> Iterator[tuple[Place, Setting]]:
    """Settings without end, from each place in turn."""
    order = random.sample(places, len(places))
    # Playthroughs start part of the way in, so that the first round is not all opening positions.
    plays = [islice(_play(place, random), random.randrange(PLAYTHROUGH_STEPS), None) for place in order]
    for place, play in cycle(zip(order, plays, strict=True)):
        yield place, next(play)


def dialogue_moves(places: Sequence[Place], random: Random) -> list[Move]:
    """The actions that the dialogues' players took, as the engine replays them."""
    return [move for place in places for cue, move in _scripted_moves(place, random) if cue.is_game_action]


def _scripted_moves(place: Place, random: Random) -> Iterator[tuple[Cue, Move]]:
    """A dialogue, cue by cue. A cue that the engine refuses leaves no trace."""
    world = place.world
    history: tuple[Step, ...] = ()
    for cue in place.script:
        if not can_act(world, cue.actor):
            return
        move = Move(Setting(place.room, world, cue.actor, history), cue.text, _follow(world, cue, random))
        yield cue, move
        if move.outcome.ok and _stays(move):
            world, history = move.outcome.world, _history_after(move)


def _follow(world: World, cue: Cue, random: Random) -> Outcome:
    """Thefts always succeeded in the dialogues, and the later turns count on it."""
    for _ in range(_THEFT_TRIES if cue.text.startswith("steal ") else 1):
        outcome = _act(world, cue.actor, cue.text, random)
        if not outcome.ok or outcome.update != [NO_MUTATION]:
            break
    return outcome


def _stays(move: Move) -> bool:
    actor, after = move.setting.actor, move.outcome.world
    return actor not in after or after[actor].container == move.setting.world[actor].container


def _play(place: Place, random: Random) -> Iterator[Setting]:
    start = place.world
    if not _players(place, start):
        start = start.copy()
        start.add(new_character(start.new_id(VISITOR), VISITOR, place.node.id))
    while True:
        world = start
        history: tuple[Step, ...] = ()
        if place.script:
            for _, cued in islice(_scripted_moves(place, random), random.randint(1, len(place.script))):
                _, world, _, history = cued.setting
        for left in reversed(range(PLAYTHROUGH_STEPS // 2 if place.script else PLAYTHROUGH_STEPS)):
            if not (players := _players(place, world)):
                break
            setting = Setting(place.room, world, random.choice(players), history)
            yield setting
            if left and (move := random_move(setting, GAME_VERBS, random)):
                world, history = move.outcome.world, _history_after(move)


def _players(place: Place, world: World) -> list[str]:
    return [node_id for node_id in world[place.node.id].contents if can_act(world, node_id)]


def _history_after(move: Move) -> tuple[Step, ...]:
    _, world, actor, history = move.setting
    return (*history, step_of(world, actor, move.action, move.outcome))[-MAX_HISTORY:]
