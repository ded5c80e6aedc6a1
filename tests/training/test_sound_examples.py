"""Examples read as English, and their labels can be known from their inputs."""

import json
from random import Random

import pytest

from tests.support.events import make_event
from tests.support.task_scenes import dairy, starter_tasks, whole_examples
from useevents.events import InitialObject, Provenance
from useevents.training.tasks.building import build_tasks
from useevents.training.tasks.environment_questions import PROSE_TASKS
from useevents.training.tasks.event_questions import Staging, event_fact, event_questions, stagings
from useevents.training.tasks.playthroughs import Place
from useevents.training.tasks.recipes import RECIPES
from useevents.training.tasks.scenes import Setting, model_input
from useevents.training.tasks.sources import read_events
from useevents.training.tasks.tidy_names import with_tidy_names
from useevents.world.actions import act
from useevents.world.game_text import game_text
from useevents.world.nodes import new_character, new_object, new_room
from useevents.world.state import World
from useevents.world.updates import parse_update

DAIRY = Setting("dairy", dairy(), "maid")


def without_graph(action, world=DAIRY.world):
    return model_input(
        world, "maid", (), action, predict="update", graph=False, budget=None, count_tokens=len
    )


def test_names_lose_the_articles_capitals_and_stops_they_were_typed_with():
    world = World([new_room("room", "Inside the old chapel", "A dirty rug lies where the princess prays.")])
    for name in ("Princess", "Rosco", "The King's mother."):
        world.add(new_character(name, name, "room"))
    for name in ("A Lamp", "Dirty Rug", "Cobwebs are everywhere", "Orb of Trinsvall"):
        world.add(new_object(name, name, "room", attributes=["gettable"]))
    (place,) = with_tidy_names([Place(world)])
    assert [line for line in game_text(place.world, "Rosco").split("\n") if "prays" not in line] == [
        "You are Rosco.",
        "You find yourself in the old chapel.",
        "Around you: a lamp, a dirty rug, some cobwebs and the Orb of Trinsvall.",
        "With you: the princess and the king's mother.",
    ]
    assert (
        act(place.world, "Rosco", "get Cobwebs are everywhere").update[0] == "ADD: Rosco IS_CARRYING cobwebs"
    )


def test_names_that_were_cut_short_or_miscased_are_made_whole():
    world = World([new_room("room", "Along the river")])
    for name in ("Rosco", "Mice", "them", "princess Oon", "There is also a young woman."):
        world.add(new_character(name, name, "room"))
    for name in ("high", "adorned with runes", "good for sale", "it's door"):
        world.add(new_object(name, name, "room"))
    (place,) = with_tidy_names([Place(world)])
    assert game_text(place.world, "Rosco").split("\n")[1:] == [
        "You find yourself in the place along the river.",
        "Around you: a high thing, a thing adorned with runes, some goods for sale and its door.",
        "With you: the mice, the others, Princess Oon and the young woman.",
    ]


def test_apostrophes_are_put_right_and_names_with_commas_stay_apart():
    world = World([new_room("room", "hall")])
    for name in ("Rosco", "priest's", "citizens of", "all who pray", "guards on duty", "Mika, the shaman"):
        world.add(new_character(name, name, "room"))
    for name in ("kings sword", "knights armor", "guards standing still"):
        world.add(new_object(name, name, "room"))
    (place,) = with_tidy_names([Place(world)])
    assert game_text(place.world, "Rosco").split("\n")[2:] == [
        "Around you: a king's sword, some knight's armor and some guards standing still.",
        "With you: the priests; the citizens; all who pray; the guards on duty; and Mika, the shaman.",
    ]


def test_a_thing_named_for_someone_takes_no_article_and_a_clause_is_cut_to_its_noun():
    world = World([new_room("room", "hall", "A smith works here.")])
    for name in ("Rosco", "spirits of old live here"):
        world.add(new_character(name, name, "room"))
    for name in ("Smith's apron", "Sir Edward", "bed big"):
        world.add(new_object(name, name, "room"))
    (place,) = with_tidy_names([Place(world)])
    assert game_text(place.world, "Rosco").split("\n")[3:] == [
        "Around you: a smith's apron, Sir Edward and a big bed.",
        "With you: the spirits of old.",
    ]


