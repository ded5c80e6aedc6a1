"""Scoring any system's answers to the lines of `tasks render`."""

from collections.abc import Mapping
from pathlib import Path
from unicodedata import normalize

from useevents.converters.columns import column_key
from useevents.converters.tables import NoHeader, read_rows
from useevents.errors import UserError
from useevents.training.evaluation.marking import present_splits, probe_scores, references_of
from useevents.training.evaluation.scores import PROBES, Coverage, ModelScores, ProbeScores
from useevents.training.models.run_record import EvaluationSettings
from useevents.training.tasks.catalogue import Split
from useevents.training.tasks.examples import Example
from useevents.training.tasks.folder import Reference, TaskFolder
from useevents.training.tasks.recipes import RECIPES

_FIELDS = ("id", "prediction")
_EXPECTED = "an id and a prediction"


def read_predictions(path: Path) -> dict[str, str | None]:
    """By id. None is a line without an answer."""
    try:
        rows = list(read_rows(path, _FIELDS.__contains__, _EXPECTED))
    except NoHeader:
        raise UserError(f"{path} holds no predictions. Write JSON lines, each with {_EXPECTED}.") from None
    predictions: dict[str, str | None] = {}
    for where, record, problem in rows:
        fields = {column_key(key): value for key, value in record.items()} if isinstance(record, dict) else {}
        if problem or not fields.keys() >= {*_FIELDS}:
            if fields and not any(fields.values()):
                continue
            raise UserError(f"{path}, {where}: {problem or f'it needs {_EXPECTED}'}.")
        name, text = str(fields["id"]).strip(), fields["prediction"]
        if not isinstance(text, str | None):
            raise UserError(
                f"{path}, {where}: the prediction is not text. Join an update's lines into one string."
            )
        if predictions.setdefault(name, text) != text:
            raise UserError(f"{path}, {where}: {name[:80]} has another prediction further up. Keep one.")
    return predictions


def score_predictions(
    predictions: Mapping[str, str | None], tasks: TaskFolder, settings: EvaluationSettings, limit: int | None
) -> ModelScores:
    """The first `limit` examples of each set, or all. One without a prediction is marked as an empty answer.

    What the system was shown is not known. `graphless` vouches that it was no graph.
    """
    probes = [probe for probe in PROBES if probe.graph is (False if settings.graphless else None)]
    found: dict[Split, dict[str, ProbeScores]] = {split: {} for split in present_splits(tasks, settings)}
    expected: dict[str, str | None] = {}
    for split, scores in found.items():
        for probe in probes:
            references = references_of(tasks, split, probe, limit)
            given = {each: predictions.get(tasks.id_of(each)) for each in references}
            expected |= {tasks.id_of(each): text for each, text in given.items()}
            if any(text is not None for text in given.values()):
                answered = [
                    (_example(tasks, each), normalize("NFC", text or "").strip())
                    for each, text in given.items()
                ]
                scores[probe.name] = probe_scores(answered)
    known = {
        tasks.id_of(each)
        for split, counts in tasks.counts.items()
        for task in counts
        for each in tasks.references(split, task)
    }
    coverage = Coverage(
        expected=len(expected),
        missing=[name for name, text in expected.items() if text is None],
        unknown=[name for name in predictions if name not in known],
        not_chosen=len(predictions.keys() & known - expected.keys()),
    )
    return ModelScores(settings=settings, tasks_hash=tasks.content_hash, splits=found, coverage=coverage)


def _example(tasks: TaskFolder, reference: Reference) -> Example:
    """With its prompt alone for an input."""
    example = tasks.render(reference, RECIPES["I"], budget=None, count_tokens=len, graph=False, dropout=False)
    return example._replace(input=example.input.rpartition("\n")[2])
