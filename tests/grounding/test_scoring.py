import json
import random
import subprocess
import sys
from pathlib import Path

import pytest

from useevents.event_files import load_events, save_events
from useevents.events import split_event
from useevents.grounding.scoring import score_drafts
from useevents.grounding.small.swapping import swap_objects
from useevents.grounding.trials import score_against, unchanged_score

EVENTS = list(load_events(Path(__file__).parents[2] / "benchmarks" / "data" / "drafter_valid.jsonl"))


def test_the_references_themselves_score_one_and_unchanged_objects_little():
    assert score_against(EVENTS, [split_event(event)[1] for event in EVENTS]).mean == 1
    assert unchanged_score(EVENTS).mean < 0.3


def test_parts_that_no_event_has_are_left_out_of_the_mean():
    narration, failed = split_event(next(event for event in EVENTS if event.kind == "failed"))
    score = score_drafts([(narration, failed.model_copy(update={"held": "both"}), failed)])
    assert (score.observer, score.held, score.places, score.mean) == (1, 0, None, 0.5)


def test_it_agrees_with_the_reference_scorer(shared, tmp_path):
    rng = random.Random(0)
    others = [rng.choice([event, swap_objects(event), rng.choice(EVENTS)]) for event in EVENTS]
    drafts = [other.model_copy(update={"id": event.id}) for event, other in zip(EVENTS, others, strict=True)]
    save_events(EVENTS, tmp_path / "references")
    save_events(drafts, tmp_path / "drafts")
    command = [sys.executable, shared / "drafts" / "score.py", tmp_path / "references", tmp_path / "drafts"]
    ours = score_against(EVENTS, [split_event(event)[1] for event in drafts])
    expected = json.loads(subprocess.check_output(command))
    assert ours.model_dump() | {"score": ours.mean} == pytest.approx(expected, abs=0.0005)
