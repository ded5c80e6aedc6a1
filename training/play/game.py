"""Playing with a model as the game engine."""

from random import Random
from typing import NamedTuple

from useevents.events import one_line
from useevents.training.tasks.examples import HISTORY_KINDS
from useevents.training.tasks.scenes import MAX_HISTORY, Setting, scene_of, step_of
from useevents.world.actions import Outcome, act
from useevents.world.state import World
from useevents.world.world_updates import update_world


class View(NamedTuple):
    """What a player is shown: the history and GameText that a model reads without the graph."""

    lately: list[str]
    lines: list[tuple[str, str]]
    """The GameText, each line with its kind: prose or listing."""

    @property
    def text(self) -> str:
        return "\n".join([*self.lately, *(text for _, text in self.lines)])


class Truth(NamedTuple):
    narration: str
    update: list[str]
    by_chance: bool


class Turn(NamedTuple):
    action: str
    narration: str
    update: list[str] | None
    """As the model wrote it. None if its recipe teaches no updates: the world then follows the engine."""
    refusal: str
    """Why the update was not applied; empty if it was."""
    truth: Truth | None
    """None where the engine does not know the action."""

    @property
    def agrees(self) -> bool:
        """Whether the predicted update is the true one, in any order."""
        return bool(self.truth and self.update and set(self.update) == set(self.truth.update))


def view_of(setting: Setting) -> View:
    passages = scene_of(setting.world, setting.actor, setting.history).passages
    return View(
        [passage.plain for passage in passages if passage.kind in HISTORY_KINDS and passage.plain],
        [(passage.kind, passage.plain) for passage in passages if passage.kind not in HISTORY_KINDS],
    )


def engine_knows(outcome: Outcome) -> bool:
    """A refusal is knowledge too, unless it only says that the engine has no rule."""
    return outcome.reason not in ("unknown", "no_use")


class Game:
    def __init__(self, setting: Setting, seed: int = 0) -> None:
        self.setting = setting
        self.turns: list[Turn] = []
        self._random = Random(seed)

    def advance(self, action: str, narration: str, update: str | None = None) -> Turn:
        """Go on from a model's answers. The engine is asked too, in the world as the model has left it."""
        room, world, actor, history = self.setting
        outcome, narration = act(world, actor, action, self._random), one_line(narration)
        if update is None:
            lines, refusal, after = None, "", outcome.world if actor in outcome.world else world
        else:
            lines = [line for line in map(one_line, update.split("\n")) if line]
            refusal, after = _apply(world, actor, "\n".join(lines))
        applied = outcome.update if lines is None else [] if refusal else lines
        step = step_of(world, actor, action, outcome)._replace(
            narration=narration, external="", update=applied
        )
        # As in training, a history belongs to one room.
        stays = after[actor].container == world[actor].container
        self.setting = Setting(room, after, actor, (*history, step)[-MAX_HISTORY:] if stays else ())
        truth = Truth(outcome.narration, outcome.update, outcome.random) if engine_knows(outcome) else None
        self.turns.append(Turn(action, narration, lines, refusal, truth))
        return self.turns[-1]


def _apply(world: World, actor: str, update: str) -> tuple[str, World]:
    verdict, after = update_world(world, update)
    if actor not in after:
        return "It removes the player.", world
    return verdict.reason, after
