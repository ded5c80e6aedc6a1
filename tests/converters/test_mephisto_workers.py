"""Lists from a database that Mephisto itself wrote."""

import pytest

from tests.support.program import refusal, run
from tests.support.studies import make_study
from useevents.collection.mephisto_runs.database import StudyMephistoDB
from useevents.converters.mephisto_workers import read_qualified_workers
from useevents.errors import UserError

# isort: split
from mephisto.abstractions.databases.local_database import LocalMephistoDB


@pytest.fixture
def theirs(tmp_path):
    path = tmp_path / "my #1 data?" / "database.db"
    path.parent.mkdir()
    db = LocalMephistoDB(str(path))
    good, other, _ = (db.make_qualification(name) for name in ("good-writers", "other", "unused"))
    for name, qualification, value in (("A1", good, 1), ("A2", good, 0), ("A3", other, 1), ("A4", good, 5)):
        db.grant_qualification(qualification, db.new_worker(name, "mturk"), value)
    db.shutdown()
    return path


def test_those_who_hold_it_are_allowed_and_the_database_is_untouched(theirs, tmp_path):
    before = theirs.read_bytes()
    with make_study(tmp_path / "study") as study:
        run("workers", "import", study.folder, theirs, "--qualification", "good-writers", "--as", "allowed")
        assert study.pairs("SELECT name, standing FROM workers") == {"A1": "allowed", "A4": "allowed"}
        assert "--qualification" in refusal("workers", "import", study.folder, theirs, "--as", "allowed")
    assert theirs.read_bytes() == before


@pytest.mark.parametrize(("name", "cause"), [("good", "It has: good-writers, other"), ("unused", "Nobody")])
def test_a_qualification_that_names_nobody_is_refused(theirs, name, cause):
    with pytest.raises(UserError, match=cause):
        read_qualified_workers(theirs, name)


def test_another_kind_of_file_is_refused(tmp_path):
    with make_study(tmp_path / "study") as study, StudyMephistoDB(study):
        for name, cause in (
            ("study.toml", "cannot be read as a Mephisto database"),
            ("study.db", "cannot be read as a Mephisto database"),
            ("mephisto/database.db", "pseudonyms only"),
        ):
            with pytest.raises(UserError, match=cause):
                read_qualified_workers(study.folder / name, "useevents-allowed")
