import json
import shutil
from pathlib import Path

import pytest

from tests.support.datasets import command, contents, events, export
from useevents.converters import dataset
from useevents.converters.dataset_card import Datasheet
from useevents.converters.light_export import write_light_worlds
from useevents.converters.split_files import dataset_version, divide, write_splits
from useevents.converters.splits import Placement
from useevents.errors import UserError
from useevents.event_files import load_events, save_events

FIRST_RELEASE = Path(__file__).parent / "data" / "export-0.1.0"


def write_dataset(listed, folder):
    divided = divide(listed, 0, Placement())
    dataset.write_dataset(divided, divided.release_after(None, {}), Datasheet(), folder)


WRITERS = {
    "train.jsonl": lambda listed, folder: write_splits(listed, folder, seed=0),
    "README.md": write_dataset,
    "test.parquet": write_dataset,
    "losses.jsonl": write_light_worlds,
}


@pytest.mark.parametrize("name", WRITERS)
@pytest.mark.parametrize("exported_before", [False, True])
def test_a_file_that_the_user_wrote_or_changed_is_never_replaced(tmp_path, name, exported_before):
    if exported_before:
        WRITERS[name](events(2), tmp_path)
    with (tmp_path / name).open("a") as file:
        file.write('{"mine": 1}\n')
    before = contents(tmp_path)
    with pytest.raises(UserError, match=name):
        WRITERS[name](events(3), tmp_path)
    assert contents(tmp_path) == before


def test_a_clone_keeps_its_other_files_also_as_the_current_folder(tmp_path, monkeypatch):
    (tmp_path / ".git").mkdir()
    own = {".git/HEAD": b"ref", ".gitattributes": b"*.parquet filter=lfs", "notes.md": b"mine"}
    for name, content in (own | {"README.md": b"---\nlicense: mit\n---\n"}).items():
        (tmp_path / name).write_bytes(content)
    monkeypatch.chdir(tmp_path)
    for count in (3, 5):
        export(events(count), Path(), licence="mit")
    assert own.items() <= contents(tmp_path).items()
    assert len(list(load_events("train.jsonl"))) == 5


def test_files_of_the_earlier_export_go_if_the_new_one_lacks_them(tmp_path):
    write_light_worlds(events(101), tmp_path)
    write_light_worlds(events(1), tmp_path)
    assert [path.name for path in (tmp_path / "worlds").iterdir()] == ["useevents-0001.json"]
    with pytest.raises(UserError, match="holds LIGHT worlds"):
        write_dataset(events(1), tmp_path)


@pytest.mark.parametrize("edited", [None, "README.md", "train.jsonl"])
def test_an_export_of_the_first_release_is_replaced_only_if_untouched(tmp_path, edited):
    folder = shutil.copytree(FIRST_RELEASE, tmp_path / "d")
    if edited:
        (folder / edited).write_text((folder / edited).read_text().replace("the", "teh", 1))
        with pytest.raises(UserError, match=edited):
            write_dataset(events(3), folder)
    else:
        write_dataset(events(3), folder)
        assert list(load_events(folder / "train.jsonl")) == events(3)


def test_splits_without_a_manifest_are_kept_and_replaced_only_if_no_event_is_lost(tmp_path):
    write_splits(events(20), tmp_path / "s", seed=0)
    (tmp_path / "s/export.json").unlink()
    save_events(events(30)[1:], tmp_path / "events.jsonl")
    with pytest.raises(UserError, match="not from an earlier export"):
        command("split", tmp_path / "events.jsonl", "-o", tmp_path / "s")
    tested = list(load_events(tmp_path / "s/test.jsonl"))
    save_events(events(30), tmp_path / "events.jsonl")
    command("split", tmp_path / "events.jsonl", "-o", tmp_path / "s")
    assert set(tested) < set(load_events(tmp_path / "s/test.jsonl"))


def test_an_interrupted_export_leaves_the_earlier_one_or_is_finished_by_the_next(tmp_path, monkeypatch):
    write_dataset(events(3), tmp_path)
    before, replace = contents(tmp_path), Path.replace

    def interrupt(*_):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(dataset, "write_parquet", interrupt)
        write_dataset(events(4), tmp_path)
    assert contents(tmp_path) == before
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Path, "replace", lambda a, b: (interrupt if a.name == "train.jsonl" else replace)(a, b))
        write_dataset(events(4), tmp_path)
    assert dataset_version(tmp_path)["version"] is None
    write_dataset(events(5), tmp_path)
    assert len(list(load_events(tmp_path / "train.jsonl"))) == 5


def test_a_manifest_cannot_name_files_outside_its_folder(tmp_path):
    (tmp_path / "export.json").write_text(json.dumps({"kind": "dataset", "files": {"../thesis.tex": "0"}}))
    with pytest.raises(UserError, match="outside its folder"):
        write_dataset(events(1), tmp_path)
