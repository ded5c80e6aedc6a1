"""Filling one split with examples."""

from collections import Counter
from collections.abc import Callable, Container, Mapping, Sequence
from itertools import cycle
from random import Random

from useevents.events import Event
from useevents.training.tasks.action_questions import action_questions, invalid_move, is_knowable
from useevents.training.tasks.catalogue import TASKS
from useevents.training.tasks.environment_questions import environment_question
from useevents.training.tasks.event_questions import event_fact, event_questions, stagings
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
EVENT_FACT_SHARE = {"AddObjectContains": 0.5, "ObjectsAttributes": 0.2}
"""How often these tasks turn to an event, until each has given one fact. Rooms state few such facts."""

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
        seen_in_training: Container[str] | None,
    ) -> None:
        """`seen_in_training` holds the keys of the training split's prose. That split has None."""
        self._training, self._known = seen_in_training is None, seen_in_training or ()
        self._places, self._quotas, self._random, self._write = places, quotas, random, write
        self._stagings = cycle(list(stagings(random.sample(events, len(events)))))
        self._unasked = {task: iter(random.sample(events, len(events))) for task in EVENT_FACT_SHARE}
        self._absent = sorted({node.name for place in places for node in place.world.of_kind("object")})
        self._asked: set[int] = set()
        self.made: Counter[str] = Counter()
        self.dialogue_actions = 0
        self.events_used: set[str] = set()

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
        return max(self._quotas.get(name, 0) for name in (task, _NARRATION_OF.get(task, task)))

    def _lacks(self, task: str) -> int:
        return max(
            self._quotas.get(name, 0) - self.made[name] for name in (task, _NARRATION_OF.get(task, task))
        )

    def _ask(self, task: str, place: Place, setting: Setting, scene: Scene) -> bool:
        source, random = TASKS[task].source, self._random
        if source == "environment":
            question = self._event_fact(task, setting) or environment_question(
                task, place, setting, scene, random, self._known
            )
            return question is not None and self._add_new({task: question})
        if source == "use_event":
            return self._add_event(task, setting)
        if source == "invalid":
            move = invalid_move(setting, self._absent, random)
        else:
            move = random_move(setting, GAME_VERBS if source == "game" else SELF_PLAY_VERBS, random)
        return move is not None and self._add_move(task, move, scene)

    def _event_fact(self, task: str, setting: Setting) -> Question | None:
        if task not in EVENT_FACT_SHARE or self._random.random() >= EVENT_FACT_SHARE[task]:
            return None
        questions = (event_fact(task, setting, event, self._random) for event in self._unasked[task])
        return next(filter(None, questions), None)

    def _add_event(self, task: str, setting: Setting) -> bool:
        staging = next(self._stagings)
        update, narration = event_questions(setting, staging, self._random, training=self._training)
        self.events_used.add(staging.event.id)
        # Held-out narrations are the workers' own. A refusal is the engine's, and would flatter a model.
        narrated = self._training or not staging.missing
        return self._add_new({task: update} | ({_NARRATION_OF[task]: narration} if narrated else {}))

    def _add_move(self, task: str, move: Move, scene: Scene | None = None) -> bool:
        if not is_knowable(move):
            return False
        _, world, actor, history = move.setting
        update, narration = action_questions(move, scene or scene_of(world, actor, history), self._random)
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
