"""The models that people judge, and the settings that they judge them in."""

from collections.abc import Iterable
from dataclasses import astuple, dataclass
from typing import NamedTuple

from useevents.collection.store.database import Database


@dataclass(frozen=True)
class JudgedModel:
    name: str
    fingerprint: str
    recipe: str
    tasks_hash: str


class StoredSetting(NamedTuple):
    """Both as JSON."""

    view: str
    setting: str


def judged_models(db: Database) -> dict[str, JudgedModel]:
    return {model.name: model for model in db.stream(JudgedModel, "SELECT * FROM evaluation_models")}


def save_judged_model(db: Database, model: JudgedModel) -> None:
    db.execute("INSERT OR REPLACE INTO evaluation_models VALUES (?, ?, ?, ?)", *astuple(model))


def setting_count(db: Database) -> int:
    return db.number("SELECT count(*) FROM evaluation_settings")


def setting_by_number(db: Database, number: int) -> StoredSetting:
    sql = "SELECT view, setting FROM evaluation_settings WHERE number = ?"
    return db.records(StoredSetting, sql, number)[0]


def first_setting_of_each_room(db: Database) -> list[int]:
    return db.column(
        "SELECT min(number) FROM evaluation_settings GROUP BY json_extract(setting, '$[0]') ORDER BY 1"
    )


def replace_settings(db: Database, settings: Iterable[StoredSetting]) -> None:
    db.execute("DELETE FROM evaluation_settings")
    db.execute_many(
        "INSERT INTO evaluation_settings VALUES (?, ?, ?)", ((n, *one) for n, one in enumerate(settings))
    )