@pytest.mark.parametrize(
    ("action", "needed"),
    [
        ("examine stool", "It has three legs."),
        ("steal goad from drover", "The drover is wielding a goad."),
        ("get butter", "The churn holds some butter."),
        ("eat cheese", "You have 6 health."),
        ("hit drover", "The drover has 6 health."),
    ],
)
def test_without_the_graph_an_input_shows_what_the_action_rests_on(action, needed):
    assert needed in without_graph(action)
    assert needed not in without_graph("wave")


def test_what_is_shown_does_not_hint_at_the_outcome():
    assert len({without_graph(f"{verb} cheese").rpartition("\n")[0] for verb in ("eat", "wear", "drop")}) == 1


def test_whatever_an_update_deletes_is_shown_after_dropout_with_or_without_the_graph():
    folder, prose = starter_tasks(), 0
    for reference in folder.plan("train", RECIPES["E"]):
        example = folder.render(reference, RECIPES["E"], budget=None, count_tokens=len)
        context = example.input.rpartition("\n")[0]
        for subject, edge, value in update.deleted if (update := parse_update(example.label)) else ():
            if not edge.endswith(("TYPE", "LEVEL")) and value != "true":
                assert subject.partition(" #")[0] in context and value.partition(" #")[0] in context
                prose += edge == "HAS_DESCRIPTION" and not example.has_graph
    assert prose > 10


def test_prose_that_training_has_seen_is_not_asked_for_again(tmp_path):
    rooms = [
        {"room": f"hall {n}", "objects": ["bell: It is cracked.", f"sign: It says {n} in red."]}
        for n in range(4)
    ]
    (tmp_path / "rooms.json").write_text(json.dumps(rooms))
    folder = build_tasks(tmp_path / "tasks", light=[tmp_path / "rooms.json"], examples=200)
    train, test = (
        {e.label.split()[1] for e in whole_examples(folder, split, PROSE_TASKS)}
        for split in ("train", "test")
    )
    assert (train, test) == ({"bell", "sign"}, {"sign"})


def test_an_event_is_also_staged_without_a_requirement():
    sickle = InitialObject(name="sickle", description="A rusty blade.", attributes=("dry", "rusty", "weapon"))
    whole, lacking = stagings([make_event(secondary=sickle)])
    assert (whole.missing, lacking.missing) == (None, ("secondary", "dry"))
    done, refused = (event_questions(DAIRY, each, Random(0), training=True)[0] for each in (whole, lacking))
    assert (done.accepted, refused.accepted, refused.labels) == (True, False, ("NO_MUTATION",))
    assert set(map(str, set(done.scene.graph) ^ set(refused.scene.graph))) == {"sickle HAS_ATTRIBUTE dry"}
    assert done.scene.passages != refused.scene.passages
    assert "modify graph after: maid use file with sickle" in done.prompts


@pytest.mark.parametrize(("source", "labels"), [("draft", 1), ("worker", 2)])
def test_an_alternate_that_only_a_machine_wrote_is_no_label(source, labels):
    provenance = Provenance.model_construct(alternate=source)
    event = make_event(alternate="The edge comes back.").model_copy(update={"provenance": provenance})
    _, narration = event_questions(DAIRY, Staging(event), Random(0), training=True)
    assert len(narration.labels) == labels


def test_held_out_narrations_of_events_are_the_workers_own():
    folder, events = starter_tasks(), read_events(None, 0)
    for split in ("train", "test"):
        assert {e.accepted for e in whole_examples(folder, split, ["UseEventActions"])} == {True, False}
    narrations = list(whole_examples(folder, "test", ["UseEventActionsNarration"]))
    assert [example.accepted for example in narrations] == [True] * len(events["test"])


def test_events_give_containment_and_attributes_to_ask_about():
    events = read_events(None, 0)["train"]
    placed = {
        f"ADD: {final.name} IS_INSIDE {holder.name}"
        for event in events
        for final in event.final or ()
        for holder in event.final
        if final.location.place in ("in", "on") and holder.key == final.location.of
    }
    asked = [event_fact("AddObjectContains", DAIRY, event, Random(0)) for event in events]
    labels = {question.labels[0].replace(" #2", "") for question in asked if question}
    assert len(labels) > 10 and labels <= placed
    assert any(
        " HAS_ATTRIBUTE " in e.label for e in whole_examples(starter_tasks(), "train", ["ObjectsAttributes"])
    )
