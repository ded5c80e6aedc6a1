"""Which events each export held."""

import time
from dataclasses import dataclass
from pathlib import Path

from useevents.collection.store.database import Database


@dataclass(frozen=True)
class Export:
    id: int
    at: float
    format: str
    folder: str


def record_export(db: Database, export_format: str, folder: Path, item_ids: list[int]) -> None:
    with db.transaction():
        export_id = db.insert("exports", at=time.time(), format=export_format, folder=str(folder.resolve()))
        db.execute_many("INSERT INTO exported VALUES (?, ?)", ((item_id, export_id) for item_id in item_ids))


def exports_of(db: Database, item_id: int) -> list[Export]:
    sql = "SELECT e.* FROM exported x JOIN exports e ON e.id = x.export_id WHERE x.item_id = ?"
    return db.records(Export, sql, item_id)
