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


@dataclass(frozen=True)
class PooledObject(OfferedObject):
    retired: bool


def add_objects(db: Database, things: Iterable[Thing]) -> None:
    db.execute_many(
        "INSERT INTO objects (name, description) VALUES (?, ?)",
        ((thing.name, thing.description) for thing in things),
    )


def object_count(db: Database) -> int:
    return db.number("SELECT count(*) FROM objects WHERE NOT retired")


def least_exposed_objects(db: Database) -> Generator[OfferedObject, None, None]:
    sql = "SELECT id, name, description FROM objects WHERE NOT retired ORDER BY exposure, id"
    return db.stream(OfferedObject, sql)


def all_objects(db: Database) -> list[PooledObject]:
    return db.records(PooledObject, "SELECT id, name, description, retired FROM objects ORDER BY name, id")


def set_retired(db: Database, object_ids: Iterable[int], retired: bool) -> None:
    db.execute_many("UPDATE objects SET retired = ? WHERE id = ?", ((retired, one) for one in object_ids))


def expose_object(db: Database, object_id: int, amount: int) -> None:
    db.execute("UPDATE objects SET exposure = exposure + ? WHERE id = ?", amount, object_id)
