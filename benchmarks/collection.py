"""Submissions a second from 200 scripted workers: our server, stock Mephisto and Potato. Then arrivals.

    python benchmarks/collection.py [--potato PYTHON]

Needs Linux, Node with npm, and iproute2. Everything runs in namespaces of its own, where the only network is
loopback and no process outlives the run. `ratio` is our rate over stock Mephisto's, and `potato_ratio` over
Potato's.
"""

import argparse
import asyncio
import json
import subprocess
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

import psutil

from benchmarks.load.arrivals import arrival_waits
from benchmarks.load.crowd import Load
from benchmarks.load.ours import our_load
from benchmarks.load.potato import install_potato, potato_load
from benchmarks.load.stock import install_router, stock_load
from useevents.progress import note

TRIALS = ("stock", "potato", "ours", "arrivals")


def read_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", nargs="+", choices=TRIALS, default=TRIALS)
    parser.add_argument("--workers", type=int, default=200)
    parser.add_argument("--seconds", type=float, default=25)
    parser.add_argument("--pauses", type=int, default=3, help="in the typing of each item")
    parser.add_argument("--items", type=int, default=5000, help="that wait when the load begins")
    parser.add_argument("--events", type=int, default=10_000, help="in the study that newcomers arrive at")
    parser.add_argument("--potato", type=Path, help="a Python that has Potato and gunicorn, or one is made")
    parser.add_argument("--isolated", type=Path, help=argparse.SUPPRESS)
    return parser.parse_args()


def prepare_and_isolate(options: argparse.Namespace) -> int:
    """Fetch what needs a network, then run again without one."""
    if "arrivals" in options.trials:
        from huggingface_hub import snapshot_download

        from useevents.grounding.small.built_in import BASE

        snapshot_download(BASE, allow_patterns=["*.json", "*.txt", "model*.safetensors"])
    with tempfile.TemporaryDirectory() as folder:
        arguments = [*sys.argv[1:], "--isolated", folder]
        if "stock" in options.trials:
            install_router(Path(folder, "stock"))
        if "potato" in options.trials and not options.potato:
            arguments += ["--potato", install_potato(Path(folder, "potato-environment"))]
        isolated = ["unshare", "--map-root-user", "--net", "--pid", "--fork", "--kill-child", "--mount-proc"]
        return subprocess.call([*isolated, "env", "HF_HUB_OFFLINE=1", sys.executable, __file__, *arguments])


def run_trials(options: argparse.Namespace) -> None:
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
    load = Load(options.workers, options.seconds, options.pauses, options.items)
    trials = {
        "stock": lambda folder: asyncio.run(stock_load(folder, load)),
        "potato": lambda folder: asyncio.run(potato_load(folder, load, options.potato.absolute())),
        "ours": lambda folder: asyncio.run(our_load(folder, load)),
        "arrivals": lambda folder: arrival_waits(folder, options.workers, options.events),
    }
    figures = {}
    for name in options.trials:
        (options.isolated / name).mkdir(exist_ok=True)
        figures[name] = trials[name](options.isolated / name)
        note(f"{name}: {figures[name]}")
    for ratio, baseline in (("potato_ratio", "potato"), ("ratio", "stock")):
        if {"ours", baseline} <= figures.keys():
            figures[ratio] = round(figures["ours"]["per_second"] / figures[baseline]["per_second"], 1)
    print(json.dumps(figures))


if __name__ == "__main__":
    given = read_options()
    if not given.isolated:
        sys.exit(prepare_and_isolate(given))
    if any(stats.isup for stats in psutil.net_if_stats().values()):
        sys.exit("Run this without --isolated, so that it isolates itself.")
    run_trials(given)
