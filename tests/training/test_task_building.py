import json
import os
import pickle
from itertools import combinations
from random import Random

import pytest

from tests.support.events import make_event, thing
from tests.support.program import refusal, run
from tests.support.task_scenes import bart_tokenizer, dairy, starter_tasks, whole_examples
from useevents import parallel
from useevents.errors import UserError
from useevents.event_files import save_events
from useevents.training.tasks import building
from useevents.training.tasks.building import build_tasks
from useevents.training.tasks.catalogue import TASKS
from useevents.training.tasks.dialogues import dialogue_places
from useevents.training.tasks.playthroughs import Place, dialogue_moves
from useevents.training.tasks.recipes import RECIPES
from useevents.training.tasks.room_splits import identify_rooms
from useevents.training.tasks.sources import STARTER_FILES, read_events, read_places
from useevents.world.game_text import game_text
from useevents.world.nodes import new_room
from useevents.world.state import World
from useevents.world.triples import graph
from useevents.world.world_files import save_world

EVENT_TASKS = ["UseEventActions", "UseEventActionsNarration"]


def episode(**fields):
    return {
        "agents": [{"name": "ferryman", "persona": "I row."}, {"name": "pilgrim", "persona": "I walk."}],
        "setting": {"name": "Ferry landing", "category": "River", "description": "Planks over brown water."},
        "all_descriptions": {"an oar": "Split at the blade.", "a creel": "Woven willow."},
        "speech": ["Hold this.", "Gladly.", "Now for my supper.", None],
        "action": ["give oar to pilgrim", "wield oar", "get eel from creel", "steal eel from ferryman"],
        "emote": [None, "nod", None, None],
        "available_actions": [["put oar in creel", "get eel from creel"], [], [], []],
        "room_objects": [["a creel"]] * 4,
        "carrying": [["an oar"], ["an oar"], [], []],
        "wearing": [[], ["a hood"], [], ["a hood"]],
        "wielding": [[], [], [], ["an oar"]],
        **fields,
    }


def rooms_of(folder, split):
    """Every room that a split's graphs or labels name."""
    rooms = set()
    for example in whole_examples(folder, split):
        rooms.add(example.graph[0].subject)
        if example.task == "SelfPlayActions" and " go " in (prompt := example.input.rpartition("\n")[2]):
            rooms.add(prompt.partition(" go ")[2])
    return {room.lower() for room in rooms}


def test_the_starter_set_feeds_all_twenty_tasks_in_every_split():
    assert {split: list(counts) for split, counts in starter_tasks().counts.items()} == {
        split: list(TASKS) for split in ("train", "valid", "test", "unseen")
    }


def test_rooms_never_cross_splits():
    folder = starter_tasks()
    own = {split: {e.room.lower() for e in whole_examples(folder, split)} for split in folder.counts}
    named = {split: rooms_of(folder, split) for split in folder.counts}
    for first, second in combinations(folder.counts, 2):
        assert not named[first] & own[second] and not own[first] & named[second]


def test_events_keep_their_splits_in_every_task():
    folder, events = starter_tasks(), read_events(None, 0)
    rooms = [place.world for places in read_places(STARTER_FILES, 0).values() for place in places]
    authored = {node.description for world in rooms for node in world}
    for split in folder.counts:
        own, others = (
            {thing.description for event in listed for thing in (event.primary, event.secondary)} - authored
            for listed in (events[split], [e for name in events if name != split for e in events[name]])
        )
        shown = {triple.value for example in whole_examples(folder, split) for triple in example.graph}
        assert shown & own and not shown & (others - own)
        if split != "train":
            phrases = tuple(event.phrase for event in events[split])
            assert all(
                example.input.endswith(phrases) for example in whole_examples(folder, split, EVENT_TASKS)
            )


