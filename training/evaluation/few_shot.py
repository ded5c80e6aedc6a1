"""Putting held-out examples to a language model that was not trained on the tasks."""

import re
from collections.abc import Mapping
from itertools import islice, zip_longest
from typing import NamedTuple

from useevents.grounding.chat.client import Message
from useevents.training.evaluation.marking import present_splits, probe_scores, references_of
from useevents.training.evaluation.scores import Coverage, ModelScores, Probe, ProbeScores, chosen_probes
from useevents.training.models.run_record import EvaluationSettings
from useevents.training.tasks.catalogue import TASKS, Split
from useevents.training.tasks.examples import Example
from useevents.training.tasks.folder import Reference, TaskFolder
from useevents.training.tasks.recipes import RECIPES
from useevents.training.tasks.tokens import CountTokens
from useevents.world.vocabulary import EDGES

SHOT_BUDGET = 256
"""The most tokens in the input of a worked example."""

_OPENING = "You are the engine of a text game. A message is a scene, and its last line is an action. "
_INSTRUCTIONS = {
    "narration": f"{_OPENING}Reply with only what the observer reads next: the outcome, or why it fails.",
    "update": f"{_OPENING}Reply with only the change to the world's graph: lines of "
    "'ADD: subject EDGE value' and 'DEL: subject EDGE value', or NO_MUTATION if the action fails or changes "
    f"nothing. The edges are {', '.join(EDGES)}.",
}
_WRAPPING = re.compile(r"\A.*</think>|^```\w*$", re.DOTALL | re.MULTILINE)


class Prompt(NamedTuple):
    instructions: str
    shots: tuple[tuple[str, str], ...]
    input: str

    @property
    def messages(self) -> list[Message]:
        turns = [turn for shot in self.shots for turn in zip(("user", "assistant"), shot, strict=True)]
        turns = [("system", self.instructions), *turns, ("user", self.input)]
        return [{"role": role, "content": content} for role, content in turns]


class Exam:
    """The examples that a trained model of recipe I would generate answers for, each with its prompt."""

    def __init__(
        self,
        tasks: TaskFolder,
        settings: EvaluationSettings,
        shots: int,
        budget: int,
        count_tokens: CountTokens,
    ) -> None:
        self._tasks, self._settings, self._count_tokens = tasks, settings, count_tokens
        self._splits = present_splits(tasks, settings)
        self._questions: dict[tuple[Split, str], list[tuple[str, Example, Prompt]]] = {}
        for probe in (probe for probe in chosen_probes(settings) if probe.generates):
            worked = {
                graph: self._shots(probe, shots, min(budget, SHOT_BUDGET), graph) for graph in (True, False)
            }
            for split in self._splits:
                asked = self._questions[split, probe.name] = []
                for reference in references_of(tasks, split, probe, min(settings.generate, settings.limit)):
                    example = self._render(reference, budget, probe.graph)
                    prompt = Prompt(_INSTRUCTIONS[probe.group], worked[example.has_graph], example.input)
                    asked.append((tasks.id_of(reference), example, prompt))

    @property
    def prompts(self) -> list[Prompt]:
        return list(dict.fromkeys(prompt for asked in self._questions.values() for *_, prompt in asked))

    def marked(self, answers: Mapping[Prompt, str]) -> ModelScores:
        """A reply's thinking and code fences are left out. One with nothing else counts as missing."""
        found: dict[Split, dict[str, ProbeScores]] = {split: {} for split in self._splits}
        missing = []
        for (split, probe), asked in self._questions.items():
            answered = [(example, _WRAPPING.sub("", answers[prompt]).strip()) for _, example, prompt in asked]
            missing += [name for (name, *_), (_, answer) in zip(asked, answered, strict=True) if not answer]
            if answered:
                found[split][probe] = probe_scores(answered)
        coverage = Coverage(expected=sum(map(len, self._questions.values())), missing=missing)
        return ModelScores(
            settings=self._settings, tasks_hash=self._tasks.content_hash, splits=found, coverage=coverage
        )

    def _shots(self, probe: Probe, count: int, budget: int, graph: bool) -> tuple[tuple[str, str], ...]:
        """From the training split, each of the probe's tasks in turn."""
        by_task = [self._tasks.references("train", task)[:count] for task in TASKS if task in probe.tasks]
        in_turn = (reference for row in zip_longest(*by_task) for reference in row if reference)
        examples = (self._render(reference, budget, graph) for reference in islice(in_turn, count))
        return tuple((example.input, example.label) for example in examples)

    def _render(self, reference: Reference, budget: int, graph: bool | None) -> Example:
        return self._tasks.render(
            reference,
            RECIPES["I"],
            budget=budget,
            count_tokens=self._count_tokens,
            graph=graph,
            dropout=False,
        )
