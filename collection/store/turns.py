"""Turns: one model's narration in one worker's hands, and the judgement of it."""

from dataclasses import dataclass

from useevents.collection.store.database import Database
from useevents.collection.store.submissions import COUNTS, ReviewState

_TURNS = "evaluation_turns t JOIN claims c ON c.id = t.claim_id"
_COUNTED = f"evaluation_turns t CROSS JOIN submissions s ON s.claim_id = t.claim_id AND {COUNTS}"


@dataclass(frozen=True)
class Turn:
    claim_id: int
    model: str
    graph: bool
    slot: int
    setting: int
    failures: int
    action: str | None
    narration: str | None


@dataclass(frozen=True)
class JudgedTurn:
    id: int
    model: str
    graph: bool
    slot: int
    setting: int
    pseudonym: str
    seconds: float
    verdict: ReviewState
    record: str


def add_turn(db: Database, claim_id: int, *, model: str, graph: bool, slot: int, setting: int) -> None:
    db.insert("evaluation_turns", claim_id=claim_id, model=model, graph=graph, slot=slot, setting=setting)


def turn_of(db: Database, claim_id: int) -> Turn:
    return db.records(Turn, "SELECT * FROM evaluation_turns WHERE claim_id = ?", claim_id)[0]


def turns_of_worker(db: Database, worker_id: int) -> list[Turn]:
    return db.records(
        Turn, f"SELECT t.* FROM {_TURNS} WHERE worker_id = ? AND stage = 'evaluation'", worker_id
    )


def models_with_turns(db: Database) -> list[str]:
    return db.column("SELECT DISTINCT model FROM evaluation_turns")


def save_narration(db: Database, claim_id: int, action: str, narration: str) -> None:
    db.update("evaluation_turns", claim_id, action=action, narration=narration)


def add_failure(db: Database, claim_id: int) -> None:
    db.execute("UPDATE evaluation_turns SET failures = failures + 1 WHERE claim_id = ?", claim_id)


def judged_slots(db: Database, graph: bool) -> set[tuple[str, int]]:
    """Each is a model and a slot."""
    return {
        (model, slot) for model, slot in db.rows(f"SELECT model, slot FROM {_COUNTED} WHERE graph = ?", graph)
    }


def held_slots(db: Database, graph: bool) -> set[tuple[str, int]]:
    rows = db.rows(f"SELECT model, slot FROM {_TURNS} WHERE state = 'open' AND graph = ?", graph)
    return {(model, slot) for model, slot in rows}


def judged_turns(db: Database) -> list[JudgedTurn]:
    """The first judgement that counts of each slot."""
    return db.records(
        JudgedTurn,
        "SELECT min(s.id) AS id, t.model, t.graph, t.slot, t.setting, w.pseudonym, s.seconds, s.verdict, "
        f"s.record FROM {_COUNTED} JOIN workers w ON w.id = s.worker_id "
        "GROUP BY t.model, t.graph, t.slot ORDER BY 1",
    )
