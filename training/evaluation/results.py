"""Models' scores set side by side, with intervals: the content of results.json."""

from collections.abc import Mapping, Sequence
from itertools import chain

from pydantic import BaseModel

from useevents.training.evaluation.intervals import Estimate, Tally, difference, estimate, tally
from useevents.training.evaluation.scores import PERPLEXITY, Coverage, ModelScores, ProbeScores, Sample
from useevents.training.models.run_record import EvaluationSettings, RunRecord
from useevents.training.tasks.catalogue import Split

RESULTS_FORMAT_VERSION = 2


class Metric(Estimate):
    examples: int
    by_run: list[float]
    difference: Estimate | None
    """From the first model, on the same examples."""


class ProbeResult(BaseModel):
    metrics: dict[str, Metric]
    baseline: dict[str, Estimate]
    samples: list[Sample]


class ModelResult(BaseModel):
    name: str
    runs: list[RunRecord]
    """Empty for predictions and LLMs, which have a coverage instead."""
    coverage: Coverage | None
    splits: dict[Split, dict[str, ProbeResult]]


class Results(BaseModel):
    format_version: int = RESULTS_FORMAT_VERSION
    tasks_hash: str
    settings: EvaluationSettings
    models: list[ModelResult]

    @property
    def has_runs(self) -> bool:
        """Only trained models have perplexities and learning curves."""
        return any(model.runs for model in self.models)

    @property
    def splits(self) -> list[Split]:
        return list(self.models[0].splits)


def compare(models: Mapping[str, Sequence[ModelScores]]) -> Results:
    """Each name has one run, or one for each seed; their examples are pooled."""
    first = next(iter(models.values()))
    return Results(
        tasks_hash=first[0].tasks_hash,
        settings=first[0].settings,
        models=[
            ModelResult(
                name=name,
                runs=[scores.run for scores in runs if scores.run],
                coverage=runs[0].coverage,
                splits={
                    split: {
                        probe: _probe_result(
                            _scores_on(runs, split, probe),
                            [] if runs is first else _scores_on(first, split, probe),
                        )
                        for probe in probes
                    }
                    for split, probes in runs[0].splits.items()
                },
            )
            for name, runs in models.items()
        ],
    )


def _scores_on(runs: Sequence[ModelScores], split: Split, probe: str) -> list[ProbeScores]:
    return [run.splits[split][probe] for run in runs if probe in run.splits[split]]


def _probe_result(runs: list[ProbeScores], first_runs: list[ProbeScores]) -> ProbeResult:
    metrics = {}
    for name in dict.fromkeys(chain.from_iterable(run.metrics for run in runs)):
        exponential = name.startswith(PERPLEXITY)
        pooled, reference = _pooled(runs, name), _pooled(first_runs, name)
        metrics[name] = Metric(
            **dict(estimate(pooled, exponential=exponential)),
            examples=max(run.examples.get(name, 0) for run in runs),
            by_run=[
                estimate(run.metrics[name], exponential=exponential).value
                for run in runs
                if name in run.metrics
            ],
            difference=difference(pooled, reference, exponential=exponential) if reference else None,
        )
    return ProbeResult(
        metrics=metrics,
        baseline={name: estimate(totals, exponential=False) for name, totals in runs[0].baseline.items()},
        samples=runs[0].samples,
    )


def _pooled(runs: list[ProbeScores], metric: str) -> Tally:
    return tally(chain.from_iterable(run.metrics.get(metric, {}).items() for run in runs))
