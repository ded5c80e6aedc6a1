"""Scoring a model on held-out examples.

scores = evaluate(WorldModel("model"), TaskFolder("tasks"), EvaluationSettings(splits=("test",)))
"""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial
from itertools import islice
from typing import TypeVar

from useevents.errors import UserError
from useevents.progress import note, progress_bar
from useevents.training.evaluation.intervals import Tally, tally
from useevents.training.evaluation.metrics import Ratios, cluster_of, judge, trivial_answer
from useevents.training.evaluation.scores import (
    CONSTRAINED,
    PERPLEXITY,
    ModelScores,
    Probe,
    ProbeScores,
    Sample,
    chosen_probes,
)
from useevents.training.models.constrained import constrained_updates
from useevents.training.models.run_record import EvaluationSettings
from useevents.training.models.world_model import WorldModel
from useevents.training.tasks.catalogue import TASKS, Split
from useevents.training.tasks.examples import Example
from useevents.training.tasks.folder import TaskFolder
from useevents.training.tasks.recipes import RECIPES
from useevents.world.updates import parse_update

SAMPLES = 4
Observed = Sequence[tuple[Example, Ratios]]
Item = TypeVar("Item")
Answer = TypeVar("Answer")


def present_splits(tasks: TaskFolder, settings: EvaluationSettings) -> list[Split]:
    splits = [split for split in dict.fromkeys(settings.splits) if split in tasks.counts]
    if not splits:
        raise UserError(
            f"{tasks.path} has no {' or '.join(settings.splits)} examples. "
            f"Choose from {', '.join(tasks.counts)}."
        )
    return splits


def evaluate(
    model: WorldModel, tasks: TaskFolder, settings: EvaluationSettings, batch_size: int = 16
) -> ModelScores:
    splits = present_splits(tasks, settings)
    for split in sorted(set(settings.splits) - set(splits)):
        note(f"{tasks.path} has no {split} examples.")
    if model.record.tasks_hash != tasks.content_hash:
        note(f"The model was not trained on {tasks.path}, so it may have seen the held-out rooms.")
    if not model.record.finished:
        note("The model's training is unfinished: these are the scores of its best checkpoint so far.")
    sets = {
        (split, probe): examples
        for split in splits
        for probe in chosen_probes(settings)
        if (examples := _examples(model, tasks, split, probe, settings.limit))
    }
    # The probes overlap, so each distinct example is computed once. Like lengths share a batch.
    pairs = {(example.input, example.label) for examples in sets.values() for example in examples}
    losses = _in_batches(
        "Scoring", model.score, sorted(pairs, key=lambda pair: (len(pair[0]), pair)), batch_size
    )
    asked = {key: examples[: settings.generate] if key[1].generates else [] for key, examples in sets.items()}
    label_lengths = {example.input: len(example.label) for examples in asked.values() for example in examples}
    answers = _in_batches(
        "Generating",
        lambda inputs: model.generate(inputs, max_new_tokens=settings.max_new_tokens),
        sorted(label_lengths, key=label_lengths.__getitem__),
        batch_size,
    )
    # Decoding is greedy, so the constraint has nothing to change in an update that parses already.
    updates = (example.input for examples in asked.values() for example in examples if _is_update(example))
    constrained = answers | _in_batches(
        "Constraining",
        partial(constrained_updates, model, max_new_tokens=settings.max_new_tokens),
        [text for text in dict.fromkeys(updates) if not parse_update(answers[text])],
        batch_size,
    )
    found: dict[Split, dict[str, ProbeScores]] = {split: {} for split in splits}
    for (split, probe), examples in sets.items():
        found[split][probe.name] = _probe_scores(examples, asked[split, probe], losses, answers, constrained)
    return ModelScores(run=model.record, settings=settings, tasks_hash=tasks.content_hash, splits=found)


def _examples(model: WorldModel, tasks: TaskFolder, split: Split, probe: Probe, limit: int) -> list[Example]:
    """The same examples for every model, or none if its recipe never taught it to answer them."""
    recipe, wanted = model.recipe, probe.tasks
    if probe.group not in recipe.groups or (probe.graph and recipe.graph_dropout == 1):
        return []
    references = (reference for reference in tasks.plan(split, RECIPES["I"]) if reference.task in wanted)
    return [
        tasks.render(
            reference, recipe, budget=model.budget, count_tokens=model.count_tokens, graph=probe.graph
        )
        for reference in islice(references, limit)
    ]


def _in_batches(
    title: str, compute: Callable[[Sequence[Item]], list[Answer]], items: list[Item], batch_size: int
) -> dict[Item, Answer]:
    answers: dict[Item, Answer] = {}
    with progress_bar() as bar:
        bar.speed_estimate_period = 3600  # A batch on a CPU can outlast the default.
        task = bar.add_task(title, total=len(items), visible=bool(items))
        for start in range(0, len(items), batch_size):
            batch = items[start : start + batch_size]
            answers.update(zip(batch, compute(batch), strict=True))
            bar.advance(task, len(batch))
    return answers


def _probe_scores(
    examples: list[Example],
    asked: list[Example],
    losses: dict[tuple[str, str], tuple[float, int]],
    answers: dict[str, str],
    constrained: dict[str, str],
) -> ProbeScores:
    observed: Observed = [
        (
            example,
            dict.fromkeys([PERPLEXITY, f"{PERPLEXITY}/{example.task}"], losses[example.input, example.label]),
        )
        for example in examples
    ]
    judged: Observed = [
        *observed,
        *(
            (example, _both_ways(example, answers[example.input], constrained[example.input]))
            for example in asked
        ),
    ]
    return ProbeScores(
        metrics=_tallies(judged),
        examples=Counter(name for _, ratios in judged for name in ratios),
        baseline=_tallies([(example, judge(example, trivial_answer(example))) for example in asked]),
        samples=[
            Sample(
                task=example.task, input=example.input, label=example.label, prediction=answers[example.input]
            )
            for example in asked[:SAMPLES]
        ],
    )


def _is_update(example: Example) -> bool:
    return TASKS[example.task].group == "update"


def _both_ways(example: Example, answer: str, constrained: str) -> Ratios:
    under_constraint = judge(example, constrained) if _is_update(example) else {}
    return judge(example, answer) | {CONSTRAINED + name: ratio for name, ratio in under_constraint.items()}


def _tallies(observed: Observed) -> dict[str, Tally]:
    tallies = {
        name: tally((cluster_of(example), ratios[name]) for example, ratios in observed if name in ratios)
        for name in dict.fromkeys(name for _, ratios in observed for name in ratios)
    }
    return {name: totals for name, totals in tallies.items() if totals}
