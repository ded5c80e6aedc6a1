import json
import pickle
import shutil
from collections import Counter

import pytest

from tests.support.task_scenes import starter_tasks
from useevents.errors import UserError
from useevents.training.tasks.catalogue import PAPER_EXAMPLES, TASKS
from useevents.training.tasks.folder import TaskFolder
from useevents.training.tasks.recipes import RECIPES
from useevents.training.tasks.scenes import model_input
from useevents.world.choices import valid_actions

ALL = RECIPES["I"]


def rendered(split, recipe=ALL, folder=None, **draw):
    folder = folder or starter_tasks()
    return [
        folder.render(reference, recipe, budget=None, count_tokens=len, **draw)
        for reference in starter_tasks().plan(split, recipe)[:400]
    ]


def test_the_tasks_add_up_to_table_2():
    assert Counter(task.group for task in TASKS.values()) == {"update": 4, "narration": 4, "environment": 12}
    assert PAPER_EXAMPLES == 264_333


@pytest.mark.parametrize(
    ("name", "tasks", "dropout"),
    list(zip("ABCDEFGHI", [4] * 3 + [8] * 3 + [20] * 3, [1, 0.5, 0.25] * 3, strict=True)),
)
def test_a_recipe_has_the_tasks_and_graph_dropout_of_table_3(name, tasks, dropout):
    examples = rendered("train", RECIPES[name])
    assert len({example.task for example in examples}) == tasks
    graphless = sum("CURRENT_PLAYER" not in example.input for example in examples)
    assert graphless / len(examples) == pytest.approx(dropout, abs=0.07)


def test_training_examples_are_redrawn_for_each_epoch_and_seed_and_repeat_exactly():
    first = rendered("train", seed=1, epoch=0)
    assert first == rendered("train", seed=1, epoch=0)
    for other in (rendered("train", seed=1, epoch=1), rendered("train", seed=2, epoch=0)):
        assert sum(a.input != b.input for a, b in zip(first, other, strict=True)) > 350


def test_evaluation_examples_and_their_order_are_fixed():
    assert rendered("test") == rendered("test", seed=5, epoch=3)
    folder = starter_tasks()
    assert folder.plan("test", ALL) == folder.plan("test", ALL, seed=5, epoch=3, weights={"AddObject": 0})


def test_an_epoch_holds_each_example_once_in_a_new_order_with_the_same_mix_throughout():
    folder = starter_tasks()
    first, second = (folder.plan("train", ALL, epoch=epoch) for epoch in range(2))
    assert first != second and set(first) == set(second)
    assert len(set(first)) == len(first) == 1500
    for part in (first[:500], first[-500:]):
        share = sum(reference.task == "SelfPlayActions" for reference in part) / 500
        assert share == pytest.approx(56_683 / 264_333, abs=0.01)


def test_weights_multiply_a_tasks_examples_and_copies_get_their_own_dropout():
    folder = starter_tasks()
    plan = folder.plan("train", ALL, weights={"AddObject": 2, "AddCharacter": 0.5, "RoomBackstory": 0})
    counts, built = Counter(reference.task for reference in plan), folder.counts["train"]
    assert counts["AddObject"] == 2 * built["AddObject"]
    assert counts["AddCharacter"] == pytest.approx(built["AddCharacter"] / 2, abs=0.5)
    assert "RoomBackstory" not in counts
    doubled = [reference for reference in plan if reference.task == "AddObject"]
    inputs = {folder.render(reference, ALL, budget=None, count_tokens=len).input for reference in doubled}
    assert len(inputs) > 1.5 * built["AddObject"]


@pytest.mark.parametrize("weights", [{"AddObjects": 1}, {"AddObject": -1}, {"AddObject": float("nan")}])
def test_a_wrong_weight_is_refused(weights):
    with pytest.raises(UserError, match="AddObject"):
        starter_tasks().plan("train", ALL, weights=weights)


def test_a_folder_can_be_sent_to_another_process():
    assert rendered("valid", folder=pickle.loads(pickle.dumps(starter_tasks()))) == rendered("valid")


def test_saved_settings_are_playable_and_from_held_out_rooms():
    settings = starter_tasks().settings("test")
    assert {setting.room for setting in settings} == {example.room for example in rendered("test")}
    _, world, actor, history = next(setting for setting in settings if setting.history)
    action = valid_actions(world, actor)[0]
    text = model_input(
        world, actor, history, action, predict="update", graph=True, budget=None, count_tokens=len
    )
    assert text.endswith(action) and ("OBSERVED" in text or "HAD_SAID" in text)


def test_a_newer_or_damaged_folder_is_refused_by_name(tmp_path):
    with pytest.raises(UserError, match="not a task folder"):
        TaskFolder(tmp_path)
    copy = shutil.copytree(starter_tasks().path, tmp_path / "copy")
    (copy / "elements.jsonl").write_text("")
    with pytest.raises(UserError, match=r"elements\.jsonl is missing or has changed"):
        TaskFolder(copy)
    (copy / "tasks.json").write_text(json.dumps({"format_version": 9}))
    with pytest.raises(UserError, match="task format 9"):
        TaskFolder(copy)
