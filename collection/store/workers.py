"""The people in a study."""

from dataclasses import dataclass
from typing import Literal

from useevents.collection.store.database import Database
from useevents.errors import UserError

Standing = Literal["new", "allowed", "blocked", "withdrawn"]


@dataclass(frozen=True)
class Worker:
    id: int
    name: str
    folded_name: str
    pseudonym: str
    standing: Standing
    link_nonce: str | None
    consented_at: float | None

    @property
    def is_erased(self) -> bool:
        return self.name == self.pseudonym


def worker_by_id(db: Database, worker_id: int) -> Worker:
    worker = db.record(Worker, "SELECT * FROM workers WHERE id = ?", worker_id)
    if worker is None:
        raise UserError(f"There is no worker number {worker_id}.")
    return worker


def worker_called(db: Database, folded_name: str) -> Worker | None:
    return db.record(Worker, "SELECT * FROM workers WHERE folded_name = ?1 OR pseudonym = ?1", folded_name)


def all_workers(db: Database) -> list[Worker]:
    return db.records(Worker, "SELECT * FROM workers ORDER BY folded_name")


def names_with_work(db: Database) -> list[str]:
    return db.column(
        "SELECT name FROM workers WHERE EXISTS (SELECT 1 FROM submissions WHERE worker_id = workers.id) "
        "ORDER BY folded_name"
    )


def standings_by_worker(db: Database) -> dict[int, Standing]:
    return db.pairs("SELECT id, standing FROM workers")


def standing_counts(db: Database) -> dict[Standing, int]:
    return db.pairs("SELECT standing, count(*) FROM workers GROUP BY 1")


def add_worker(db: Database, name: str, pseudonym: str) -> Worker:
    return worker_by_id(db, db.insert("workers", name=name, folded_name=name.casefold(), pseudonym=pseudonym))


def save_standing(db: Database, worker_id: int, standing: Standing) -> None:
    db.update("workers", worker_id, standing=standing)


def save_link_nonce(db: Database, worker_id: int, nonce: str | None) -> None:
    db.update("workers", worker_id, link_nonce=nonce)


def forget_name(db: Database, worker: Worker) -> None:
    db.update("workers", worker.id, name=worker.pseudonym, folded_name=worker.pseudonym, link_nonce=None)
