"""Training and evaluating several recipes and seeds. Finished work is never repeated."""

from collections.abc import Sequence
from pathlib import Path

from accelerate import PartialState

from useevents.progress import note
from useevents.training.evaluation.marking import present_splits
from useevents.training.evaluation.results import Results, compare
from useevents.training.evaluation.scores import SCORES_FORMAT_VERSION, ModelScores
from useevents.training.evaluation.scoring import evaluate
from useevents.training.models.batches import Schedule
from useevents.training.models.folder import ModelFolder
from useevents.training.models.run_record import (
    EvaluationSettings,
    Machine,
    TrainSettings,
    read_record,
    read_versioned,
    write_json,
)
from useevents.training.models.trainer import train
from useevents.training.models.world_model import WorldModel
from useevents.training.tasks.folder import TaskFolder


def sweep(
    tasks: TaskFolder,
    runs: Sequence[TrainSettings],
    evaluation: EvaluationSettings,
    output: Path,
    machine: Machine,
) -> Results | None:
    """The results by recipe. Under a launcher, all processes train and the first alone gets the results."""
    folders = [(settings, output / f"{settings.recipe}-seed{settings.seed}") for settings in runs]
    # A mistake in the last run is found now, not after hours of training.
    present_splits(tasks, evaluation)
    for settings, folder in folders:
        Schedule(tasks, settings)
        ModelFolder(folder).earlier_run(settings, tasks.content_hash)
    for settings, folder in folders:
        train(tasks, settings, folder, machine)
    if not PartialState().is_main_process:
        return None
    by_recipe: dict[str, list[ModelScores]] = {}
    for settings, folder in folders:
        by_recipe.setdefault(settings.recipe, []).append(_scores(folder, tasks, evaluation, machine.device))
    return compare(by_recipe)


def _scores(folder: Path, tasks: TaskFolder, settings: EvaluationSettings, device: str) -> ModelScores:
    saved = folder / "scores.json"
    if saved.exists():
        scores = read_versioned(saved, ModelScores, SCORES_FORMAT_VERSION)
        if (scores.settings, scores.run) == (settings, read_record(folder)):
            return scores
    note(f"Evaluating {folder}.")
    scores = evaluate(WorldModel(folder, device), tasks, settings)
    write_json(saved, scores)
    return scores
