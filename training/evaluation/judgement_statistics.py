"""Shares of human judgements, and their differences, when each worker gives many."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from scipy import special

from useevents.errors import UserError
from useevents.training.evaluation.intervals import CONFIDENCE, Estimate, Tally

ALPHA = 1 - CONFIDENCE


class Comparison(NamedTuple):
    difference: Estimate
    p: float | None
    """Two-sided. None where a model has a single worker, who says nothing of how workers differ."""


def share(by_worker: Tally) -> Estimate:
    """Korn and Graubard's interval: Clopper and Pearson's, for the sample that the workers are worth."""
    (value, count), workers = _pooled(by_worker), len(by_worker)
    if workers < 2:
        return Estimate(value=value, interval=None, clusters=workers)
    clustered = workers / (workers - 1) * sum(pull**2 for pull in _pulls(by_worker).values())
    independent = value * (1 - value) / (count - 1)
    design_effect = max(1, clustered / independent) if independent else 1
    worth = count / design_effect * (_critical(count - 1) / _critical(workers - 1)) ** 2
    yes, no = value * worth, (1 - value) * worth
    low = special.betaincinv(yes, no + 1, ALPHA / 2) if yes else 0
    high = special.betaincinv(yes + 1, no, 1 - ALPHA / 2) if no else 1
    return Estimate(value=value, interval=(low, high), clusters=workers)


def compare(model: Tally, baseline: Tally) -> Comparison:
    """A t-test of two shares, with errors clustered by worker.

    A few workers can agree by chance, so the error is never put below that of independent judgements.
    """
    (own, own_count), (base, base_count) = _pooled(model), _pooled(baseline)
    workers, count, gap = model.keys() | baseline.keys(), own_count + base_count, own - base
    if min(len(model), len(baseline)) < 2:
        return Comparison(Estimate(value=gap, interval=None, clusters=len(workers)), None)
    own_pulls, base_pulls, freedom = _pulls(model), _pulls(baseline), len(workers) - 1
    squares = math.fsum((own_pulls.get(worker, 0) - base_pulls.get(worker, 0)) ** 2 for worker in workers)
    clustered = squares * len(workers) / freedom * (count - 1) / (count - 2)
    both = (own * own_count + base * base_count) / count
    error = math.sqrt(max(clustered, both * (1 - both) * (1 / own_count + 1 / base_count)))
    if not error:
        # Every judgement is the same, so the gap is bounded only by how far either share could be out.
        reach = max(
            high - low for low, high in filter(None, (share(model).interval, share(baseline).interval))
        )
        return Comparison(Estimate(value=gap, interval=(-reach, reach), clusters=len(workers)), 1.0)
    reach = _critical(freedom) * error
    interval = max(gap - reach, -1), min(gap + reach, 1)
    p = 2 * float(special.stdtr(freedom, -abs(gap) / error))
    return Comparison(Estimate(value=gap, interval=interval, clusters=len(workers)), p)


def holm(p_values: Sequence[float]) -> list[float]:
    """Each p-value, adjusted for there being several models to set against one baseline."""
    if len(p_values) < 2:
        return list(p_values)
    from statsmodels.stats.multitest import multipletests  # Slow to import.

    return [float(p) for p in multipletests(p_values, method="holm")[1]]


def judgements_needed(
    baseline: float, difference: float, *, power: float, models: int, workers: int, correlation: float = 0
) -> int:
    """How many judgements of each model `compare` needs, to find a difference with this chance.

    `correlation` is that between one worker's judgements of one model, beyond their general strictness.
    """
    other = baseline + difference
    if not difference or not (0 < baseline < 1 and 0 < other < 1):
        raise UserError(
            f"A share of {baseline:g} and a difference of {difference:g} cannot be planned for. Give a "
            "difference such as 0.15, which is not 0 and keeps both shares between 0 and 1."
        )
    both = (baseline + other) / 2
    if_alike = _critical(workers - 1, ALPHA / (models - 1)) * math.sqrt(2 * both * (1 - both))
    if_apart = special.ndtri(power) * math.sqrt(baseline * (1 - baseline) + other * (1 - other))
    independent = float((if_alike + if_apart) / difference) ** 2
    if independent * correlation >= workers:
        raise UserError(
            f"No number of judgements from {workers} workers is enough at that correlation. Plan for more."
        )
    repeated = independent * (1 - correlation) / (1 - independent * correlation / workers)
    return math.ceil(max(independent, repeated))


def _pooled(by_worker: Tally) -> tuple[float, float]:
    """The share over all workers, and the number of judgements."""
    count = sum(made for _, made in by_worker.values())
    return sum(yes for yes, _ in by_worker.values()) / count, count


def _pulls(by_worker: Tally) -> dict[str, float]:
    """How far each worker moves the share."""
    value, count = _pooled(by_worker)
    return {worker: (yes - value * made) / count for worker, (yes, made) in by_worker.items()}


def _critical(freedom: float, alpha: float = ALPHA) -> float:
    return float(special.stdtrit(freedom, 1 - alpha / 2))
