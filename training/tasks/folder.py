"""Reading the folder that `tasks build` writes.

folder = TaskFolder("tasks")
count_tokens = token_counter(load_tokenizer())
for reference in folder.plan("train", RECIPES["I"], seed=0, epoch=0):
    example = folder.render(reference, RECIPES["I"], seed=0, epoch=0, budget=256, count_tokens=count_tokens)
"""

import math
from collections.abc import Mapping
from pathlib import Path
from random import Random
from typing import NamedTuple

from useevents.errors import UserError
from useevents.training.tasks.catalogue import TASKS, BuiltIn, Split
from useevents.training.tasks.dropout import drop_out
from useevents.training.tasks.examples import Example
from useevents.training.tasks.recipes import Recipe
from useevents.training.tasks.rendering import render_input
from useevents.training.tasks.scenes import Setting
from useevents.training.tasks.storage import TaskReader
from useevents.training.tasks.tokens import CountTokens

MAX_WEIGHT = 100


class Reference(NamedTuple):
    """Names one example."""

    split: Split
    task: str
    number: int
    repeat: int = 0
    """Tells apart the uses of an example that a weight above 1 puts in one epoch more than once."""


class TaskFolder:
    """Deterministic random access to the examples. It can be shared with forked or spawned processes."""

    def __init__(self, path: str | Path) -> None:
        self.path = Path(path)
        self._reader = TaskReader(self.path)
        self.content_hash: str = self._reader.manifest.content_hash
        self.dataset: dict[str, str | int | None] | None = self._reader.manifest.sources.get("dataset")
        """The version and content hash of the events. None for the starter set."""
        self.starter_rooms: BuiltIn = self._reader.manifest.sources.get("starter_rooms", "fantasy")
        """The built-in rooms that suit its setting."""
        self.counts: dict[Split, dict[str, int]] = self._reader.manifest.counts
        """Examples by split and task. Splits and tasks without examples are left out."""

    def split_counts(self, split: Split) -> dict[str, int]:
        if split not in self.counts:
            raise UserError(f"{self.path} has no {split} examples. Choose from {', '.join(self.counts)}.")
        return self.counts[split]

    def settings(self, split: Split = "test") -> list[Setting]:
        """Moments to play from, in a held-out split's rooms, each room in turn."""
        return list(self._reader.settings(split))

    def id_of(self, reference: Reference) -> str:
        """The same under any recipe, seed and budget. Its hash keeps it from fitting another build."""
        return f"{self.content_hash[:8]}/{reference.split}/{reference.task}/{reference.number}"

    def references(self, split: Split, task: str) -> list[Reference]:
        """A task's examples in a fixed order, any first part of which is spread over the rooms."""
        return [Reference(split, task, number) for number in range(self.counts.get(split, {}).get(task, 0))]

    def plan(
        self,
        split: Split,
        recipe: Recipe,
        *,
        seed: int = 0,
        epoch: int = 0,
        weights: Mapping[str, float] | None = None,
    ) -> list[Reference]:
        """One epoch of the recipe's tasks, interleaved so that any stretch has the mix of the whole.

        A weight multiplies a task's number of examples. Only training heeds seed, epoch and weights.
        """
        self.split_counts(split)
        weights = check_weights(weights or {})
        placed: list[tuple[float, Reference]] = []
        for task in recipe.tasks:
            references = self.references(split, task)
            random = Random(f"{seed}/{epoch}/{task}" if split == "train" else task)
            if split == "train":
                references = _resampled(references, weights.get(task, 1.0), random)
            placed += (
                (position and (position + random.random()) / len(references), reference)
                for position, reference in enumerate(references)
            )
        placed.sort(key=lambda pair: pair[0])
        return [reference for _, reference in placed]

    def render(
        self,
        reference: Reference,
        recipe: Recipe,
        *,
        seed: int = 0,
        epoch: int = 0,
        budget: int | None,
        count_tokens: CountTokens,
        graph: bool | None = None,
        dropout: bool = True,
    ) -> Example:
        """An example as a model gets it: at most `budget` input tokens, sequence markers included.

        Training examples draw dropout, prompt and label from seed and epoch. The others are fixed, and lose
        only the whole graph, at the recipe's rate. `graph` forces it in or out. Without `dropout`, a training
        example is fixed too.
        """
        split, task, number, repeat = reference
        question = self._reader.question(split, task, number)
        training = split == "train" and dropout
        random = Random(f"{task}/{number}/" + (f"{seed}/{epoch}/{repeat}" if training else split))
        keeps_graph = random.random() >= recipe.graph_dropout
        has_graph = keeps_graph if graph is None else graph
        prompt = random.choice(question.prompts)
        label = random.choice(question.labels) if training else question.labels[0]
        scene = (
            drop_out(question.scene, question.named, random, graph=has_graph) if training else question.scene
        )
        text = render_input(
            scene, question.named, prompt, graph=has_graph, budget=budget, count_tokens=count_tokens
        )
        return Example(task, text, label, question.room, question.accepted, has_graph, question.scene.graph)


def check_weights(weights: Mapping[str, float]) -> Mapping[str, float]:
    for task, weight in weights.items():
        if task not in TASKS:
            raise UserError(f"There is no task '{task}' to weight. Choose from {', '.join(TASKS)}.")
        if not 0 <= weight <= MAX_WEIGHT:
            raise UserError(f"The weight of {task} is {weight}. Give a number from 0 to {MAX_WEIGHT}.")
    return weights


def _resampled(references: list[Reference], weight: float, random: Random) -> list[Reference]:
    drawn = [
        Reference(split, task, number, repeat)
        for repeat in range(math.ceil(weight))
        for split, task, number, _ in random.sample(references, len(references))
    ]
    return drawn[: math.ceil(len(references) * weight)]
