"""The paper's Table 4 and section 4.3.1, from a study's judgements."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Literal

from pydantic import BaseModel

from useevents.collection.reports.judgements import ExportedJudgement, condition_name, counted_judgements
from useevents.collection.stages.evaluation.models import PROBLEM, model_folders
from useevents.collection.store.lineup import judged_models
from useevents.collection.study.folder import Study
from useevents.errors import UserError
from useevents.training.evaluation.intervals import Estimate, Tally, tally
from useevents.training.evaluation.judgement_statistics import compare, holm, share
from useevents.training.evaluation.results import RESULTS_FORMAT_VERSION, Results
from useevents.training.evaluation.tables import TABLE_4, metric_of
from useevents.training.models.run_record import read_versioned
from useevents.training.play.checkpoints import fingerprint

MEASURES = {
    "inconsistent_action": "Inconsistent action",
    "inconsistent_setting": "Inconsistent setting",
    "all_good": "All good",
}
AUTOMATIC = [column for column in TABLE_4 if column.probe.startswith("game_")]
ACTION_GROUPS: dict[str, Callable[[ExportedJudgement], bool]] = {
    "No object": lambda one: one.objects == 0,
    "One object, known verb": lambda one: one.objects == 1 and one.known_verb,
    "One object, other verb": lambda one: one.objects == 1 and not one.known_verb,
    "Two objects, known verb": lambda one: one.objects == 2 and one.known_verb,
    "Two objects, other verb": lambda one: one.objects == 2 and not one.known_verb,
}
FEW_WORKERS = 10


class Difference(Estimate):
    p: float | None
    adjusted_p: float | None = None


class ModelRow(BaseModel):
    name: str
    recipe: str
    judgements: int
    workers: int
    shares: dict[str, Estimate]
    differences: dict[str, Difference] = {}
    """From the baseline."""
    automatic: dict[str, float]


class ActionGroup(BaseModel):
    name: str
    judgements: int
    engine_accepts: int
    all_good: dict[str, tuple[int, int]]
    """For each model, how many were marked good, and of how many."""


class Report(BaseModel):
    format_version: Literal[1] = 1
    scripted: bool
    baseline: str
    models: list[ModelRow]
    actions: list[ActionGroup]
    notes: list[str]


def judgement_report(study: Study, baseline: str | None = None, metrics: Sequence[Path] = ()) -> Report:
    judgements, listed = counted_judgements(study), study.settings.evaluation.names
    if not judgements:
        raise UserError(
            study.meta(PROBLEM)
            or "There are no judgements yet. Set evaluation.models and evaluation.tasks, and serve the study."
        )
    by_name: dict[str, list[ExportedJudgement]] = defaultdict(list)
    for one in sorted(judgements, key=lambda one: (one.graph, [*listed, one.model].index(one.model))):
        by_name[one.condition].append(one)
    baseline = _chosen(baseline, list(by_name))
    automatic = _automatic_metrics(study, metrics)
    rows = [
        ModelRow(
            name=name,
            recipe=own[0].recipe,
            judgements=len(own),
            workers=len({one.worker for one in own}),
            shares={measure: share(_by_worker(own, measure)) for measure in MEASURES},
            automatic=automatic.get(own[0].model, {}),
        )
        for name, own in by_name.items()
    ]
    for measure in MEASURES:
        for row in rows:
            if row.name != baseline:
                gap, p = compare(
                    _by_worker(by_name[row.name], measure), _by_worker(by_name[baseline], measure)
                )
                row.differences[measure] = Difference(**dict(gap), p=p)
        _adjust([row.differences[measure] for row in rows if row.differences])
    return Report(
        scripted=judgements[0].scripted,
        baseline=baseline,
        models=rows,
        actions=[_action_group(name, judgements, list(by_name)) for name in ACTION_GROUPS],
        notes=list(_notes(study, rows, judgements)),
    )


def _chosen(baseline: str | None, names: list[str]) -> str:
    if baseline is None or baseline in names:
        return baseline or names[0]
    if found := [name for name in names if name.casefold() == Path(baseline).name.casefold()]:
        return found[0]
    raise UserError(f"There are no judgements of '{baseline}'. Choose the baseline from: {', '.join(names)}.")


def _by_worker(judgements: list[ExportedJudgement], measure: str) -> Tally:
    return tally((one.worker, (getattr(one, measure), 1)) for one in judgements)


def _adjust(differences: list[Difference]) -> None:
    tested = [(difference, difference.p) for difference in differences if difference.p is not None]
    for (difference, _), adjusted in zip(tested, holm([p for _, p in tested]), strict=True):
        difference.adjusted_p = adjusted


def _action_group(name: str, judgements: list[ExportedJudgement], models: list[str]) -> ActionGroup:
    group = list(filter(ACTION_GROUPS[name], judgements))
    marks = {model: [one.all_good for one in group if one.condition == model] for model in models}
    return ActionGroup(
        name=name,
        judgements=len(group),
        engine_accepts=sum(one.engine_accepts for one in group),
        all_good={model: (sum(own), len(own)) for model, own in marks.items()},
    )


def _automatic_metrics(study: Study, named: Sequence[Path]) -> dict[str, dict[str, float]]:
    """From the named results, or those of evaluate and sweep. They are matched by weights, not by name."""
    table = study.settings.evaluation
    names = {model.fingerprint: name for name, model in judged_models(study).items()}
    usual = [
        path
        for folder in model_folders(study.folder, table).values()
        for path in (folder.parent / "results.json", folder / "evaluation" / "results.json")
        if path.is_file()
    ]
    found: dict[str, dict[str, float]] = defaultdict(dict)
    for path in dict.fromkeys(named or usual):
        file = path / "results.json" if path.is_dir() else path
        for model in read_versioned(file, Results, RESULTS_FORMAT_VERSION).models:
            for number, run in enumerate(model.runs):
                if (name := names.get(fingerprint(run))) and table.split in model.splits:
                    for column in AUTOMATIC:
                        if metric := metric_of(model, table.split, column):
                            found[name][column.title] = metric.by_run[number]
    return found


def _notes(study: Study, rows: list[ModelRow], judgements: list[ExportedJudgement]) -> Iterator[str]:
    table, counts = study.settings.evaluation, {row.name: row.judgements for row in rows}
    if judgements[0].scripted:
        yield "Scripted workers made these judgements. They are not human ones."
    if problem := study.meta(PROBLEM):
        yield f"Evaluation is waiting. {problem}"
    wanted = [condition_name(name, table.graph) for name in table.names]
    if short := [name for name in wanted if counts.get(name, 0) < table.interactions]:
        yield (
            f"Still short of {table.interactions} judgements: {', '.join(short)}. "
            "The p-values hold only if you do not stop because of them."
        )
    if (workers := min(row.workers for row in rows)) < FEW_WORKERS:
        yield f"A model has only {workers} of the {FEW_WORKERS} workers that make an interval dependable."
    if waiting := sum(one.awaits_review for one in judgements):
        yield f"Counted, but awaiting review: {waiting}."
    tasks_hash = study.meta("evaluation_source").partition("/")[0]
    for name, model in judged_models(study).items():
        if model.tasks_hash != tasks_hash and any(one.model == name for one in judgements):
            yield f"{name} was trained on another task folder, so it may have seen these rooms."
    if lacking := [row.name for row in rows if not row.automatic]:
        yield (
            f"No automatic metrics on {table.split} were found for {', '.join(lacking)}. "
            "Run 'useevents evaluate', or name its results with --metrics."
        )
