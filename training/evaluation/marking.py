"""Choosing a probe's examples, and marking the answers to them, whoever gave them."""

from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import islice

from useevents.errors import UserError
from useevents.training.evaluation.intervals import Tally, tally
from useevents.training.evaluation.metrics import cluster_of, judge, trivial_answer
from useevents.training.evaluation.scores import CONSTRAINED, Probe, ProbeScores, Sample
from useevents.training.models.run_record import EvaluationSettings
from useevents.training.tasks.catalogue import TASKS, Split
from useevents.training.tasks.examples import Example
from useevents.training.tasks.folder import Reference, TaskFolder
from useevents.training.tasks.recipes import RECIPES

SAMPLES = 4
Observed = Sequence[tuple[Example, Mapping[str, tuple[float, float]]]]


def present_splits(tasks: TaskFolder, settings: EvaluationSettings) -> list[Split]:
    splits = [split for split in dict.fromkeys(settings.splits) if split in tasks.counts]
    if not splits:
        raise UserError(
            f"{tasks.path} has no {' or '.join(settings.splits)} examples. "
            f"Choose from {', '.join(tasks.counts)}."
        )
    return splits


def references_of(tasks: TaskFolder, split: Split, probe: Probe, limit: int | None) -> list[Reference]:
    """The same, in the same order, for every system."""
    wanted = probe.tasks
    return list(islice((each for each in tasks.plan(split, RECIPES["I"]) if each.task in wanted), limit))


def probe_scores(
    answered: Sequence[tuple[Example, str]],
    losses: Observed = (),
    constrained: Mapping[str, str] | None = None,
) -> ProbeScores:
    """`constrained` has, by input, the updates that were decoded so as to parse."""
    judged = list(losses)
    for example, answer in answered:
        ratios = judge(example, answer)
        if constrained is not None and TASKS[example.task].group == "update":
            again = judge(example, constrained[example.input])
            ratios |= {CONSTRAINED + name: ratio for name, ratio in again.items()}
        judged.append((example, ratios))
    actions = [example for example, _ in answered if TASKS[example.task].group != "environment"]
    return ProbeScores(
        metrics=_tallies(judged),
        examples=Counter(name for _, ratios in judged for name in ratios),
        baseline=_tallies([(example, judge(example, trivial_answer(example))) for example in actions]),
        samples=[
            Sample(task=example.task, input=example.input, label=example.label, prediction=answer)
            for example, answer in answered[:SAMPLES]
        ],
    )


def _tallies(observed: Observed) -> dict[str, Tally]:
    tallies = {
        name: tally((cluster_of(example), ratios[name]) for example, ratios in observed if name in ratios)
        for name in dict.fromkeys(name for _, ratios in observed for name in ratios)
    }
    return {name: totals for name, totals in tallies.items() if totals}
