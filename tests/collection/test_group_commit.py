"""Writes that share a commit behave as if each had its own."""

import asyncio
import sqlite3

import pytest

from tests.support.studies import do, make_study, ready_to_ground
from useevents.collection.store.database import Database
from useevents.collection.store.group_commit import GroupCommit


def together(study, *changes):
    async def write_all():
        commits = GroupCommit(study)
        return await asyncio.gather(*map(commits.write, changes), return_exceptions=True)

    return asyncio.run(write_all())


def stored(study):
    with Database(study.folder) as other:
        return other.column("SELECT key FROM meta WHERE key GLOB 'test-*' ORDER BY key")


def saving(study, key):
    def save():
        with study.transaction():
            study.set_meta(f"test-{key}", 1)
        return key

    return save


def test_a_refused_change_takes_back_only_its_own_transaction(study):
    def refused():
        saving(study, "kept")()
        with study.transaction():
            saving(study, "nested")()
            raise ValueError("refused")

    first, second, third = together(study, saving(study, "a"), refused, saving(study, "b"))
    assert (first, str(second), third) == ("a", "refused", "b")
    assert stored(study) == ["test-a", "test-b", "test-kept"]


def test_nobody_is_answered_before_the_commit_is_synced(study):
    async def write():
        await GroupCommit(study).write(lambda: study.set_meta("test-a", study.number("PRAGMA synchronous")))
        return stored(study)

    assert asyncio.run(write()) == ["test-a"]
    assert study.meta("test-a") == 2  # FULL


@pytest.mark.parametrize("fails", ["midway", "at the commit"])
def test_when_the_commit_is_lost_everyone_in_it_is_told(study, fails):
    def spoil():
        with study.transaction():
            if fails == "midway":
                study.execute("INSERT OR ROLLBACK INTO meta VALUES ('id', 'twice')")
            study.execute("PRAGMA defer_foreign_keys = ON")
            study.execute("INSERT INTO consents VALUES (404, 404, 0, 0)")

    outcomes = together(study, saving(study, "a"), spoil, saving(study, "b"))
    assert [type(outcome) for outcome in outcomes] == [sqlite3.IntegrityError] * 3
    assert stored(study) == []
    assert together(study, saving(study, "c")) == ["c"]
    assert stored(study) == ["test-c"]


def test_taking_and_submitting_work_compiles_no_query_twice(tmp_path):
    """SQLite does so, at ten times the cost, if a parameter might fit a partial index."""
    compiled = []
    with make_study(tmp_path / "study", 20, quality={"planted_share": 1e-9}) as study:
        ready_to_ground(study, 3)
        study.connection.set_authorizer(lambda *step: compiled.append(step) or sqlite3.SQLITE_OK)
        for _ in range(3):
            compiled.clear()
            do(study, "ada", "narration")
            do(study, "ada", "grounding")
    assert not [step for step in compiled if step[0] == sqlite3.SQLITE_SELECT]
