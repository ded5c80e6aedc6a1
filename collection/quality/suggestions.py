"""Whom to allow or block, with the evidence. Acting on it is the researcher's choice."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from typing import Literal

from useevents.collection.quality.attention import SUSPECTED, suspicion
from useevents.collection.study import Study
from useevents.collection.workers import Worker, all_workers

FEWEST_REVIEWS = 4
ALLOW_FROM = 0.8
BLOCK_BELOW = 0.5


@dataclass(frozen=True)
class Suggestion:
    worker: Worker
    standing: Literal["allowed", "blocked"]
    evidence: str


def suggestions(study: Study) -> list[Suggestion]:
    verdicts: defaultdict[int, Counter[str]] = defaultdict(Counter)
    for worker_id, verdict, count in study.rows(
        "SELECT worker_id, verdict, count(*) FROM submissions GROUP BY 1, 2"
    ):
        verdicts[worker_id][verdict] = count
    planted: defaultdict[int, list[bool]] = defaultdict(list)
    for worker_id, caught, verdict in study.rows(
        "SELECT p.worker_id, caught, verdict FROM planted p JOIN submissions s ON s.id = submission_id "
        "ORDER BY s.id"
    ):
        planted[worker_id].append(bool(caught))
        verdicts[worker_id][verdict] -= 1
    copied = study.pairs(
        "SELECT worker_id, count(*) FROM flags CROSS JOIN submissions s ON s.id = submission_id "
        "WHERE name = 'near_duplicate' AND verdict != 'approved' GROUP BY 1"
    )
    judged = (
        _judge(worker, verdicts[worker.id], planted[worker.id], copied.get(worker.id, 0))
        for worker in all_workers(study)
        if worker.standing in ("new", "allowed")
    )
    return [suggestion for suggestion in judged if suggestion]


def _judge(worker: Worker, verdicts: Counter[str], planted: list[bool], copied: int) -> Suggestion | None:
    reviewed = verdicts.total() - verdicts["pending"]
    acceptance = verdicts["approved"] / reviewed if reviewed >= FEWEST_REVIEWS else None
    evidence = [f"{verdicts['approved']} of {reviewed} reviewed submissions approved"]
    if planted:
        evidence.append(f"caught {planted.count(True)} of {len(planted)} planted errors")
    if copied:
        evidence.append(f"{copied} flagged as near-duplicate")
    copies = copied >= FEWEST_REVIEWS and copied > verdicts["approved"]
    if suspicion(planted) >= SUSPECTED or copies or (acceptance is not None and acceptance < BLOCK_BELOW):
        return Suggestion(worker, "blocked", "; ".join(evidence))
    if worker.standing == "new" and (acceptance or 0) >= ALLOW_FROM and suspicion(planted) <= 0:
        return Suggestion(worker, "allowed", "; ".join(evidence))
    return None
