"""Upgrading a study: all or nothing, after a backup, and never under an older server."""

import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from filelock import FileLock

from tests.support.releases import unpack_release
from tests.support.studies import make_study
from useevents.collection.prolific.statuses import state_of
from useevents.collection.store import migrating, migrations
from useevents.collection.store.database import Database
from useevents.collection.store.migrating import MIGRATIONS, latest_format
from useevents.collection.store.sittings import all_sittings
from useevents.collection.study.folder import Study
from useevents.collection.workflow.withdrawal import erase
from useevents.collection.workflow.workers import find_worker
from useevents.errors import UserError

KILLED_AT_EACH_STATEMENT = """
import itertools, os, pathlib, signal, sys
from useevents.collection.store.database import Database
from useevents.collection.study.folder import Study

def dump():
    with Database(folder) as db:
        return db.format_version, list(db.connection.iterdump())

def open_and_die(fatal):
    connect, statements = Database.__init__, itertools.count()
    def traced(db, folder):
        connect(db, folder)
        db.connection.set_trace_callback(
            lambda _: next(statements) == fatal and os.kill(os.getpid(), signal.SIGKILL)
        )
    Database.__init__ = traced
    Study(folder)
    os._exit(0)

folder = pathlib.Path(sys.argv[1])
before = dump()
fatal = 0
while (now := dump())[0] == 1:
    assert now == before, fatal
    if not (child := os.fork()):
        open_and_die(fatal)
    os.waitpid(child, 0)
    fatal += 1 + fatal // 12
print(fatal)
"""


@pytest.fixture
def old(tmp_path):
    return unpack_release(tmp_path) / "study"


def contents(folder):
    with Database(folder) as db:
        return db.format_version, list(db.connection.iterdump())


def schema(db):
    return db.pairs("SELECT name, sql FROM sqlite_schema")


def add_migration(monkeypatch, folder, name, text):
    path = folder / f"{latest_format() + 1:04}_{name}"
    path.write_text(text)
    monkeypatch.setattr(migrating, "MIGRATIONS", [*migrating.MIGRATIONS, path])
    monkeypatch.setattr(migrations, "__path__", [*migrations.__path__, str(folder)])


def test_migrations_are_numbered_with_no_gap_or_repeat():
    assert [int(path.name.partition("_")[0]) for path in MIGRATIONS] == list(range(1, latest_format() + 1))


def test_an_upgraded_study_has_the_tables_of_a_new_one_and_a_backup_of_the_old(old, tmp_path):
    before = contents(old)
    with Study(old) as upgraded, make_study(tmp_path / "new") as new:
        assert upgraded.format_version == new.format_version == latest_format()
        assert schema(upgraded).keys() == schema(new).keys()
        assert upgraded.number("PRAGMA foreign_keys") == 1
        states = [sitting.state for sitting in all_sittings(upgraded)]
        assert states == [state_of(sitting.status) for sitting in all_sittings(upgraded)]
        assert states == ["approved", "left", "awaiting", "live"]
    Study(old)
    [backup] = (old / "backups").iterdir()
    assert contents(backup) == before
    assert (backup / "study.toml").read_bytes() == (old / "study.toml").read_bytes()


def test_a_kill_at_any_statement_leaves_the_old_study_or_the_new(old):
    kills = subprocess.check_output([sys.executable, "-c", KILLED_AT_EACH_STATEMENT, old], text=True)
    assert int(kills) > 10
    with Database(old) as study:
        assert study.format_version == latest_format()
        assert study.value("PRAGMA integrity_check") == "ok"
        assert len(all_sittings(study)) == 4


@pytest.mark.parametrize(
    "script",
    [
        "CREATE TABLE notes (text DEFAULT ';'); -- A comment; with a semicolon.\nSELECT * FROM nowhere;",
        "DELETE FROM workers WHERE id = 1",
    ],
)
def test_a_migration_that_fails_or_breaks_a_reference_undoes_them_all(old, tmp_path, monkeypatch, script):
    before = contents(old)
    add_migration(monkeypatch, tmp_path, "bad.sql", script)
    with pytest.raises(sqlite3.DatabaseError, match=r"nowhere|lost its workers"):
        Study(old)
    assert contents(old) == before


def test_a_migration_in_python_works_out_its_data(old, tmp_path, monkeypatch):
    script = "def migrate(db):\n    db.set_meta('people', db.number('SELECT count(*) FROM workers'))"
    add_migration(monkeypatch, tmp_path, "count.py", script)
    assert Study(old).meta("people") == 7


@pytest.mark.parametrize("lock", ["running.lock", "prolific.lock"])
def test_a_study_is_not_upgraded_under_an_older_process(old, lock):
    before = contents(old)
    with FileLock(old / lock), pytest.raises(UserError, match="An older useevents is running"):
        Study(old)
    assert contents(old) == before


def test_commands_that_start_together_upgrade_it_once(old):
    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(lambda _: Study(old).format_version, range(4))) == {latest_format()}
    assert len(list((old / "backups").iterdir())) == 1


def test_a_newer_study_is_refused_by_name(study):
    study.execute(f"PRAGMA user_version = {latest_format() + 1}")
    with pytest.raises(UserError, match=f"study format {latest_format() + 1}"):
        Study(study.folder)


def test_an_erased_name_is_not_kept_in_the_automatic_backup(old):
    with Study(old) as study:
        erase(study, find_worker(study, "scripted-cy"))
    assert not [path for path in old.rglob("*") if path.is_file() and b"scripted-cy" in path.read_bytes()]
