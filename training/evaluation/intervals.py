"""Estimates and bootstrap intervals. Every metric is a ratio of two sums over clusters of examples."""

import math
from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel

RESAMPLES = 2000
CONFIDENCE = 0.95

Tally = dict[str, tuple[float, float]]
"""A numerator and a denominator for each cluster. Examples in one cluster are not independent."""


class Estimate(BaseModel):
    value: float
    interval: tuple[float, float] | None
    """None where there is a single cluster, and so nothing to resample."""
    clusters: int


def tally(observations: Iterable[tuple[str, tuple[float, float]]]) -> Tally:
    totals: Tally = {}
    for cluster, (numerator, denominator) in observations:
        if denominator:
            above, below = totals.get(cluster, (0.0, 0.0))
            totals[cluster] = above + numerator, below + denominator
    return totals


def estimate(totals: Tally, *, exponential: bool) -> Estimate:
    """The ratio, or for a perplexity its exponential."""
    return _summary(_ratios(totals, sorted(totals), exponential), len(totals))


def difference(totals: Tally, baseline: Tally, *, exponential: bool) -> Estimate:
    """One estimate less another on the same examples, with both resampled together."""
    clusters = sorted(totals.keys() | baseline.keys())
    gaps = _ratios(totals, clusters, exponential) - _ratios(baseline, clusters, exponential)
    return _summary(gaps, len(clusters))


def _ratios(totals: Tally, clusters: list[str], exponential: bool) -> NDArray[np.float64]:
    """The ratio of the sample itself, then that of each resample."""
    sums = np.array([totals.get(cluster, (0.0, 0.0)) for cluster in clusters])
    count = len(clusters)
    draws = np.random.default_rng(0).multinomial(count, np.full(count, 1 / count), RESAMPLES)
    above, below = (np.vstack([np.ones(count), draws]) @ sums).T
    ratios: NDArray[np.float64] = above / np.where(below, below, math.nan)
    return np.exp(ratios) if exponential else ratios


def _summary(values: NDArray[np.float64], clusters: int) -> Estimate:
    low, high = np.nanquantile(values[1:], [(1 - CONFIDENCE) / 2, (1 + CONFIDENCE) / 2])
    return Estimate(value=values[0], interval=(low, high) if clusters > 1 else None, clusters=clusters)
