from random import Random

import pytest

from tests.support.events import make_event, one_object_event
from tests.support.task_scenes import dairy
from useevents.training.play.game import Game
from useevents.training.tasks.event_questions import event_questions, stagings
from useevents.training.tasks.scenes import Setting
from useevents.world.actions import act
from useevents.world.effects import stage_event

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
