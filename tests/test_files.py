import pytest

from useevents.errors import UserError
from useevents.files import atomic_file, atomic_folder, read_jsonl


def test_an_interrupted_write_leaves_what_was_there(tmp_path):
    (tmp_path / "out").mkdir()
    (tmp_path / "out/data").write_text("old")
    with pytest.raises(KeyboardInterrupt), atomic_folder(tmp_path / "out") as new:
        (new / "data").write_text("half")
        raise KeyboardInterrupt
    with pytest.raises(KeyboardInterrupt), atomic_file(tmp_path / "out/data") as file:
        file.write("half")
        raise KeyboardInterrupt
    assert [(path.name, path.read_text()) for path in tmp_path.rglob("*") if path.is_file()] == [
        ("data", "old")
    ]


def test_a_folder_with_the_users_own_files_is_never_replaced(tmp_path):
    (tmp_path / "out").mkdir()
    (tmp_path / "out/thesis.tex").write_text("mine")
    with pytest.raises(UserError, match="thesis"), atomic_folder(tmp_path / "out") as new:
        (new / "data").write_text("new")
    assert (tmp_path / "out/thesis.tex").read_text() == "mine"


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
