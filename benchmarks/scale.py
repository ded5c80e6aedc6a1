"""How `status`, `export`, `import` and the dashboard fare at 10,000 and 100,000 events.

    python benchmarks/scale.py [--inputs FOLDER] [--only REGEX]

The baseline is the smaller study, scaled up. `ratio` is ten over the worst growth in time, among whatever
takes a second or more at 100,000 events. `peak_mb` is the most memory that a process held there.
"""

import json
import os
import re
import shutil
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

import psutil

from benchmarks.interface_inputs import Inputs, chosen_inputs
from benchmarks.timing import time_command
from tests.support.large_study import index_narrations
from tests.support.researcher import Researcher
from tests.support.studies import Server
from useevents.collection.dashboard.site import NAVIGATION
from useevents.collection.study.folder import Study
from useevents.progress import note

SIZES = (10_000, 100_000)
Figures = dict[str, dict[str, float]]


def command(*arguments: object) -> dict[str, float]:
    return {name: round(value, 2) for name, value in time_command(arguments)._asdict().items()}


def duplicate_search(study: Study) -> dict[str, float]:
    """Every narration against all before it, as it would have been on submission."""
    started = time.perf_counter()
    index_narrations(study)
    return {"seconds": round(time.perf_counter() - started, 2)}


def pages(study: Study, paths: list[str]) -> Figures:
    """First views after a start, with nothing cached and Mephisto's records being rebuilt meanwhile."""
    figures = {}
    with Server(study) as server:
        researcher = Researcher(study)
        for path in paths:
            started = time.perf_counter()
            assert researcher.get(path.removeprefix("/dashboard")).status == 200, path
            seconds = round(time.perf_counter() - started, 2)
            figures[path] = {
                "seconds": seconds,
                "server_mb": psutil.Process(server.process.pid).memory_info().rss >> 20,
            }
    return figures


def measure(inputs: Inputs, only: str) -> Figures:
    is_wanted, figures = re.compile(only).search, {}
    with (
        tempfile.TemporaryDirectory(dir=inputs.folder) as scratch,
        Study(shutil.copytree(inputs.bare, Path(scratch, "study"))) as study,
    ):
        os.sync()
        if is_wanted("status"):
            figures["status"] = command("status", study.folder)
        if is_wanted("export"):
            figures["export"] = command("export", study.folder, "-o", Path(scratch, "dataset"))
        if paths := [*filter(is_wanted, [*NAVIGATION, "/dashboard/events/1"])]:
            figures |= pages(study, paths)
        if is_wanted("duplicate search"):
            figures["duplicate search"] = duplicate_search(study)
        if is_wanted("import"):
            figures["import"] = command("import", study.folder, inputs.raw_csv)
    note(f"{inputs.events:,} events: {figures}")
    return figures


def main() -> None:
    with chosen_inputs(__doc__, SIZES) as (sizes, only):
        small, large = (measure(inputs, only) for inputs in sizes)
    slow = [name for name in large if large[name]["seconds"] >= 1] or large
    growth = {name: round(large[name]["seconds"] / small[name]["seconds"], 1) for name in slow}
    peak = max(one.get("peak_mb", one.get("server_mb", 0)) for one in large.values())
    ratio = round(10 / max(growth.values()), 2)
    print(json.dumps({"small": small, "large": large, "growth": growth, "peak_mb": peak, "ratio": ratio}))


if __name__ == "__main__":
    main()
