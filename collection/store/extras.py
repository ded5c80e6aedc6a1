"""The researcher's own questions as they were asked, and the answers that go with an event."""

import json
from collections.abc import Iterable

from useevents.collection.store.database import Database
from useevents.events import Extra


def save_question_set(db: Database, questions: str) -> int:
    db.execute("INSERT OR IGNORE INTO question_sets (questions) VALUES (?)", questions)
    return db.number("SELECT id FROM question_sets WHERE questions = ?", questions)


def question_set(db: Database, set_id: int) -> str:
    return str(db.value("SELECT questions FROM question_sets WHERE id = ?", set_id))


def question_sets(db: Database) -> list[str]:
    return db.column("SELECT questions FROM question_sets ORDER BY id")


def add_extras(db: Database, submission_id: int, extras: Iterable[Extra]) -> None:
    rows = ((submission_id, extra.name, extra.value) for extra in extras)
    db.execute_many("INSERT OR REPLACE INTO extras VALUES (?, ?, ?)", rows)


def has_extras(db: Database) -> bool:
    return db.exists("SELECT 1 FROM extras")


def extras_of(db: Database, *submission_ids: int | None) -> tuple[Extra, ...]:
    """Of two with one name, the later submission's."""
    values = db.pairs(
        "SELECT name, text FROM extras WHERE submission_id IN (SELECT value FROM json_each(?)) "
        "ORDER BY submission_id, rowid",
        json.dumps(submission_ids),
    )
    return tuple(Extra.model_construct(name=name, value=value) for name, value in values.items())


def extras_of_event(db: Database, item_id: int, grounding_id: int | None) -> tuple[Extra, ...]:
    told = db.number("SELECT id FROM submissions WHERE item_id = ? AND stage = 'narration'", item_id)
    return extras_of(db, told, grounding_id)
