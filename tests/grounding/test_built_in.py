"""The drafter that comes with useevents."""

import json
from pathlib import Path

from tests.support.drafting import draft_all
from tests.support.program import run
from useevents.event_files import load_events, save_events
from useevents.events import MAX_TEXT, Thing, assemble_event
from useevents.grounding.settings import DrafterSettings
from useevents.grounding.small.adapters import BUILT_IN_FOLDER, read_record
from useevents.grounding.small.built_in import training_events
from useevents.world.simulation import execution_problems

VALID = Path(__file__).parents[2] / "benchmarks" / "data" / "drafter_valid.jsonl"


def test_the_adapter_is_small_and_made_from_the_events_beside_it():
    assert sum(file.stat().st_size for file in BUILT_IN_FOLDER.iterdir()) < 10_000_000
    assert read_record(BUILT_IN_FOLDER).events == len(training_events())


def test_it_scores_well_on_events_that_it_has_not_seen(tmp_path):
    events = list(load_events(VALID))[::5]
    assert not {event.narration for event in events} & {event.narration for event in training_events()}
    save_events(events, tmp_path / "events.jsonl")
    printed = run(
        "drafter", "score", tmp_path / "events.jsonl", "-o", tmp_path / "drafts.jsonl", "--json"
    ).stdout
    figures = json.loads(printed)
    assert figures["score"] > 0.72 > 0.3 > figures["unchanged"]["score"]
    drafts = list(load_events(tmp_path / "drafts.jsonl"))
    assert [each.id for each in drafts] == [each.id for each in events]
    assert not [each.id for each in drafts if each.alternate or execution_problems(each)]


def test_awkward_narrations_get_drafts_that_execute(narration):
    party = {
        "secondary": Thing(name="piñata"),
        "phrase": "poke the piñata with the awl",
        "narration": "You poke a hole in the piñata with the awl. </s> | # {actor}",
    }
    changes = [
        party,
        {"narration": "You twist and twist. " * (MAX_TEXT // 21)},
        {"narration": "🔥" * MAX_TEXT},
    ]
    narrations = [narration.model_copy(update=change) for change in changes]
    drafts = draft_all(DrafterSettings(), narrations)
    assert "piñata" in drafts[0].grounding.external
    for each, draft in zip(narrations, drafts, strict=True):
        assert not execution_problems(assemble_event("e", each, draft.grounding))
