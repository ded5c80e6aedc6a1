"""How much of a grounding the default drafter gets right, against leaving the objects unchanged.

python benchmarks/drafts.py            # the reference events and the paper's, from ../shared
python benchmarks/drafts.py --curve    # after learning from 50, 200 and 500 corrections in another style
"""

import argparse
import json
import resource
import tempfile
import time
from pathlib import Path

from useevents.converters.cleanup import clean_file
from useevents.event_files import load_events
from useevents.events import Event
from useevents.grounding.drafter import Drafter
from useevents.grounding.settings import BUILT_IN, DrafterSettings
from useevents.grounding.small.built_in import adapt_built_in
from useevents.grounding.trials import run_trial, unchanged_score

DATA = Path(__file__).parent / "data"
SHARED = Path(__file__).resolve().parents[2] / "shared"
CURVE = (50, 200, 500)


def measure(label: str, events: list[Event], model: str, concurrency: int = 8, **more: float) -> float:
    trial = run_trial(events, Drafter(DrafterSettings(model=model, concurrency=concurrency)))
    figures = {"on": label, **trial.summary(), "unchanged": unchanged_score(events).mean, **more}
    print(json.dumps({k: round(v, 3) if isinstance(v, float) else v for k, v in figures.items()}), flush=True)
    return trial.score.mean


def quality(model: str) -> dict[str, float]:
    reference = clean_file(SHARED / "drafts" / "reference.jsonl")[0]
    score = measure("reference", reference, model)
    measure("reference, one at a time", reference, model, concurrency=1)
    measure("paper", clean_file(SHARED / "events" / "paper.jsonl")[0], model)
    measure("valid", list(load_events(DATA / "drafter_valid.jsonl")), model)
    return {
        "peak_gb": resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1e6,
        "ratio": score / unchanged_score(reference).mean,
    }


def curve(scratch: Path) -> dict[str, float]:
    """`drafter train` does the same with a study's events."""
    events = list(load_events(DATA / "station.jsonl"))
    held_back, corrections = events[::6], [event for number, event in enumerate(events) if number % 6]
    before = after = measure("station", held_back, BUILT_IN)
    for size in CURVE:
        began = time.monotonic()
        adapt_built_in(corrections[:size], f"{size} corrections", scratch / f"{size}.pt", scratch / str(size))
        after = measure("station", held_back, str(scratch / str(size)), learning=time.monotonic() - began)
    return {"ratio": after / before}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default=BUILT_IN, help="A trained drafter's folder, or an instruct model.")
    parser.add_argument("--curve", action="store_true")
    arguments = parser.parse_args()
    if not arguments.curve and not SHARED.is_dir():
        parser.exit(2, "The reference events in ../shared are absent.\n")
    with tempfile.TemporaryDirectory() as scratch:
        figures = curve(Path(scratch)) if arguments.curve else quality(arguments.model)
    print(json.dumps({name: round(value, 2) for name, value in figures.items()}))


if __name__ == "__main__":
    main()