def test_unseen_objects_leave_the_training_rooms_and_partly_unseen_carries_through(tmp_path):
    present = {
        t.subject for e in whole_examples(starter_tasks(), "train") for t in e.graph if t.value == "object"
    }
    names = sorted(
        present
        & {node.name for place in next(iter(read_places(STARTER_FILES, 0).values())) for node in place.world}
    )[:2]
    first, second = (thing(f"The {name.title()}") for name in names)
    save_events([make_event()], tmp_path / "train.jsonl")
    save_events([make_event(id="u", primary=first, secondary=second, final=None)], tmp_path / "unseen.jsonl")
    save_events([make_event(id="p", primary=first, final=None)], tmp_path / "partly_unseen.jsonl")
    folder = build_tasks(tmp_path / "tasks", events=tmp_path, examples=200)
    assert not {t.subject for e in whole_examples(folder, "train") for t in e.graph} & set(names)
    assert folder.counts["partly_unseen"] == dict(zip(EVENT_TASKS, (2, 1), strict=True))
    assert folder.counts["unseen"]["UseEventActionsNarration"] == 1


def test_an_event_in_two_splits_is_refused(tmp_path):
    for split in ("train", "test"):
        save_events([make_event()], tmp_path / f"{split}.jsonl")
    with pytest.raises(UserError, match="in both train and test"):
        read_events(tmp_path, 0)


def test_rooms_that_share_a_name_or_a_description_are_one_room():
    rooms = [("The Crypt", "Cold."), ("vault", "Damp."), ("crypt", "Damp."), ("loft", ""), ("attic", "")]
    places = identify_rooms([Place(World([new_room("r", name, text)])) for name, text in rooms])
    assert [place.room for place in places] == ["The Crypt"] * 3 + ["loft", "attic"]


def test_a_dialogue_is_replayed_from_the_room_that_its_lists_describe():
    (place,) = dialogue_places([episode()], "file", [])
    start = {str(triple) for triple in graph(place.world)}
    assert {
        "ferryman IS_CARRYING oar",
        "oar HAS_DESCRIPTION Split at the blade.",
        "oar IS_WIELDABLE true",
        "eel IS_INSIDE creel",
        "pilgrim IS_WEARING hood",
    } <= start
    assert not any("#2" in line for line in start)
    moves = dialogue_moves([place], Random(0))
    assert [move.outcome.update[-1] for move in moves] == [
        "DEL: ferryman IS_CARRYING oar",
        "DEL: pilgrim IS_CARRYING oar",
        "DEL: eel IS_INSIDE creel",
        "DEL: ferryman IS_CARRYING eel",
    ]
    assert [step.speech for step in moves[0].setting.history] == ["Hold this."]


@pytest.mark.parametrize("carried", [[], ["a sword"]])
def test_what_a_dialogue_first_removes_was_wielded(carried):
    lists = {"carrying": [carried, ["an oar"]], "wielding": [[]] * 4, "available_actions": []}
    actions = ["remove sword", "wield oar", "drop sword", "remove oar"]
    (place,) = dialogue_places([episode(action=actions, **lists)], "file", [])
    held = {str(triple) for triple in graph(place.world) if triple.edge in ("IS_WIELDING", "IS_CARRYING")}
    assert held == {"ferryman IS_WIELDING sword", "pilgrim IS_CARRYING oar"}
    assert [move.outcome.ok for move in dialogue_moves([place], Random(0))] == [True] * 4


def test_a_dialogue_has_its_bystanders_and_one_article_to_a_name():
    record = episode(room_objects=[["an a basket"]], room_agents=[["a pilgrim", "a a toll keeper"]])
    (place,) = dialogue_places([record], "file", [])
    text = game_text(place.world, "speaker 0")
    assert "Around you: a basket.\nWith you: the pilgrim and the toll keeper." in text


def test_every_action_of_the_starter_dialogues_replays():
    places = [place for listed in read_places(STARTER_FILES, 0).values() for place in listed]
    moves = dialogue_moves(places, Random(0))
    assert len(moves) > 100
    assert [move.action for move in moves if not move.outcome.ok] == []


def test_lights_unseen_dialogues_stay_unseen(tmp_path):
    (tmp_path / "light-unseen-processed2.pkl").write_bytes(pickle.dumps([episode()]))
    save_world(dairy(), tmp_path / "dairy.json")
    folder = build_tasks(tmp_path / "tasks", light=[tmp_path], built_in_rooms="fantasy", examples=40)
    homes = [split for split in folder.counts if "ferry landing" in rooms_of(folder, split)]
    assert homes == ["unseen"]
    assert any("get eel from creel" in e.input for e in whole_examples(folder, "unseen", ["GameActions"]))


