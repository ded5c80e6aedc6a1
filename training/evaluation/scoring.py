"""Scoring a model on held-out examples.

scores = evaluate(WorldModel("model"), TaskFolder("tasks"), EvaluationSettings(splits=("test",)))
"""

from collections.abc import Callable, Sequence
from functools import partial
from typing import TypeVar

from useevents.hardware import memory_advice
from useevents.progress import note, progress_bar
from useevents.training.evaluation.marking import present_splits, probe_scores, references_of
from useevents.training.evaluation.scores import PERPLEXITY, ModelScores, Probe, ProbeScores, chosen_probes
from useevents.training.models.constrained import constrained_updates
from useevents.training.models.run_record import EvaluationSettings
from useevents.training.models.world_model import WorldModel
from useevents.training.tasks.catalogue import TASKS, Split
from useevents.training.tasks.examples import Example
from useevents.training.tasks.folder import TaskFolder
from useevents.world.updates import parse_update

Item = TypeVar("Item")
Answer = TypeVar("Answer")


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
    losses = in_batches(
        "Scoring", model.score, sorted(pairs, key=lambda pair: (len(pair[0]), pair)), batch_size
    )
    asked = {key: examples[: settings.generate] if key[1].generates else [] for key, examples in sets.items()}
    label_lengths = {example.input: len(example.label) for examples in asked.values() for example in examples}
    answers = in_batches(
        "Generating",
        lambda inputs: model.generate(inputs, max_new_tokens=settings.max_new_tokens),
        sorted(label_lengths, key=label_lengths.__getitem__),
        batch_size,
    )
    # Decoding is greedy, so the constraint has nothing to change in an update that parses already.
    updates = (
        example.input
        for examples in asked.values()
        for example in examples
        if TASKS[example.task].group == "update"
    )
    constrained = answers | in_batches(
        "Constraining",
        partial(constrained_updates, model, max_new_tokens=settings.max_new_tokens),
        [text for text in dict.fromkeys(updates) if not parse_update(answers[text])],
        batch_size,
    )
    found: dict[Split, dict[str, ProbeScores]] = {split: {} for split in splits}
    for (split, probe), examples in sets.items():
        scored = [
            (each, dict.fromkeys([PERPLEXITY, f"{PERPLEXITY}/{each.task}"], losses[each.input, each.label]))
            for each in examples
        ]
        answered = [(example, answers[example.input]) for example in asked[split, probe]]
        found[split][probe.name] = probe_scores(answered, scored, constrained)
    return ModelScores(run=model.record, settings=settings, tasks_hash=tasks.content_hash, splits=found)


def _examples(model: WorldModel, tasks: TaskFolder, split: Split, probe: Probe, limit: int) -> list[Example]:
    """The same examples for every model, or none if its recipe never taught it to answer them."""
    recipe = model.recipe
    if probe.group not in recipe.groups or (probe.graph and recipe.graph_dropout == 1):
        return []
    return [
        tasks.render(
            reference, recipe, budget=model.budget, count_tokens=model.count_tokens, graph=probe.graph
        )
        for reference in references_of(tasks, split, probe, limit)
    ]


def in_batches(
    title: str, compute: Callable[[Sequence[Item]], list[Answer]], items: list[Item], batch_size: int
) -> dict[Item, Answer]:
    answers: dict[Item, Answer] = {}
    with progress_bar() as bar, memory_advice("Run again with a lower --batch-size."):
        bar.speed_estimate_period = 3600  # A batch on a CPU can outlast the default.
        task = bar.add_task(title, total=len(items), visible=bool(items))
        for start in range(0, len(items), batch_size):
            batch = items[start : start + batch_size]
            answers.update(zip(batch, compute(batch), strict=True))
            bar.advance(task, len(batch))
    return answers
