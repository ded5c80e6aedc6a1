import re
from collections import Counter
from random import Random

import pytest

from tests.support.events import make_event
from tests.support.task_scenes import dairy, starter_tasks, whole_examples
from useevents.training.tasks.action_questions import action_questions
from useevents.training.tasks.catalogue import TASKS
from useevents.training.tasks.dropout import drop_out
from useevents.training.tasks.environment_questions import ELEMENT_TASKS, PROSE_TASKS, environment_question
from useevents.training.tasks.event_questions import Staging, event_questions
from useevents.training.tasks.playthroughs import Move, Place
from useevents.training.tasks.recipes import RECIPES
from useevents.training.tasks.rendering import render_input
from useevents.training.tasks.scenes import Setting, scene_of, step_of
from useevents.world.actions import act
from useevents.world.nodes import new_object
from useevents.world.updates import apply_update, parse_update, placement
from useevents.world.vocabulary import RESERVED_WORDS

UPDATE_TASKS = [name for name, task in TASKS.items() if task.group == "update"]


def played(*actions, world=None):
    world, history = world or dairy(), ()
    for action in actions:
        outcome = act(world, "maid", action)
        assert outcome.ok
        world, history = outcome.world, (*history, step_of(world, "maid", action, outcome))
    return Setting("dairy", world, "maid", history)


def questions_about(setting, action):
    move = Move(setting, action, act(setting.world, "maid", action))
    return action_questions(move, scene_of(*setting[1:]), Random(0))


def text_of(question):
    return render_input(
        question.scene, question.named, question.prompts[0], graph=True, budget=None, count_tokens=len
    )


def environment_questions(task, setting, authored=None):
    place, scene = Place(authored or dairy()), scene_of(*setting[1:])
    asked = {environment_question(task, place, setting, lambda: scene, Random(seed)) for seed in range(150)}
    return {question.labels[0]: text_of(question) for question in asked if question}


def test_no_update_is_in_its_own_input():
    changes = 0
    for example in whole_examples(starter_tasks(), "train", UPDATE_TASKS):
        for line in example.label.split("\n"):
            assert line not in example.input
            changes += line != "NO_MUTATION" and "HAD_ACTED" in example.input
    assert changes > 100


def test_no_narration_is_in_its_own_input():
    for example in whole_examples(starter_tasks(), "train", RECIPES["A"].tasks):
        assert example.label not in example.input


def test_an_action_done_before_cannot_be_copied_from_the_history():
    update, narration = questions_about(played("get ladle", "drop ladle"), "get ladle")
    for question in (update, narration):
        assert "ADD: maid IS_CARRYING ladle" not in text_of(question)
        assert "You pick up" not in text_of(question)
        assert "maid OBSERVED You set down the ladle." in text_of(question)


def test_a_label_holds_its_own_action_only():
    update, _ = questions_about(played("eat cheese"), "get ladle")
    assert update.labels == ("ADD: maid IS_CARRYING ladle\nDEL: ladle IS_INSIDE dairy",)


def test_self_play_labels_move_only_what_their_action_names():
    moves = 0
    for example in whole_examples(starter_tasks(), "train", ["SelfPlayActions"]):
        prompt = example.input.rpartition("\n")[2]
        update = parse_update(example.label)
        moved = {found[0] for triple in update.added + update.deleted if (found := placement(triple))}
        if "IS_DEAD" not in example.label:
            assert len(moved) <= 1 and all(name in prompt for name in moved)
            moves += len(moved)
    assert moves > 100


def test_every_update_executes_on_the_graph_before_it_and_refusals_change_nothing():
    for example in whole_examples(starter_tasks(), "train", UPDATE_TASKS):
        assert apply_update(example.graph, example.label).executes, example.label
        if example.task != "UseEventActions":
            assert example.accepted == (example.task != "InvalidSelfPlay")
        assert example.accepted or example.label == "NO_MUTATION"


