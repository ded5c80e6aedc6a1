"""How close local models' drafts come to reference groundings, against the "objects unchanged" draft.

    python benchmarks/drafts.py [--model NAME]... [--events RAW.jsonl] [--limit N] [--save DRAFTS.jsonl]

`ratio` is the first model's mean field score over the baseline's. The default model takes about eight
processor minutes.
"""

import argparse
import asyncio
import json
import re
import sys
import time
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from statistics import mean

import psutil

from useevents.converters.cleanup import clean_file
from useevents.events import ROLES, Event, FinalObject, Grounding, Location, assemble_event, split_event
from useevents.grounding.drafter import Draft, Drafter, unchanged_grounding
from useevents.grounding.prompt import examples
from useevents.grounding.settings import DEFAULT_LOCAL_MODEL, DrafterSettings
from useevents.world.effects import held_roles

PAPER_EVENTS = Path(__file__).resolve().parents[2] / "shared" / "events" / "paper.jsonl"


def overlap(drafted: Iterable[str], reference: Iterable[str]) -> float:
    """F1 between two sets. Two empty sets agree."""
    ours, theirs = set(drafted), set(reference)
    return 2 * len(ours & theirs) / (len(ours) + len(theirs)) if ours or theirs else 1.0


def words(text: str) -> list[str]:
    return re.findall(r"\w+", text.lower())


def final_objects(event: Event) -> dict[str, FinalObject]:
    if event.final is not None:
        return {final.key: final for final in event.final}
    return {
        role: FinalObject(
            key=role, name=x.name, description=x.description, location=Location(place="original")
        )
        for role, x in zip(ROLES, (event.primary, event.secondary), strict=True)
    }


def whereabouts(event: Event, final: FinalObject) -> tuple[str, str | None]:
    """A location as the world sees it, so that two spellings of one place agree."""
    place, of = final.location.place, final.location.of
    if place == "original":
        return "held" if (of or final.key) in held_roles(event) else "room", None
    return ("inside", of) if place in ("in", "on") else (place, None)


def field_scores(draft: Event, reference: Event) -> dict[str, list[float]]:
    """Scores from 0 to 1. An object's fields are scored for each object that remains in the reference."""
    scores: dict[str, list[float]] = defaultdict(list)
    scores["held"].append(draft.held == reference.held)
    scores["observer"].append(overlap(words(draft.external), words(reference.external)))
    if reference.kind != "normal":
        return scores
    drafted, wanted = final_objects(draft), final_objects(reference)
    scores["remaining"].append(drafted.keys() == wanted.keys())
    for role in ROLES:
        scores["required"].append(
            overlap(getattr(draft, role).attributes, getattr(reference, role).attributes)
        )
    for key, theirs in wanted.items():
        ours = drafted.get(key)
        scores["name"].append(ours is not None and ours.name.lower() == theirs.name.lower())
        scores["location"].append(
            ours is not None and whereabouts(draft, ours) == whereabouts(reference, theirs)
        )
        scores["description"].append(
            overlap(words(ours.description), words(theirs.description)) if ours else 0
        )
        scores["changes"].append(overlap(changes(ours), changes(theirs)) if ours else 0)
    return scores


def changes(final: FinalObject) -> list[str]:
    return [f"+{name}" for name in final.gained] + [f"-{name}" for name in final.lost]


def score(groundings: list[Grounding], references: list[Event]) -> dict[str, float]:
    pooled: dict[str, list[float]] = defaultdict(list)
    for grounding, reference in zip(groundings, references, strict=True):
        draft = assemble_event(reference.id, split_event(reference)[0], grounding)
        for field, scores in field_scores(draft, reference).items():
            pooled[field] += map(float, scores)
    fields = {field: mean(scores) for field, scores in pooled.items()}
    return fields | {"mean": mean(fields.values())}


def clocks() -> tuple[float, float]:
    """Wall-clock seconds, and the processor seconds of the model's process."""
    return time.monotonic(), sum(sum(child.cpu_times()[:2]) for child in psutil.Process().children())


async def run_model(model: str, references: list[Event]) -> tuple[list[Draft], dict[str, float]]:
    drafter = Drafter(DrafterSettings(model=model))
    try:
        start = clocks()
        await drafter.draft(
            min((example.narration for example in examples()), key=lambda x: x.kind == "normal")
        )
        ready = clocks()
        drafts = await asyncio.gather(*(drafter.draft(split_event(event)[0]) for event in references))
        end = clocks()
    finally:
        await drafter.close()
    return drafts, {
        "first_draft_seconds": ready[0] - start[0],
        "first_draft_cpu_seconds": ready[1] - start[1],
        "seconds_per_draft": (end[0] - ready[0]) / len(drafts),
        "cpu_seconds_per_draft": (end[1] - ready[1]) / len(drafts),
        "retries": sum(draft.attempts - 1 for draft in drafts),
        "fallbacks": sum(draft.fallback for draft in drafts),
    }


def report(name: str, figures: dict[str, float]) -> None:
    print(
        json.dumps({"drafter": name} | {key: round(value, 3) for key, value in figures.items()}), flush=True
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--model", action="append", help=f"default: {DEFAULT_LOCAL_MODEL}")
    parser.add_argument("--events", type=Path, default=PAPER_EVENTS, help="raw events with right groundings")
    parser.add_argument("--limit", type=int, default=12, help="how many of them to draft")
    parser.add_argument("--save", type=Path, help="add the drafts to this file, to read them")
    options = parser.parse_args()
    if not options.events.is_file():
        sys.exit(f"Skipped: {options.events} is absent. Name a file of raw events with --events.")
    references = clean_file(options.events)[0][: options.limit]

    baseline = score([unchanged_grounding(split_event(event)[0]) for event in references], references)
    report("objects unchanged", baseline)
    means = []
    for model in options.model or [DEFAULT_LOCAL_MODEL]:
        drafts, figures = asyncio.run(run_model(model, references))
        if options.save:
            with options.save.open("a", encoding="utf-8") as file:
                file.writelines(draft.model_dump_json() + "\n" for draft in drafts)
        scores = score([draft.grounding for draft in drafts], references)
        report(model, scores | figures)
        means.append(scores["mean"])
    print(json.dumps({"events": len(references), "ratio": round(means[0] / baseline["mean"], 3)}))


if __name__ == "__main__":
    main()
