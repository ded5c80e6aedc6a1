"""Filling one split with examples."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from itertools import cycle
from random import Random

from useevents.events import Event
from useevents.training.tasks.action_questions import action_questions, event_move, invalid_move
from useevents.training.tasks.catalogue import TASKS
from useevents.training.tasks.environment_questions import ELEMENT_TASKS, environment_question, is_answer
from useevents.training.tasks.examples import Question, Scene
from useevents.training.tasks.playthroughs import (
    GAME_VERBS,
    SELF_PLAY_VERBS,
    Move,
    Place,
    random_move,
    settings,
)
from useevents.training.tasks.scenes import Setting, scene_of

BRANCHES = 4
"""The self-play actions tried from one setting, each on its own copy of it."""
PATIENCE = 300
"""A task is given up after this many settings in a row with nothing new to ask."""
AUTHORED_SHARE = 0.05
"""If fewer rooms than this start with an answer to an element task, it also asks where play put things."""

_NARRATION_OF = {name: f"{name}Narration" for name, task in TASKS.items() if task.group == "update"}


def _tries(task: str) -> int:
    return BRANCHES if task == "SelfPlayActions" else 1


class SplitBuilder:
    def __init__(
        self,
        places: Sequence[Place],
        events: Sequence[Event],
        quotas: Mapping[str, int],
        random: Random,
        write: Callable[[str, Question], None],
    ) -> None:
        self._places, self._quotas, self._random, self._write = places, quotas, random, write
        self._events = cycle(random.sample(events, len(events)))
        self._absent = sorted({node.name for place in places for node in place.world.of_kind("object")})
        self._asked: set[int] = set()
        self._scarce = {task for task in ELEMENT_TASKS if self._authored_share(task) < AUTHORED_SHARE}
        self.made: Counter[str] = Counter()
        self.dialogue_actions = 0

    def fill(self, dialogue_moves: Sequence[Move]) -> None:
        """Meet the quotas. Random playthroughs make up what GameActions lacks after `dialogue_moves`."""
        for move in self._random.sample(dialogue_moves, len(dialogue_moves)):
            if self._lacks("GameActions"):
                self.dialogue_actions += self._add_move("GameActions", move)
        # An update task brings its narration task with it.
        misses = {task: 0 for task in self._quotas if TASKS[task].group != "narration"}
        rounds = max((self._quota(task) // _tries(task) for task in misses), default=0)
        for number, (place, setting) in enumerate(settings(self._places, self._random), 1):
            unfilled = [task for task, missed in misses.items() if missed < PATIENCE and self._lacks(task)]
            if not unfilled:
                return
            scene = scene_of(setting.world, setting.actor, setting.history)
            for task in unfilled:
                # Drawn, not counted off: a fixed stride could meet the same few rooms on every round.
                share = self._lacks(task) / max(rounds - number, 1)
                due = min(int(share + self._random.random()), self._lacks(task), _tries(task))
                for _ in range(max(due, bool(misses[task]))):
                    misses[task] = 0 if self._ask(task, place, setting, scene) else misses[task] + 1

    def _quota(self, task: str) -> int:
        return self._quotas.get(_NARRATION_OF.get(task, task), 0)

    def _lacks(self, task: str) -> int:
        return self._quota(task) - self.made[_NARRATION_OF.get(task, task)]

    def _ask(self, task: str, place: Place, setting: Setting, scene: Scene) -> bool:
        source, random = TASKS[task].source, self._random
        if source == "environment":
            question = environment_question(task, place, setting, scene, random, moved=task in self._scarce)
            return question is not None and self._add_new({task: question})
        if source == "use_event":
            event = next(self._events)
            return self._add_move(task, event_move(setting, event), alternate=event.alternate)
        if source == "invalid":
            move = invalid_move(setting, self._absent, random)
        else:
            move = random_move(setting, GAME_VERBS if source == "game" else SELF_PLAY_VERBS, random)
        return move is not None and self._add_move(task, move, scene)

    def _add_move(
        self, task: str, move: Move, scene: Scene | None = None, alternate: str | None = None
    ) -> bool:
        _, world, actor, history = move.setting
        update, narration = action_questions(
            move, scene or scene_of(world, actor, history), self._random, alternate
        )
        return self._add_new({task: update, _NARRATION_OF[task]: narration})

    def _add_new(self, questions: Mapping[str, Question]) -> bool:
        fingerprint = hash(next(iter(questions.values())))
        if fingerprint in self._asked:
            return False
        self._asked.add(fingerprint)
        for task, question in questions.items():
            if self.made[task] < self._quotas[task]:
                self.made[task] += 1
                self._write(task, question)
        return True

    def _authored_share(self, task: str) -> float:
        return sum(
            any(is_answer(task, place.world, node) for node in place.world) for place in self._places
        ) / len(self._places)
