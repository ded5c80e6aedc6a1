"""How `status`, `export` and the dashboard fare at 10,000 and 100,000 events.

    python benchmarks/scale.py

The baseline is the smaller study, scaled up. `ratio` is ten over the worst growth in time, among whatever
takes a second or more at 100,000 events.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

import psutil

from tests.support.large_study import index_narrations, make_large_study
from tests.support.program import PROGRAM
from tests.support.researcher import Researcher
from tests.support.studies import Server
from useevents.collection.dashboard.site import NAVIGATION
from useevents.collection.study.folder import Study
from useevents.progress import note

SIZES = (10_000, 100_000)
Figures = dict[str, dict[str, float]]


def command(*arguments: object) -> dict[str, float]:
    started = time.perf_counter()
    process = subprocess.Popen([*PROGRAM, *map(str, arguments)], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0, arguments
    return {"seconds": round(time.perf_counter() - started, 2), "peak_mb": usage.ru_maxrss // 1024}


def duplicate_search(study: Study) -> dict[str, float]:
    """Every narration against all before it, as it would have been on submission."""
    started = time.perf_counter()
    index_narrations(study)
    return {"seconds": round(time.perf_counter() - started, 2)}


def pages(study: Study) -> Figures:
    """First views after a start, with nothing cached and Mephisto's records being rebuilt meanwhile."""
    figures = {}
    with Server(study) as server:
        researcher = Researcher(study)
        for path in [*NAVIGATION, "/dashboard/events/1"]:
            started = time.perf_counter()
            assert researcher.get(path.removeprefix("/dashboard")).status == 200, path
            seconds = round(time.perf_counter() - started, 2)
            figures[path] = {
                "seconds": seconds,
                "server_mb": psutil.Process(server.process.pid).memory_info().rss >> 20,
            }
    return figures


def measure(events: int) -> Figures:
    with (
        tempfile.TemporaryDirectory() as folder,
        make_large_study(Path(folder, "study"), events, events // 20) as study,
    ):
        figures = {
            "status": command("status", study.folder),
            "export": command("export", study.folder, "-o", Path(folder, "dataset")),
            **pages(study),
            "duplicate search": duplicate_search(study),
        }
    note(f"{events:,} events: {figures}")
    return figures


if __name__ == "__main__":
    small, large = map(measure, SIZES)
    growth = {
        name: round(large[name]["seconds"] / small[name]["seconds"], 1)
        for name in large
        if large[name]["seconds"] >= 1
    }
    print(
        json.dumps(
            {"small": small, "large": large, "growth": growth, "ratio": round(10 / max(growth.values()), 2)}
        )
    )
