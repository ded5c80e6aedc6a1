"""The examples of each training step. They depend on the settings and the step alone, which makes a run
resume exactly, and learn the same on any number of processes."""

import math
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache
from itertools import chain, pairwise
from typing import Any

from useevents.errors import UserError
from useevents.training.models.losses import Pair, encode
from useevents.training.models.run_record import TrainSettings
from useevents.training.tasks.catalogue import TASKS
from useevents.training.tasks.examples import Example
from useevents.training.tasks.folder import Reference, TaskFolder
from useevents.training.tasks.recipes import recipe_named
from useevents.training.tasks.tokens import token_counter

MAX_VALIDATION_EXAMPLES = 2000


class Schedule:
    """Which examples a run trains and validates on, and when."""

    def __init__(self, tasks: TaskFolder, settings: TrainSettings) -> None:
        self.tasks = tasks
        self.settings = settings
        self.recipe = recipe_named(settings.recipe)
        self._plan = lru_cache(maxsize=2)(self._plan_epoch)
        self._epoch_size = len(self._plan(0))
        held_out = tasks.plan("valid", self.recipe)
        if not (self._epoch_size and held_out):
            raise UserError(
                f"{tasks.path} has no {'valid' if self._epoch_size else 'train'} examples for recipe "
                f"{self.recipe.name} with these weights. See 'useevents tasks stats'."
            )
        if settings.narrations:
            self.examples = self._examples_up_to(settings.narrations)
        else:
            steps = settings.max_steps or math.ceil(settings.epochs * self._epoch_size / settings.batch_size)
            self.examples = steps * settings.batch_size
        self.steps = self.examples // settings.batch_size
        self._validate_every = settings.validate_every or max(100, self.steps // 20)
        # Unless told otherwise, validation takes about a tenth of the time of the training before it.
        affordable = max(8, min(self._validate_every, self.steps) * settings.batch_size // 8)
        self.validation = held_out[: settings.validation_examples or min(affordable, MAX_VALIDATION_EXAMPLES)]

    def batch(self, step: int) -> list[tuple[int, Reference]]:
        """The epoch and reference of each example of a step. The first is 0; the last takes any left over."""
        size = self.settings.batch_size
        end = self.examples if step == self.steps - 1 else (step + 1) * size
        places = (divmod(position, self._epoch_size) for position in range(step * size, end))
        return [(epoch, self._plan(epoch)[place]) for epoch, place in places]

    def validates_after(self, steps_done: int) -> bool:
        return steps_done % self._validate_every == 0 or steps_done == self.steps

    def learning_rate(self, step: int) -> float:
        """A linear rise over the first twentieth of the run, then a linear fall."""
        warmup = self.steps // 20
        share = (step + 1) / (warmup + 1) if step < warmup else (self.steps - step) / (self.steps - warmup)
        return self.settings.learning_rate * share

    def _examples_up_to(self, narrations: int) -> int:
        """How many examples it takes to meet that many narrations. Their order is that of every recipe."""

        def places(epoch: int) -> list[int]:
            return [
                at for at, (_, task, *_) in enumerate(self._plan(epoch)) if TASKS[task].group == "narration"
            ]

        if not places(0):
            raise UserError("These weights leave no narrations to count. Change --weight or --narrations.")
        epoch, last = divmod(narrations - 1, len(places(0)))
        return epoch * self._epoch_size + places(epoch)[last] + 1

    def _plan_epoch(self, epoch: int) -> list[Reference]:
        return self.tasks.plan(
            "train", self.recipe, seed=self.settings.seed, epoch=epoch, weights=self.settings.weights
        )


class Batches:
    """One process's share of each step, as token ids."""

    def __init__(
        self, schedule: Schedule, tokenizer: Any, budget: int, limit: int | None, share: slice
    ) -> None:
        self._schedule = schedule
        self._tokenizer = tokenizer
        self._count_tokens = token_counter(tokenizer.backend_tokenizer)
        self._budget = budget
        self._limit = limit
        self._share = share

    def ahead(self, steps: range) -> Iterator[list[Pair]]:
        """Each step's pairs, made during the step before.

        By a thread: a scheduler's SIGTERM would end worker processes before the state was saved.
        """
        with ThreadPoolExecutor(1) as thread:
            for ready, _ in pairwise(chain((thread.submit(self.pairs, step) for step in steps), [None])):
                assert ready
                yield ready.result()

    def pairs(self, step: int) -> list[Pair]:
        return [self._encode(example) for example in self.examples(step)]

    def examples(self, step: int) -> list[Example]:
        return [
            self._render(reference, epoch) for epoch, reference in self._schedule.batch(step)[self._share]
        ]

    def validation(self) -> list[Pair]:
        return [
            self._encode(self._render(reference, 0)) for reference in self._schedule.validation[self._share]
        ]

    def _render(self, reference: Reference, epoch: int) -> Example:
        return self._schedule.tasks.render(
            reference,
            self._schedule.recipe,
            seed=self._schedule.settings.seed,
            epoch=epoch,
            budget=self._budget,
            count_tokens=self._count_tokens,
        )

    def _encode(self, example: Example) -> Pair:
        return encode(self._tokenizer, example.input, example.label, self._limit)
