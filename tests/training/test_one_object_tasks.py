from random import Random

import pytest

from tests.support.events import final, make_event, one_object_event, thing
from tests.support.task_scenes import dairy, whole_examples
from useevents.converters.split_files import write_splits
from useevents.training.play.game import Game
from useevents.training.tasks.building import build_tasks
from useevents.training.tasks.event_questions import event_questions, stagings
from useevents.training.tasks.scenes import Setting
from useevents.world.actions import act
from useevents.world.effects import stage_event
from useevents.world.updates import apply_update

OPENED = "ADD: cellar door HAS_ATTRIBUTE open"


def test_it_is_asked_for_by_its_phrase_and_refused_without_its_requirement():
    setting = Setting("dairy", dairy(), "maid")
    done, refused = (
        event_questions(setting, staging, Random(0), training=True)[0]
        for staging in stagings([one_object_event()])
    )
    assert ["kick the cellar door" in prompt for prompt in done.prompts] == [True]
    assert OPENED in done.labels[0]
    assert refused.labels == ("NO_MUTATION",)


@pytest.mark.parametrize("text", ["Kick cellar door!", "use door", "use the cellar door."])
def test_it_is_played_with_nothing_held(text):
    world, _ = stage_event(dairy(), "maid", one_object_event())
    assert OPENED in Game(Setting("dairy", world, "drover")).advance(text, "").truth.update


def test_use_with_one_name_plays_no_event_of_two_and_the_other_way_round():
    world, _ = stage_event(stage_event(dairy(), "maid", one_object_event())[0], "maid", make_event())
    assert not act(world, "maid", "use file").ok
    assert not act(world, "maid", "use cellar door with file").ok


def test_two_objects_are_played_with_neither_held():
    event = make_event(held="none", final=[final("primary", "file", of="primary", gained=["worn"])])
    world, _ = stage_event(dairy(), "maid", event)
    for text in (event.phrase, "use file with sickle"):
        truth = Game(Setting("dairy", world, "maid")).advance(text, "").truth
        assert "ADD: file HAS_ATTRIBUTE worn" in truth.update


def test_events_of_one_object_or_with_nothing_held_fill_every_split(tmp_path):
    events = [
        one_object_event(
            id=f"event-{number}",
            phrase=f"kick the crate{number}",
            primary=thing(f"crate{number}", "It is made of planks.", ["shut"]),
            secondary=thing(f"post{number}", "It leans.") if number % 2 else None,
            final=[
                final("primary", f"crate{number}", of="primary", gained=["open"], lost=["shut"]),
                final("new1", "splinter", "in", "primary", description="A sliver of pine."),
            ],
        )
        for number in range(40)
    ]
    write_splits(events, tmp_path / "dataset", seed=0)
    tasks = build_tasks(tmp_path / "tasks", events=tmp_path / "dataset", examples=400)
    for split in ("train", "valid", "test", "unseen"):
        updates = list(whole_examples(tasks, split, ["UseEventActions"]))
        assert {example.accepted for example in updates} == {True, False}
        assert all(apply_update(example.graph, example.label).executes for example in updates)
        assert not any("IS_CARRYING crate" in example.input for example in updates)
        assert tasks.references(split, "UseEventActionsNarration")
    facts = whole_examples(tasks, "test", ["AddObjectContains", "ObjectsAttributes"])
    assert any("crate" in example.label for example in facts)
