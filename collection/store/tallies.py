"""Counts and times over all of a study's work."""

import json
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from useevents.collection.store.database import Database
from useevents.collection.store.submissions import COUNTS, ReviewState


class WorkTally(NamedTuple):
    worker_id: int
    stage: str
    verdict: ReviewState
    submissions: int
    seconds: float


class Pace(NamedTuple):
    submissions: int
    seconds: float


def work_tallies(db: Database) -> list[WorkTally]:
    """Imported work is left out."""
    return db.records(
        WorkTally,
        "SELECT worker_id, stage, verdict, count(*) AS submissions, total(seconds) AS seconds "
        "FROM submissions WHERE worker_id IS NOT NULL GROUP BY 1, 2, 3",
    )


def verdict_counts(db: Database) -> Counter[tuple[str, ReviewState]]:
    """By stage and verdict, with imported work."""
    rows = db.rows("SELECT verdict, stage, count(*) FROM submissions GROUP BY 1, 2")
    return Counter({(stage, verdict): count for verdict, stage, count in rows})


def item_times(db: Database, stage: str) -> list[float]:
    return db.column("SELECT seconds FROM submissions WHERE stage = ? AND seconds > 0", stage)


def steps_reached(db: Database) -> dict[str, Counter[str]]:
    """Of the items that are on their way, how many of each kind are accepted, drafted and grounded."""
    rows = db.rows(
        "SELECT i.kind, total(n.verdict = 'approved') AS accepted, "
        "total(imported OR i.id IN (SELECT item_id FROM drafts)) AS drafted, total(imported OR EXISTS "
        f"(SELECT 1 FROM submissions s WHERE item_id = i.id AND stage = 'grounding' AND {COUNTS})) "
        "AS grounded FROM (SELECT *, EXISTS (SELECT 1 FROM events WHERE item_id = items.id "
        "AND grounding_id IS NULL) AS imported FROM items WHERE state NOT IN ('dropped', 'usable')) i "
        "CROSS JOIN submissions n ON n.item_id = i.id AND n.stage = 'narration' GROUP BY 1"
    )
    steps = ("accepted", "drafted", "grounded")
    return {step: Counter({row["kind"]: int(row[step]) for row in rows}) for step in steps}


def latest_pace(db: Database, seconds: float) -> Pace:
    """Work on events in the `seconds` before the latest, and the time that it spans."""
    event_work = "+worker_id IS NOT NULL AND +stage IN ('narration', 'grounding')"
    return db.records(
        Pace,
        "SELECT count(*) AS submissions, max(submitted_at) - min(submitted_at - seconds) AS seconds "
        f"FROM submissions WHERE {event_work} AND submitted_at > "
        f"(SELECT submitted_at FROM submissions WHERE {event_work} ORDER BY id DESC LIMIT 1) - ?",
        seconds,
    )[0]


def first_work_at(db: Database) -> float | None:
    at: float | None = db.value(
        "SELECT submitted_at FROM submissions WHERE +worker_id IS NOT NULL ORDER BY id LIMIT 1"
    )
    return at


def work_over_time(db: Database, start: float, step_seconds: float) -> Counter[tuple[str, int]]:
    """Workers' submissions by stage and step."""
    rows = db.rows(
        "SELECT stage, CAST((submitted_at - ?) / ? AS INTEGER), count(*) FROM submissions "
        "WHERE +worker_id IS NOT NULL GROUP BY 1, 2",
        *(start, step_seconds),
    )
    return Counter({(stage, step): count for stage, step, count in rows})


def objects_and_phrases(db: Database) -> Iterator[tuple[str, str | None, str]]:
    """Of each narration that has not been dropped, the oldest first."""
    # As one value: a thread that fetches row by row waits for the busy server's turn at each.
    listed = db.value(
        "SELECT json_group_array(json_extract(record, '$.primary.name', '$.secondary.name', '$.phrase')) "
        "FROM (SELECT record FROM items i CROSS JOIN submissions s "
        "ON s.item_id = i.id AND s.stage = 'narration' WHERE +i.state != 'dropped' ORDER BY i.id)"
    )
    return map(tuple, json.loads(listed))