@pytest.mark.parametrize("graph", [True, False])
def test_no_environment_answer_is_in_graph_or_game_text(graph):
    tasks = [*ELEMENT_TASKS, *PROSE_TASKS, "ObjectsAttributes"]
    for example in whole_examples(starter_tasks(), "train", tasks, graph):
        (answer,) = parse_update(example.label).added
        context = example.input.rpartition("\n")[0]
        if example.task in ELEMENT_TASKS:
            assert not re.search(rf"\b{re.escape(placement(answer)[0])}\b", context, re.IGNORECASE)
        elif example.task in PROSE_TASKS:
            assert not any(sentence in context for sentence in answer.value.split(". "))
        else:
            assert not re.search(rf"^{re.escape(answer.subject)} {answer.edge}", context, re.MULTILINE)


def test_a_missing_object_is_taken_out_of_descriptions_and_history_and_the_rest_stays():
    text = environment_questions("AddObject", played("get ladle", "drop ladle"))["ADD: ladle IS_INSIDE dairy"]
    assert "ladle" not in text.lower()
    assert "dairy HAS_DESCRIPTION Pans of milk cool on slate shelves.\n" in text
    assert "Around you: a churn and a stool." in text


def test_a_namesake_does_not_give_away_an_object_its_description_or_its_flags():
    world = dairy()
    world.add(new_object("twin", "ladle", "dairy", world["ladle"].description, ["gettable"]))
    setting = played("examine ladle", world=world)
    assert not any("ladle" in label for label in environment_questions("AddObject", setting, world))
    described = environment_questions("AddObjectDescription", setting, world)
    assert "dented" not in described[f"ADD: ladle HAS_DESCRIPTION {world['ladle'].description}"]
    flagged = environment_questions("ObjectsAttributes", setting, world)
    texts = [text for label, text in flagged.items() if re.search("ladle.* IS_GETTABLE", label)]
    assert texts and not any(re.search("ladle.* IS_GETTABLE", text) for text in texts)


def test_where_random_play_left_a_thing_is_not_taught_as_common_sense():
    asked = environment_questions("AddObjectContains", played("put cheese in churn"))
    assert list(asked) == ["ADD: butter IS_INSIDE churn"]


def test_surviving_dropout_is_the_same_whatever_the_outcome():
    setting = played()
    outcomes = {}
    for action in ("get ladle", "eat ladle", "examine ladle"):
        question, _ = questions_about(setting, action)
        outcomes[question.labels] = question.accepted
        survivors = [drop_out(question.scene, question.named, Random(seed)) for seed in range(200)]
        if action == "get ladle":
            reference = survivors
        assert survivors == reference
    assert len(outcomes) == 2
    kept = Counter(triple for scene in reference for triple in scene.graph)
    assert {count for triple, count in kept.items() if triple.subject == "ladle"} == {200}
    assert max(count for triple, count in kept.items() if triple.subject == "stool") < 190


def test_both_objects_of_an_event_keep_every_triple_although_the_phrase_names_neither():
    staging = Staging(make_event(phrase="put an edge back"))
    question, _ = event_questions(played(), staging, Random(0), training=True)
    about = {triple for triple in question.scene.graph if {"file", "sickle"} & {triple.subject, triple.value}}
    assert len(about) == 8
    for seed in range(50):
        assert about <= set(drop_out(question.scene, question.named, Random(seed)).graph)


@pytest.mark.parametrize("split", ["train", "test"])
def test_full_graph_dropout_leaves_no_triple_of_any_kind(split):
    folder, recipe = starter_tasks(), RECIPES["G"]
    inputs = [
        folder.render(reference, recipe, budget=None, count_tokens=len).input
        for reference in folder.plan(split, recipe)
    ]
    assert not any(word in text for text in inputs for word in RESERVED_WORDS)
    assert any(' says, "' in text for text in inputs)
