"""How workers fared with planted errors, and the events that errors can be planted in."""

from typing import NamedTuple

from useevents.collection.store.database import Database
from useevents.collection.store.decisions import IN_FORCE
from useevents.collection.store.submissions import ReviewState


class PlantedResult(NamedTuple):
    worker_id: int
    caught: bool
    verdict: ReviewState


class PlantedTally(NamedTuple):
    error: str
    caught: int
    served: int


def add_planted_result(db: Database, submission_id: int, worker_id: int, error: str, *, caught: bool) -> None:
    db.insert("planted", submission_id=submission_id, worker_id=worker_id, error=error, caught=caught)


def planted_results(db: Database, worker_id: int) -> list[bool]:
    sql = "SELECT caught FROM planted WHERE worker_id = ? ORDER BY submission_id"
    return [bool(caught) for caught in db.column(sql, worker_id)]


def all_planted_results(db: Database) -> list[PlantedResult]:
    return db.records(
        PlantedResult,
        "SELECT p.worker_id, caught, verdict FROM planted p JOIN submissions s ON s.id = submission_id "
        "ORDER BY s.id",
    )


def planted_tallies(db: Database) -> list[PlantedTally]:
    sql = "SELECT error, sum(caught) AS caught, count(*) AS served FROM planted GROUP BY 1"
    return db.records(PlantedTally, sql)


def planted_sources_seen_by(db: Database, worker_id: int) -> list[str]:
    """The ids of their events."""
    return db.column(
        "SELECT json_extract(payload, '$.planted.source') FROM claims "
        "WHERE worker_id = ? AND stage = 'grounding' AND item_id IS NULL",
        worker_id,
    )


def known_good_items(db: Database, stranger_id: int, limit: int) -> dict[str, int]:
    """By event id: the latest that an allowlisted worker grounded and a person approved, new to this one."""
    return db.pairs(
        "SELECT i.event_id, i.id FROM decisions d CROSS JOIN reviews r ON r.decision_id = d.id "
        "CROSS JOIN submissions s ON s.id = r.submission_id CROSS JOIN items i ON i.id = s.item_id "
        "JOIN events e ON e.item_id = i.id AND e.grounding_id = s.id JOIN workers w ON w.id = s.worker_id "
        "WHERE d.verdict = 'approved' AND NOT d.automatic AND w.standing = 'allowed' "
        f"AND i.kind = 'normal' AND i.state = 'usable' AND NOT i.wants_grounding AND +d.id = {IN_FORCE} "
        "AND NOT EXISTS (SELECT 1 FROM submissions WHERE item_id = i.id AND +worker_id = ?) "
        "ORDER BY d.id DESC LIMIT ?",
        *(stranger_id, limit),
    )
