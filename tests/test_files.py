from pathlib import Path

import pytest

from useevents.errors import UserError
from useevents.files import atomic_file, atomic_folder, read_jsonl


def test_an_interrupted_write_leaves_what_was_there(tmp_path):
    (tmp_path / "out").mkdir()
    (tmp_path / "out/data").write_text("old")
    with pytest.raises(KeyboardInterrupt), atomic_folder(tmp_path / "out", ["data"]) as new:
        (new / "data").write_text("half")
        raise KeyboardInterrupt
    with pytest.raises(KeyboardInterrupt), atomic_file(tmp_path / "out/data") as file:
        file.write("half")
        raise KeyboardInterrupt
    assert [(path.name, path.read_text()) for path in tmp_path.rglob("*") if path.is_file()] == [
        ("data", "old")
    ]


OURS = ["report", "README.md", "worlds/ours-*.json"]


def write(folder, names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(folder.name)


def contents(folder):
    return {str(path.relative_to(folder)): path.read_text() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    "names", [["thesis.tex"], ["README.md"], ["worlds/castle.json"], ["report", "worlds/castle.json"]]
)
def test_a_folder_with_the_users_own_files_is_never_replaced(tmp_path, names):
    write(tmp_path / "out", names)
    with pytest.raises(UserError, match="holds other files"), atomic_folder(tmp_path / "out", OURS) as new:
        write(new, ["report", "README.md", "worlds/ours-1.json"])
    assert contents(tmp_path / "out") == dict.fromkeys(names, "out")


def test_a_file_that_arrives_during_the_work_is_spared(tmp_path):
    with pytest.raises(UserError, match="notes"), atomic_folder(tmp_path / "out", OURS):
        write(tmp_path / "out", ["notes"])
    assert contents(tmp_path / "out") == {"notes": "out"}


def test_an_earlier_output_is_replaced_even_by_a_smaller_one(tmp_path):
    write(tmp_path / "out", ["report", "worlds/ours-1.json", "worlds/ours-2.json"])
    with atomic_folder(tmp_path / "out", OURS) as new:
        write(new, ["report", "worlds/ours-1.json"])
    assert contents(tmp_path / "out") == {"report": "new", "worlds/ours-1.json": "new"}


def test_ctrl_c_between_the_two_renames_puts_the_earlier_output_back(tmp_path, monkeypatch):
    rename = Path.rename

    def interrupted(source, target):
        if source.name == "new":
            raise KeyboardInterrupt
        return rename(source, target)

    write(tmp_path / "out", ["report"])
    monkeypatch.setattr(Path, "rename", interrupted)
    with pytest.raises(KeyboardInterrupt), atomic_folder(tmp_path / "out", OURS) as new:
        write(new, ["report"])
    assert contents(tmp_path / "out") == {"report": "out"}


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b'{}\n\n{"a": }', "line 3 is not valid JSON"),
        (b'{}\n"caf\xe9"', r"not UTF-8 text \(line 2"),
        (b"[" * 10**5, "nested"),
    ],
    ids=["syntax", "encoding", "nesting"],
)
def test_a_bad_line_is_named(tmp_path, content, cause):
    (tmp_path / "events.jsonl").write_bytes(content)
    with pytest.raises(UserError, match=cause):
        list(read_jsonl(tmp_path / "events.jsonl"))