def test_lights_own_files_feed_all_tasks_without_a_dialogue_file(shared, tmp_path, capsys):
    light = [shared / "light/environment_dev.json", shared / "light/worlds/complex_world.json"]
    folder = build_tasks(tmp_path / "tasks", light=light, examples=600)
    assert list(folder.counts["train"]) == list(TASKS)
    assert folder.counts["test"]["GameActionsNarration"] == 30
    assert "0 actions from dialogues" in capsys.readouterr().err
    held_out = {example.room.lower() for example in whole_examples(folder, "test")}
    assert not held_out & rooms_of(folder, "train")


class Intruder:
    def __reduce__(self):
        return print, ("ran",)


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("talk.pkl", pickle.dumps([Intruder()]), "could run code"),
        ("talk.json", json.dumps([episode(), episode(agents=[])]).encode(), "episode 2"),
        ("objects.json", b'[{"name": "oar"}]', "holds no LIGHT world"),
        ("empty.json", b"", "not valid JSON"),
    ],
)
def test_a_file_that_is_not_lights_is_refused_with_its_cause(tmp_path, name, content, cause):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(UserError, match=cause):
        read_places([tmp_path / name], 0)


def test_a_world_with_exported_events_is_refused(tmp_path):
    save_world(World(dairy(), [make_event()]), tmp_path / "world.json")
    with pytest.raises(UserError, match="--events"):
        read_places([tmp_path / "world.json"], 0)


def test_a_folder_of_other_files_is_not_overwritten(tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    with pytest.raises(UserError, match="holds other files"):
        build_tasks(tmp_path)


def test_a_build_is_the_same_with_helper_processes_as_without(tmp_path, monkeypatch):
    monkeypatch.setattr(building, "FEWEST_TO_SHARE", 0)
    alone = build_tasks(tmp_path / "alone", examples=400)
    monkeypatch.setattr(parallel, "_helpers", 2)
    assert build_tasks(tmp_path / "shared", examples=400).content_hash == alone.content_hash
    assert sorted(path.name for path in tmp_path.iterdir()) == ["alone", "shared"]


def test_the_command_builds_the_same_folder_in_any_process(tmp_path):
    hashes = []
    for hash_seed in "12":
        environment = {**os.environ, "PYTHONHASHSEED": hash_seed}
        result = run("tasks", "build", "--examples", 100, "-o", tmp_path / "tasks", env=environment)
        assert result.stdout == "" and "train: examples 100," in result.stderr
        hashes.append(json.loads((tmp_path / "tasks/tasks.json").read_text())["content_hash"])
    assert hashes[0] == hashes[1] != starter_tasks().content_hash


def test_render_prints_every_task_first_within_the_budget():
    options = ["--split", "test", "--recipe", "i", "--limit", 20, "--budget", 200]
    lines = map(json.loads, run("tasks", "render", starter_tasks().path, *options).stdout.splitlines())
    inputs = {line["task"]: line["input"] for line in lines}
    assert list(inputs) == list(TASKS)
    assert max(len(bart_tokenizer().encode(text)) for text in inputs.values()) <= 200


def test_render_names_the_recipes_when_given_another():
    assert ", ".join(RECIPES) in refusal("tasks", "render", starter_tasks().path, "--recipe", "J")


def test_stats_agree_with_tokenizing_every_example_whole():
    rows = json.loads(run("tasks", "stats", starter_tasks().path, "--split", "valid", "--json").stdout)
    assert len(rows) == 42
    examples = list(whole_examples(starter_tasks(), "valid"))
    for row, texts in zip(rows[-2:], ([e.input for e in examples], [e.label for e in examples]), strict=True):
        encodings = bart_tokenizer().encode_batch(texts, add_special_tokens=False)
        ids = [token for encoding in encodings for token in encoding.ids]
        counted = (row["tokens"], row["unique_tokens"], row["unique_utterances"], row["utterances"])
        assert counted == (len(ids), len(set(ids)), len(set(texts)), len(texts))
