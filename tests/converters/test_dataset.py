import json
import re

import datasets
import jsonschema
import mlcroissant
import pandas
import pyarrow.parquet
import pytest

from tests.support.datasets import CHANGING, command, events, export
from tests.support.raw_events import pair_event
from useevents.converters.split_files import dataset_version
from useevents.converters.splits import SPLITS, split_events
from useevents.errors import UserError
from useevents.event_files import load_events, save_events


@pytest.fixture
def run_snippet(tmp_path, monkeypatch):
    """Runs the card's own Python, always with the same cache."""
    monkeypatch.setattr(datasets.config, "HF_HUB_OFFLINE", True)
    monkeypatch.setattr(datasets.config, "HF_UPDATE_DOWNLOAD_COUNTS", False)
    monkeypatch.setattr(datasets.config, "HF_DATASETS_CACHE", tmp_path / "cache")

    def run(folder):
        monkeypatch.chdir(folder)
        exec(re.search(r"```python\n(.*?)```", (folder / "README.md").read_text(), re.DOTALL)[1], names := {})
        return names

    return run


def records(folder, split):
    return [json.loads(line) for line in (folder / f"{split}.jsonl").read_text().splitlines()]


@pytest.mark.parametrize(("count", "loaded"), [(1, ["train"]), (20, ["train", "valid", "test", "unseen"])])
def test_the_cards_snippet_loads_empty_splits_and_null_columns(tmp_path, run_snippet, count, loaded):
    folder = tmp_path / "dataset"
    # Every optional field is empty in train, which is where a reader guesses the types.
    plain = [pair_event(n, f"x{n}", f"y{n}", phrase="2024-01-02") for n in range(count)]
    export(plain, folder)
    full = CHANGING.model_copy(update={"id": (records(folder, "test") or [{"id": "e0"}])[0]["id"]})
    export([full if event.id == full.id else event for event in plain], folder)
    names = run_snippet(folder)
    assert list(names["splits"]) == list(names["from_lines"]) == loaded
    files = {split: f"{split}.jsonl" for split in loaded}
    typed = datasets.load_dataset("json", data_files=files, features=names["splits"]["train"].features)
    assert typed.num_rows == names["splits"].num_rows
    validator = jsonschema.Draft202012Validator(json.loads((folder / "event.schema.json").read_text()))
    for split in SPLITS:
        expected = records(folder, split)
        assert pyarrow.parquet.read_table(folder / f"{split}.parquet").to_pylist() == expected
        assert list(names["splits"].get(split, [])) == expected
        assert [row["final"] for row in names["from_lines"].get(split, [])] == [r["final"] for r in expected]
        assert all(map(validator.is_valid, expected))
    assert not validator.is_valid(json.loads(CHANGING.model_dump_json()) | {"kind": "odd"})


def test_a_removed_event_does_not_come_back_from_the_cache(tmp_path, run_snippet):
    folder = tmp_path / "dataset"
    for listed in (events(3), events(3)[1:]):
        export(listed, folder)
        names = run_snippet(folder)
        for loaded in (names["splits"], names["from_lines"]):
            assert list(loaded["train"]["id"]) == [event.id for event in listed]


def test_the_card_gives_counts_and_keeps_what_users_typed_as_text(tmp_path):
    export(events(20), tmp_path, facts={"Study": "a|b\n<i>{total}"}, name="x: #1", citation="```\n@misc{a}")
    card = (tmp_path / "README.md").read_text()
    assert "| all | 1 | 19 | 0 | 20 |" in card
    assert "| Study | a\\|b \\<i\\>{total} |" in card
    assert "pretty_name: 'x: #1'" in card
    assert "````text\n```\n@misc{a}\n````" in card


def test_the_version_rises_only_with_the_content_and_the_card_says_what_changed(tmp_path):
    first, second, third, fourth = events(4)
    for licence in (None, "mit"):
        export([first, second, third], tmp_path, licence=licence)
        assert dataset_version(tmp_path)["version"] == 1
    export([first.model_copy(update={"phrase": "other"}), third, fourth], tmp_path)
    card = (tmp_path / "README.md").read_text()
    assert "| Added | 1 | e2 |\n| Changed | 1 | 007 |\n| Removed | 1 | e0 |" in card
    recorded = dataset_version(tmp_path)
    assert recorded["version"] == 2
    assert recorded["content_hash"] in card
    save_events([first], tmp_path / "train.jsonl")
    assert dataset_version(tmp_path)["version"] is None


def test_croissant_validates_the_metadata_and_reads_the_events(tmp_path, caplog):
    export(events(2), tmp_path, licence="cc-by-4.0", citation="@misc{a}")
    described = mlcroissant.Dataset(tmp_path / "croissant.json")
    assert not described.metadata.issues.errors | described.metadata.issues.warnings
    assert not caplog.records
    rows = list(described.records("train"))
    assert [row["train/id"] for row in rows] == [b"007", b"e0"]
    assert rows[0]["train/primary"]["train/primary/name"] == b"brush"


def test_the_flat_table_has_every_event_with_its_split(tmp_path):
    export(events(20), tmp_path)
    table = pandas.read_csv(tmp_path / "events.csv", dtype=str).set_index("id")
    assert table.split.to_dict() == {r["id"]: split for split in SPLITS for r in records(tmp_path, split)}
    assert list(table.loc["007", ["final_1_location", "final_1_gained"]]) == ["on fence", "wet"]


def test_no_events_is_an_error_and_not_an_empty_dataset(tmp_path):
    with pytest.raises(UserError, match="no events"):
        export([], tmp_path / "d")


def split(listed, folder, *options):
    save_events(listed, folder.parent / "events.jsonl")
    command("split", folder.parent / "events.jsonl", "-o", folder, *options)
    return {event.id: name for name in SPLITS for event in load_events(folder / f"{name}.jsonl")}


def test_the_split_command_follows_its_seed_and_spares_its_input(tmp_path):
    homes = split(events(40), tmp_path / "splits", "--seed", 5)
    assert homes == {
        event.id: name for name, listed in split_events(events(40), 5).items() for event in listed
    }
    with pytest.raises(UserError, match="would be replaced"):
        command("split", tmp_path / "splits/train.jsonl", "-o", tmp_path / "splits")


def test_events_keep_their_splits_unless_split_afresh(tmp_path):
    first = split(events(63), tmp_path / "a")
    split(events(63)[30:], tmp_path / "a")
    assert first.items() <= split(events(133), tmp_path / "b", "--keep", tmp_path / "a").items()
    with pytest.raises(UserError, match="--afresh"):
        split(events(133), tmp_path / "b", "--seed", 1)
    assert not first.items() <= split(events(133), tmp_path / "b", "--afresh").items()


def test_a_new_event_with_a_held_out_object_stays_out_of_train_after_any_export(tmp_path):
    export(events(20), tmp_path / "old")
    held_out = records(tmp_path / "old", "unseen")[0]["primary"]["name"]
    homes = split([*events(20), pair_event(99, held_out, "mop")], tmp_path / "a", "--keep", tmp_path / "old")
    assert homes["e99"] == "partly_unseen"
    renamed = pair_event(records(tmp_path / "old", "train")[-1]["id"][1:], held_out, "mop")
    with pytest.raises(UserError, match="held-out object"):
        split([renamed], tmp_path / "b", "--keep", tmp_path / "old")
