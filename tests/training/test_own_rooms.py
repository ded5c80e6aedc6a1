import csv
import re
from pathlib import Path

import pytest

from tests.support.datasets import events
from tests.support.task_scenes import whole_examples
from useevents.collection.study.creating import create_study
from useevents.collection.study.settings import Settings
from useevents.collection.transfer.exporting import export_dataset
from useevents.collection.transfer.importing import import_work
from useevents.converters.split_files import write_splits
from useevents.errors import UserError
from useevents.event_files import load_events
from useevents.training.play.rooms import read_rooms
from useevents.training.tasks.building import build_tasks
from useevents.training.tasks.catalogue import TASKS
from useevents.training.tasks.sources import BUILT_IN_ROOMS, read_places
from useevents.world.triples import graph
from useevents.world.world_files import structure_problem

PAGE = (Path(__file__).parents[2] / "docs/tasks.md").read_text("utf-8")
KITCHENS = re.search(r"```csv\n(.*?)```", PAGE, re.DOTALL)[1]


def table(tmp_path, text, name="rooms.csv"):
    (tmp_path / name).write_text(text, "utf-8")
    return tmp_path / name


def triples(path):
    return [list(map(str, graph(place.world))) for place in read_places([path], 0)[path]]


def rooms_used(folder):
    return {split: {example.room for example in whole_examples(folder, split)} for split in folder.counts}


def test_the_table_in_the_docs_places_its_things(tmp_path):
    first, *_ = triples(table(tmp_path, KITCHENS))
    assert {"milk IS_INSIDE fridge", "milk IS_DRINK true", "chef IS_WEARING apron"} <= set(first)
    assert "fridge IS_GETTABLE true" not in first and "kettle IS_GETTABLE true" in first
    assert any(line.startswith("chef HAS_PERSONA I ") for line in first)
    assert read_rooms(tmp_path / "rooms.csv")[0].characters == ["chef"]


def test_three_rooms_are_split_as_they_are_and_every_event_is_kept(tmp_path):
    folder = build_tasks(tmp_path / "tasks", light=[table(tmp_path, KITCHENS)], examples=40)
    used = rooms_used(folder)
    assert used["unseen"] == used["test"]
    assert sorted([*used["train"], *used["valid"], *used["test"]]) == sorted(
        row["room"] for row in csv.DictReader(KITCHENS.splitlines())
    )
    assert {TASKS[task].source for task in folder.counts["unseen"]} == {"use_event"}


def test_two_rooms_are_refused_with_the_number_needed(tmp_path):
    with pytest.raises(UserError, match=r"3 in all, and your files have 2\..*--built-in-rooms"):
        build_tasks(tmp_path / "tasks", light=[table(tmp_path, "room,objects\nbar,cup\ncafe,cup\n")])


def test_events_in_their_own_setting_are_staged_in_neutral_rooms(tmp_path):
    objects = table(tmp_path, "name\nkettle\n", "objects.csv")
    with create_study(tmp_path / "study", objects, Settings(), setting="a modern kitchen") as study:
        import_work(study, [], events(4))
        export_dataset(study, tmp_path / "export")
    # Away from their export, and split again.
    copied = (tmp_path / "export" / "train.jsonl").rename(tmp_path / "events.jsonl")
    write_splits(load_events(copied), tmp_path / "dataset", seed=0)
    folder = build_tasks(tmp_path / "tasks", events=tmp_path / "dataset", examples=40)
    assert folder.starter_rooms == "neutral"
    (neutral,) = read_places(BUILT_IN_ROOMS["neutral"], 0).values()
    assert set().union(*rooms_used(folder).values()) <= {place.node.name for place in neutral}
    assert not any(structure_problem(place.world) for place in neutral)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.csv", 'Room Name,People,Items,Notes\nbar,host,"cup, egg (edible, raw)",see me\n,,,\n'),
        ("b.tsv", 'room\tcharacters\tobjects\nbar\thost\t"- cup\r\n- egg (Edible; raw)\r\n"\n'),
        ("c.json", '[{"room": "bar", "characters": ["host"], "objects": ["cup", "egg (edible,raw)"]}]'),
        ("d.txt", "room;characters;objects\nThe bar;A host;A cup | an egg (edible, raw)\n"),
    ],
)
def test_a_table_as_people_type_it_gives_the_same_room(tmp_path, name, text):
    clean = table(tmp_path, 'room,characters,objects\nbar,host,"cup; egg (edible, raw)"\n')
    assert triples(table(tmp_path, text, name)) == triples(clean)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("bar,cup\n", "no header row"),
        ("name,description\ncup,White.\n", "no room with anything in it"),
        ("room,objects\n,cup\n", "has no name"),
        ("room,objects\nbar,cup\nThe Bar,egg\n", "earlier row"),
        ("room,objects\nbar,cup,egg\n", "quotation marks"),
        ("room,objects\nbar,egg (in box)\n", "no such object"),
        ("room,objects\nbar,bag (in box); box (in bag)\n", "no such object"),
        ("room,objects\nbar,egg (edible\n", "write 'egg"),
        ('room,objects\nbar,"cup: White., egg: Brown."\n', "put semicolons"),
        ("room,objects\nbar,cup: White; it is chipped.\n", "reads like prose"),
        (f"room,objects\nbar,{'cup;' * 501}\n", "may hold 500"),
    ],
    ids=lambda value: value[:30],
)
def test_an_unclear_table_is_refused_with_its_cause(tmp_path, text, cause):
    with pytest.raises(UserError, match=cause):
        triples(table(tmp_path, text))
