"""The objects that narrators pick from."""

from collections.abc import Generator, Iterable
from dataclasses import dataclass

from useevents.collection.store.database import Database
from useevents.events import Thing


@dataclass(frozen=True)
class OfferedObject:
    id: int
    name: str
    description: str


def add_objects(db: Database, things: Iterable[Thing]) -> None:
    db.execute_many(
        "INSERT INTO objects (name, description) VALUES (?, ?)",
        ((thing.name, thing.description) for thing in things),
    )


def object_count(db: Database) -> int:
    return db.number("SELECT count(*) FROM objects")


def least_exposed_objects(db: Database) -> Generator[OfferedObject, None, None]:
    return db.stream(OfferedObject, "SELECT id, name, description FROM objects ORDER BY exposure, id")


def expose_object(db: Database, object_id: int, amount: int) -> None:
    db.execute("UPDATE objects SET exposure = exposure + ? WHERE id = ?", amount, object_id)
