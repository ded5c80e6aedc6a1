import json

import datasets
import jsonschema
import pandas
import pyarrow.parquet
import pytest

from tests.support.program import refusal, run
from tests.support.raw_events import left, pair_event, raw_event
from useevents.converters import dataset
from useevents.converters.cleanup import clean_record
from useevents.converters.dataset import write_dataset
from useevents.converters.splits import SPLITS, split_events
from useevents.errors import UserError
from useevents.event_files import load_events, save_events

CHANGING = clean_record(raw_event(id="007", final=[left("brush", "on the fence", "+wet"), left("fence")]))


def events(count):
    return [CHANGING, *(pair_event(n, f"x{n}", f"y{n}", phrase="2024-01-02") for n in range(count - 1))]


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.mark.parametrize(("count", "loaded"), [(1, ["train"]), (20, ["train", "valid", "test", "unseen"])])
def test_a_dataset_loads_with_empty_splits_and_null_columns(tmp_path, monkeypatch, count, loaded):
    monkeypatch.setattr(datasets.config, "HF_HUB_OFFLINE", True)
    monkeypatch.setattr(datasets.config, "HF_UPDATE_DOWNLOAD_COUNTS", False)
    folder = tmp_path / "dataset"
    sizes = write_dataset(iter(events(count)), folder, seed=0, provenance={})
    splits = datasets.load_dataset(str(folder), cache_dir=str(tmp_path / "cache"))
    assert list(splits) == loaded
    assert sum(sizes.values()) == count
    validator = jsonschema.Draft202012Validator(json.loads((folder / "event.schema.json").read_text()))
    for name in SPLITS:
        records = [json.loads(line) for line in (folder / f"{name}.jsonl").read_text().splitlines()]
        assert pyarrow.parquet.read_table(folder / f"{name}.parquet").to_pylist() == records
        assert len(pandas.read_parquet(folder / f"{name}.parquet")) == sizes[name]
        assert list(splits.get(name, [])) == records
        assert all(map(validator.is_valid, records))
    assert not validator.is_valid(json.loads(CHANGING.model_dump_json()) | {"kind": "odd"})


def test_the_card_gives_counts_and_keeps_provenance_as_text(tmp_path):
    write_dataset(events(20), tmp_path / "d", seed=4, provenance={"Study": "a|b\n<i>{total}"})
    card = (tmp_path / "d" / "README.md").read_text()
    assert "| all | 1 | 19 | 0 | 20 |" in card
    assert "| Study | a\\|b \\<i\\>{total} |" in card
    assert "| Split seed | 4 |" in card


def test_an_interrupted_export_leaves_the_earlier_dataset(tmp_path, monkeypatch):
    write_dataset(events(3), tmp_path / "d", seed=0, provenance={})
    before = contents(tmp_path / "d")

    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(dataset, "_write_parquet", interrupt)
    with pytest.raises(KeyboardInterrupt):
        write_dataset(events(5), tmp_path / "d", seed=0, provenance={})
    assert contents(tmp_path / "d") == before
    assert [path.name for path in tmp_path.iterdir()] == ["d"]


def test_no_events_is_an_error_and_not_an_empty_dataset(tmp_path):
    with pytest.raises(UserError, match="no events"):
        write_dataset([], tmp_path / "d", seed=0, provenance={})


def test_the_split_command_writes_five_files_and_spares_its_input(tmp_path):
    save_events(events(40), tmp_path / "events.jsonl")
    run("split", tmp_path / "events.jsonl", "-o", tmp_path / "splits", "--seed", 5)
    written = {name: list(load_events(tmp_path / "splits" / f"{name}.jsonl")) for name in SPLITS}
    assert written == split_events(events(40), 5)
    assert "would be replaced" in refusal("split", tmp_path / "splits/train.jsonl", "-o", tmp_path / "splits")
