"""What a correct event costs with the quality controls, with the same reading spent at random, and with none.

    python benchmarks/quality.py [--trials costs paying]

`ratio` is the cost with the random sample over the cost with the controls. Each figure is a mean over seeds,
with its 95% interval. Last, a served study pays its workers while the server is killed again and again.
"""

import argparse
import json
import sys
from functools import partial
from pathlib import Path
from statistics import fmean, stdev
from typing import Any

sys.path.insert(0, str(Path(__file__).parents[1]))

from scipy import stats

from benchmarks.controls.crowd import POPULATION
from benchmarks.controls.paying import paying_trial
from benchmarks.controls.researchers import FollowingControls, Researcher, Sampling
from benchmarks.controls.trial import trial
from useevents.progress import note

DRAFT_ERRORS = 0.54
"""Assumed for the built-in drafter, from the parts of its score: see docs/performance.md."""


def three_arms(options: argparse.Namespace, seed: int) -> dict[str, dict[str, float]]:
    run = partial(trial, options.events, seed, options.draft_errors)
    habits = {"error_rate": options.researcher_errors, "seed": seed}
    controls = run(partial(FollowingControls, **habits), controls=True)
    arms = {
        "controls": controls,
        "sample": run(partial(Sampling, **habits, readings=controls["read"]), controls=False),
        "nothing": run(partial(Researcher, **habits), controls=False),
    }
    note(f"Seed {seed}: {arms}")
    return arms


def with_interval(values: list[float]) -> dict[str, float]:
    margin = stats.t.ppf(0.975, len(values) - 1) * stdev(values) / len(values) ** 0.5
    return {"mean": round(fmean(values), 3), "margin": round(float(margin), 3)}


def costs(options: argparse.Namespace) -> dict[str, Any]:
    seeds = [three_arms(options, seed) for seed in range(options.seeds)]
    figures: dict[str, Any] = {
        arm: {name: with_interval([seed[arm][name] for seed in seeds]) for name in first}
        for arm, first in seeds[0].items()
    }
    cost = "cents_per_correct_event"
    for arm in ("sample", "nothing"):
        figures[arm]["cost_over_controls"] = with_interval(
            [s[arm][cost] / s["controls"][cost] for s in seeds]
        )
    means = {name: figure["mean"] for name, figure in figures["controls"].items()}
    promises = {
        "finds_those_who_accept_everything": means["accept_everything_blocked_early"]
        >= 0.9 * POPULATION["accept-everything"],
        "spares_the_careful": means["careful_blocked"] <= 0.05 * POPULATION["careful"],
    }
    return figures | {"promises": promises}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", nargs="+", choices=("costs", "paying"), default=("costs", "paying"))
    parser.add_argument("--events", type=int, default=1000)
    parser.add_argument("--seeds", type=int, default=6)
    parser.add_argument("--draft-errors", type=float, default=DRAFT_ERRORS, help="share of wrong drafts")
    parser.add_argument("--researcher-errors", type=float, default=0.1, help="share of readings misjudged")
    options = parser.parse_args()
    if options.seeds < 2:
        parser.error("an interval needs two seeds or more")
    trials = {
        "costs": partial(costs, options),
        "paying": partial(paying_trial, options.events, options.researcher_errors),
    }
    figures = {name: trials[name]() for name in options.trials}
    holds = all(kept for one in figures.values() for kept in one["promises"].values())
    ratio = {"ratio": figures["costs"]["sample"]["cost_over_controls"]["mean"]} if "costs" in figures else {}
    print(json.dumps({**figures, "holds": holds, **ratio}))
    sys.exit(not holds)


if __name__ == "__main__":
    main()
