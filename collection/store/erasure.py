"""Rewriting stored text, which only erasure may do. It goes by the schema, so that no table is missed."""

import sqlite3
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

from useevents.collection.store.database import Database

# Others' names, the study's secret and the researcher's own objects and words.
_SPARED = ("workers", "meta", "objects", "consent_texts", "question_sets")
_OWN_ITEMS = "SELECT item_id FROM submissions WHERE worker_id = :worker AND item_id IS NOT NULL"
_NARRATED = f"{_OWN_ITEMS} AND stage = 'narration'"
_SENT_ON = (
    "json_extract(payload, '$.start') IS NOT NULL AND EXISTS (SELECT 1 FROM redos r CROSS JOIN submissions s "
    "ON s.id = r.submission_id WHERE r.item_id = claims.item_id AND s.worker_id = :worker "
    "AND s.submitted_at < claims.started_at)"
)
"""Whether a claim's form started from the worker's corrections."""


class Cell(NamedTuple):
    table: str
    column: str
    text: str
    is_theirs: bool
    """Whether the row is the worker's, or belongs to an item that they worked on."""


def rewrite_texts(db: Database, worker_id: int, rewrite: Callable[[Cell], str]) -> None:
    """Pass every stored text through `rewrite`."""
    _rewrite(db, worker_id, _OWN_ITEMS, rewrite)


def blank_work(db: Database, worker_id: int, blank: Callable[[Cell], str]) -> None:
    """Pass through `blank` what a worker wrote, and all that was made from it."""
    asked = {"worker": worker_id}
    retold = f"SELECT id FROM claims WHERE {_SENT_ON}"
    own = f"SELECT id FROM submissions WHERE worker_id = :worker OR claim_id IN ({retold})"
    their_events = f"item_id IN ({_NARRATED}) OR grounding_id IN ({own})"
    for sql in (
        f"DELETE FROM fingerprints WHERE submission_id IN ({own})",
        f"DELETE FROM extras WHERE submission_id IN ({own})",
        f"DELETE FROM wordings WHERE submission_id IN ({own})",
        f"DELETE FROM edits WHERE {their_events}",
        f"DELETE FROM events WHERE {their_events}",
        f"DELETE FROM false_alarms WHERE item_id IN ({_OWN_ITEMS})",
    ):
        db.connection.execute(sql, asked)
    _rewrite(db, worker_id, _NARRATED, lambda cell: blank(cell) if cell.is_theirs else cell.text)


def is_purged(db: Database) -> bool:
    """Purge, and say whether it worked: a reader elsewhere keeps the old pages alive."""
    try:
        db.purge()
    except sqlite3.OperationalError:
        return False
    return not db.value("PRAGMA wal_checkpoint(TRUNCATE)")


def _rewrite(db: Database, worker_id: int, items: str, rewrite: Callable[[Cell], str]) -> None:
    db.connection.create_function("rewritten", 4, lambda *cell: rewrite(Cell(*cell)))
    with _unprotected(db):
        for table, columns in _tables(db):
            for column in (name for name in columns if columns[name] == "TEXT"):
                new = f"rewritten('{table}', '{column}', {column}, {_ties(table, columns, items)})"
                db.connection.execute(
                    f"UPDATE {table} SET {column} = {new} WHERE {column} != '' AND {new} != {column}",
                    {"worker": worker_id},
                )


def _tables(db: Database) -> Iterator[tuple[str, dict[str, str]]]:
    """Each with its columns' types."""
    for table in db.column("SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT LIKE 'sqlite%'"):
        if table not in _SPARED:
            yield table, db.pairs("SELECT name, type FROM pragma_table_info(?)", table)


def _ties(table: str, columns: dict[str, str], items: str) -> str:
    """SQL for whether a row is the worker's, is about one of `items`, or is a copy of their work."""
    sources = f"SELECT event_id FROM items WHERE id IN ({_OWN_ITEMS})"
    planted = (
        f"json_extract(payload, '$.planted.{part}') IN ({sources})" for part in ("source", "unrelated")
    )
    copied = f"(item_id IS NULL AND ({' OR '.join(planted)})) OR ({_SENT_ON})"
    claims = f"SELECT id FROM claims WHERE worker_id = :worker OR item_id IN ({items}) OR {copied}"
    work = f"SELECT id FROM submissions WHERE claim_id IN ({claims})"
    reviewed = f"id IN (SELECT decision_id FROM reviews WHERE submission_id IN ({work}))"
    ties = {
        "reason": reviewed if table == "decisions" else "0",
        "worker_id": "worker_id = :worker",
        "item_id": f"item_id IN ({items})",
        "payload": copied if table == "claims" else "0",
        "claim_id": f"claim_id IN ({claims})",
        "submission_id": f"submission_id IN ({work})",
    }
    return f"coalesce({' OR '.join([tie for column, tie in ties.items() if column in columns] or ['0'])}, 0)"


@contextmanager
def _unprotected(db: Database) -> Iterator[None]:
    """Lift the triggers that forbid changes. No other connection sees that, as it is all one transaction."""
    with db.transaction():
        guards = db.pairs(
            "SELECT name, sql FROM sqlite_master WHERE type = 'trigger' AND sql LIKE '%RAISE(%'"
        )
        for name in guards:
            db.execute(f"DROP TRIGGER {name}")
        yield
        for sql in guards.values():
            db.execute(sql)
