"""Scales and labels for the charts that templates/dashboard/charts.html draws as SVG."""

import math
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime

Point = tuple[float, float]
Tick = tuple[float, str]
"""A share of the axis in per cent, and its label."""

USUAL_SHARE = 0.98
_UNITS = ((86400, "d"), (3600, "h"), (60, "min"), (1, "s"))


@dataclass(frozen=True)
class LineChart:
    """Each line's points are SVG coordinates in a box of 100 by 100."""

    lines: dict[str, str]
    last_values: dict[str, float]
    x_ticks: list[Tick]
    y_ticks: list[Tick]


def round_step(span: float, steps: int = 4) -> int:
    """The least of 1, 2, 5, 10, 20… that covers `span` in so many steps."""
    least = max(span / steps, 1)
    power: int = 10 ** math.floor(math.log10(least))
    return next(factor * power for factor in (1, 2, 5, 10) if factor * power >= least)


def count_chart(series: Mapping[str, Sequence[Point]]) -> LineChart:
    """Counts against a count."""
    right = max([1, *(x for points in series.values() for x, _ in points)])
    ticks = [(100 * x / right, f"{x:,}") for x in range(0, int(right) + 1, round_step(right, 5))]
    return _chart(series, lambda x: 100 * x / right, ticks)


def time_chart(series: Mapping[str, Sequence[Point]], now: float) -> LineChart:
    """Counts against time, up to now."""
    span = max([1, *(now - x for points in series.values() for x, _ in points)])
    seconds, unit = next((pair for pair in _UNITS if span >= 2 * pair[0]), _UNITS[-1])
    ticks = [
        (100 - 100 * ago * seconds / span, f"{ago} {unit} ago" if ago else "now")
        for ago in range(0, int(span / seconds) + 1, round_step(span / seconds, 5))
    ]
    return _chart(series, lambda x: 100 - 100 * (now - x) / span, ticks)


def _chart(
    series: Mapping[str, Sequence[Point]], across: Callable[[float], float], ticks: list[Tick]
) -> LineChart:
    highest = max([1, *(y for points in series.values() for _, y in points)])
    step = round_step(highest, 5)
    top = step * math.ceil(highest / step)
    return LineChart(
        lines={
            name: " ".join(f"{across(x):.2f},{100 - 100 * y / top:.2f}" for x, y in points)
            for name, points in series.items()
        },
        last_values={name: points[-1][1] for name, points in series.items()},
        x_ticks=ticks,
        y_ticks=[(100 - 100 * y / top, f"{y:,}") for y in range(0, top + 1, step)],
    )


def histogram(values: Sequence[int], bins: int = 12) -> dict[range, int]:
    """How many values fall in each of a run of equal, round ranges. The last also takes any far outliers."""
    usual = sorted(values)[: math.ceil(len(values) * USUAL_SHARE)]
    width = round_step(usual[-1] - usual[0], bins)
    starts = range(usual[0] // width * width, usual[-1] + 1, width)
    counts = Counter(min(value // width * width, starts[-1]) for value in values)
    ends = [*starts[1:], max(starts[-1] + width, max(values) + 1)]
    return {range(start, end): counts[start] for start, end in zip(starts, ends, strict=True)}


def duration(seconds: float) -> str:
    if seconds < 100:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.1f} min" if seconds < 3600 else f"{seconds / 3600:,.1f} h"


def moment(timestamp: float) -> datetime:
    return datetime.fromtimestamp(round(timestamp), UTC)
