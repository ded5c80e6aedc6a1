"""Whom to allow or block, with the evidence. Acting on it is the researcher's choice."""

from dataclasses import dataclass
from typing import Literal

from useevents.collection.reports.workers import WorkerSummary, summarise_workers
from useevents.collection.stages.attention import SUSPECTED, suspicion
from useevents.collection.store.flags import copied_counts_by_worker
from useevents.collection.store.workers import Worker
from useevents.collection.study.folder import Study
from useevents.collection.workflow.admission import is_shut_out

FEWEST_REVIEWS = 4
ALLOW_FROM = 0.8
BLOCK_BELOW = 0.5


@dataclass(frozen=True)
class Suggestion:
    worker: Worker
    standing: Literal["allowed", "blocked"]
    evidence: str


def suggestions(study: Study) -> list[Suggestion]:
    copied = copied_counts_by_worker(study)
    judged = (
        _judge(summary, copied.get(summary.worker.id, 0))
        for summary in summarise_workers(study)
        if not is_shut_out(summary.worker.standing)
    )
    return [suggestion for suggestion in judged if suggestion]


def _judge(summary: WorkerSummary, copied: int) -> Suggestion | None:
    worker, planted, approved = summary.worker, summary.planted, summary.by_review["approved"]
    acceptance = summary.acceptance if summary.reviewed >= FEWEST_REVIEWS else None
    evidence = [f"{approved} of {summary.reviewed} reviewed submissions approved"]
    if planted:
        evidence.append(f"caught {planted.count(True)} of {len(planted)} planted errors")
    if copied:
        evidence.append(f"{copied} flagged as near-duplicate")
    copies = copied >= FEWEST_REVIEWS and copied > approved
    if suspicion(planted) >= SUSPECTED or copies or (acceptance is not None and acceptance < BLOCK_BELOW):
        return Suggestion(worker, "blocked", "; ".join(evidence))
    if worker.standing == "new" and (acceptance or 0) >= ALLOW_FROM and suspicion(planted) <= 0:
        return Suggestion(worker, "allowed", "; ".join(evidence))
    return None
