"""How fast the engine runs, and what building the paper's number of task examples takes.

    python benchmarks/simulation.py [--light ../shared/light] [--examples 264000]

The baseline is stated, not run: LIGHT is not on PyPI, and its engine was measured at 270 to 480 actions a
second on these maps and this hardware. `ratio` is our actions a second over 480.
"""

import argparse
import json
import os
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from random import Random

from useevents.progress import note
from useevents.world.actions import act, can_act
from useevents.world.choices import invalid_actions, valid_actions
from useevents.world.state import World
from useevents.world.vocabulary import NO_MUTATION
from useevents.world.world_files import load_world

LIGHT_ACTIONS_PER_SECOND = 480
EPISODES_PER_WORLD = 150
STEPS = 30
INVALID_SHARE = 0.2

Episode = tuple[World, str, list[str]]


def write_episode(world: World, rng: Random) -> Episode:
    """A random walk in which each available verb is equally likely, so that cheap emotes do not dominate."""
    actor = rng.choice(world.of_kind("character")).id
    now, actions = world, list[str]()
    while len(actions) < STEPS and can_act(now, actor):
        by_verb: dict[str, list[str]] = {}
        for action in valid_actions(now, actor):
            by_verb.setdefault(action.split()[0] if " " in action else "emote", []).append(action)
        mistakes = invalid_actions(now, actor, rng) if rng.random() < INVALID_SHARE else []
        actions.append(rng.choice(mistakes or rng.choice(list(by_verb.values()))))
        now = act(now, actor, actions[-1]).world
    return world, actor, actions


def measure_engine(light: Path) -> dict[str, float]:
    """Typed text to outcome, graph update and both narrations, on whole production maps."""
    rng = Random(0)
    maps = [path for path in sorted((light / "worlds").glob("*.json")) if not path.stem.endswith("_world")]
    episodes = [
        write_episode(world, rng) for world in map(load_world, maps) for _ in range(EPISODES_PER_WORLD)
    ]
    steps = accepted = changing = 0
    wall, cpu = time.perf_counter(), time.process_time()
    for world, actor, actions in episodes:
        for action in actions:
            outcome = act(world, actor, action)
            world = outcome.world
            steps += 1
            accepted += outcome.ok
            changing += outcome.update != [NO_MUTATION]
    return {
        "actions_per_second": round(steps / (time.perf_counter() - wall)),
        "actions_per_cpu_second": round(steps / (time.process_time() - cpu)),
        "actions": steps,
        "accepted": accepted,
        "changed_the_graph": changing,
    }


def measure_task_building(light: Path, examples: int) -> dict[str, float]:
    files = [*sorted(light.glob("environment_*.json")), *sorted((light / "worlds").glob("*.json"))]
    sources = [argument for path in files for argument in ("--light", str(path))]
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, "-m", "useevents", "tasks", "build", *sources, "--examples", str(examples)]
        start = time.perf_counter()
        subprocess.run([*command, "-o", f"{folder}/tasks"], check=True, stdout=sys.stderr)
        seconds = time.perf_counter() - start
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    peak_bytes = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return {
        "build_examples": examples,
        "build_seconds": round(seconds, 1),
        "build_cpu_seconds": round(usage.ru_utime + usage.ru_stime, 1),
        "build_peak_mb": round(peak_bytes / 1e6),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description="Measure the engine and task building.")
    parser.add_argument("--light", type=Path, default=Path(__file__).resolve().parents[2] / "shared/light")
    parser.add_argument("--examples", type=int, default=264_000)
    options = parser.parse_args()
    if not (options.light / "worlds").is_dir():
        note(f"Skipped: {options.light} has no worlds folder. Name LIGHT's files with --light.")
        return
    note("Running actions on the production maps")
    result = measure_engine(options.light)
    result |= measure_task_building(options.light, options.examples)
    result["load_average"] = round(os.getloadavg()[0], 1)
    print(json.dumps({**result, "ratio": round(result["actions_per_second"] / LIGHT_ACTIONS_PER_SECOND, 1)}))


if __name__ == "__main__":
    main()
