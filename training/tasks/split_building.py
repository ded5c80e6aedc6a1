"""Filling one split with examples."""

from collections import Counter
from collections.abc import Callable, Container, Mapping, Sequence
from functools import lru_cache
from itertools import count, cycle
from operator import add
from random import Random
from typing import NamedTuple

from useevents.events import Event
from useevents.training.tasks.action_questions import action_questions, invalid_move, is_knowable
from useevents.training.tasks.catalogue import TASKS
from useevents.training.tasks.environment_questions import PROSE_TASKS, environment_question, has_prose_for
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
from useevents.training.tasks.scenes import Setting, scene_of, with_history
from useevents.world.state import World

BRANCHES = 4
"""The self-play actions tried from one setting, each on its own copy of it."""
PATIENCE = 300
"""A task is given up after this many settings in a row with nothing new to ask."""
EVENT_FACT_SHARE = {"AddObjectContains": 0.5, "ObjectsAttributes": 0.2}
"""How often these tasks turn to an event, until each has given one fact. Rooms state few such facts."""

_NARRATION_OF = {name: f"{name}Narration" for name, task in TASKS.items() if task.group == "update"}


class Tally(NamedTuple):
    made: Counter[str]
    dialogue_actions: int
    events_used: int

    def plus(self, other: "Tally") -> "Tally":
        return Tally(*map(add, self, other))


def _lazy_scene(setting: Setting) -> Callable[[], Scene]:
    """Many settings have nothing to ask, and an event has a scene of its own."""
    scene: Scene | None = None

    def made() -> Scene:
        nonlocal scene
        scene = scene or with_history(_view(setting.world, setting.actor), setting.history)
        return scene

    return made


@lru_cache(maxsize=1 << 12)
def _view(world: World, actor: str) -> Scene:
    """Playthroughs come to the same worlds again, and never change one."""
    return scene_of(world, actor, ())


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
        self._stagings = cycle(stagings(random.sample(events, len(events))))
        self._unasked = {task: iter(random.sample(events, len(events))) for task in EVENT_FACT_SHARE}
        self._absent = sorted({node.name for place in places for node in place.world.of_kind("object")})
        self._asked: set[int] = set()
        self._left = Counter(quotas)
        self._events_used: set[str] = set()

    def fill(self, dialogue_moves: Sequence[Move]) -> Tally:
        """Meet the quotas. Random playthroughs make up what GameActions lacks after `dialogue_moves`."""
        moves = self._random.sample(dialogue_moves, len(dialogue_moves))
        scripted = sum(self._add_move("GameActions", move) for move in moves if self._lacks("GameActions"))
        self._play()
        return Tally(Counter(self._quotas) - self._left, scripted, len(self._events_used))

    def _play(self) -> None:
        # An update task brings its narration task with it.
        misses = {task: 0 for task in self._quotas if TASKS[task].group != "narration"}
        rounds = max((self._quota(task) // _tries(task) for task in misses), default=0)
        ahead = settings(self._places, self._random)
        narrowed_to: list[str] | None = None
        for number in count(1):
            unfilled = [task for task, missed in misses.items() if missed < PATIENCE and self._lacks(task)]
            if unfilled != narrowed_to and PROSE_TASKS.keys() >= set(unfilled):
                # Dialogues tell no backstory, and playing them on would be most of the work.
                told = [place for place in self._places if any(has_prose_for(t, place) for t in unfilled)]
                ahead, narrowed_to = settings(told, self._random), unfilled
            if not (drawn := next(ahead, None)):
                return
            place, setting = drawn
            scene = _lazy_scene(setting)
            for task in unfilled:
                # Drawn, not counted off: a fixed stride could meet the same few rooms on every round.
                share = self._lacks(task) / max(rounds - number, 1)
                due = min(int(share + self._random.random()), self._lacks(task), _tries(task))
                for _ in range(max(due, bool(misses[task]))):
                    misses[task] = 0 if self._ask(task, place, setting, scene) else misses[task] + 1

    def _quota(self, task: str) -> int:
        return max(self._quotas.get(name, 0) for name in (task, _NARRATION_OF.get(task, task)))

    def _lacks(self, task: str) -> int:
        return max(self._left[task], self._left[_NARRATION_OF.get(task, task)])

    def _ask(self, task: str, place: Place, setting: Setting, scene: Callable[[], Scene]) -> bool:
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
        return move is not None and self._add_move(task, move, scene())

    def _event_fact(self, task: str, setting: Setting) -> Question | None:
        if task not in EVENT_FACT_SHARE or self._random.random() >= EVENT_FACT_SHARE[task]:
            return None
        questions = (event_fact(task, setting, event, self._random) for event in self._unasked[task])
        return next(filter(None, questions), None)

    def _add_event(self, task: str, setting: Setting) -> bool:
        staging = next(self._stagings)
        update, narration = event_questions(setting, staging, self._random, training=self._training)
        self._events_used.add(staging.event.id)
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
            if self._left[task]:
                self._left[task] -= 1
                self._write(task, question)
        return True
