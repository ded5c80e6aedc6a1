import sqlite3

import pytest
from hypothesis import given
from hypothesis import strategies as st

from useevents.collection.study.settings import Settings, Targets
from useevents.collection.study.settings_file import edit_settings, read_change, read_settings, write_settings
from useevents.errors import UserError


@pytest.fixture
def path(tmp_path):
    write_settings(tmp_path / "study.toml", Settings())
    return tmp_path / "study.toml"


def rewrite(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new, 1))


def test_the_written_file_reads_back_as_the_defaults(path):
    assert read_settings(path) == Settings()


@given(st.integers(1, 1_000_000))
def test_the_default_mix_adds_up_and_is_near_80_10_10(events):
    targets = Targets.in_default_mix(events)
    assert targets.normal + targets.boring + targets.failed == events
    assert targets.boring == targets.failed
    assert abs(targets.boring - events / 10) <= 0.5


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("max_per_worker =", "max_per_wroker =", "Did you mean 'narration.max_per_worker'"),
        ("[targets]", "[Target]", "Did you mean 'targets'"),
        ("# backend =", "bakend =", "Did you mean 'drafter.backend'"),
        ("normal = 80", "normal = 8,000", "not valid TOML"),
        ("normal = 80", "normal = 8.000", "targets.normal"),
        ("normal = 80", "normal = -1", "targets.normal"),
        ('access = "open"', 'access = "everyone"', "narration.access"),
        ("reward_cents = 0", "reward_cents = 110", "budget.cap_cents"),
        ("reward_cents = 0", "reward_cents = 1.10", "narration.reward_cents"),
        ("format_version = 1", "format_version = 2", "settings format 2"),
        ("format_version = 1", 'format_version = "1"', "no format_version number"),
        ("format_version = 1", "", "no format_version"),
    ],
)
def test_a_mistake_is_refused_with_its_cause(path, old, new, cause):
    rewrite(path, old, new)
    with pytest.raises(UserError, match=cause):
        read_settings(path)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_on_windows_reads_the_same(path, encoding):
    rewrite(path, "Object interactions", "Café")
    path.write_bytes(path.read_text().replace("\n", "\r\n").encode(encoding))
    assert read_settings(path) == Settings(title="Café")


def test_letter_case_of_an_access_does_not_matter(path):
    rewrite(path, 'access = "open"', 'access = "AllowList"')
    assert read_settings(path).narration.access == "allowlist"


def test_editing_keeps_comments_and_a_bad_edit_changes_nothing(path):
    rewrite(path, "seed = 0", "seed = 0  # mine")
    edit_settings(path, dict(map(read_change, ["grounding.access=allowlist", "targets.normal=7"])))
    edited = path.read_text()
    assert "# mine" in edited
    assert (read_settings(path).grounding.access, read_settings(path).targets.normal) == ("allowlist", 7)
    with pytest.raises(UserError, match="unknown key"):
        edit_settings(path, {"targets.norml": 3})
    assert path.read_text() == edited


def test_a_submission_cannot_be_edited(study):
    study.insert("submissions", stage="narration", kind="normal", submitted_at=0, record="{}")
    with pytest.raises(sqlite3.IntegrityError, match="never edited"):
        study.execute("UPDATE submissions SET record = '[]'")
