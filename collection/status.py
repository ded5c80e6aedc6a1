"""Counts by stage and kind."""

from typing import Any

from useevents.collection.claims import held_counts
from useevents.collection.items import ITEM_STATES, item_counts
from useevents.collection.pay.ledger import committed_cents
from useevents.collection.study import Study
from useevents.events import KINDS

VERDICTS = ("pending", "approved", "set_aside", "rejected")


def targets_reached(study: Study) -> bool:
    counts = item_counts(study)
    return all(counts[kind, "usable"] >= study.settings.targets.of(kind) for kind in KINDS)


def study_status(study: Study) -> dict[str, Any]:
    counts = item_counts(study)
    stages = {
        stage: {"in_progress": held_counts(study, stage).total(), **dict.fromkeys(VERDICTS, 0)}
        for stage in study.settings.stages
    }
    for verdict, stage, count in study.rows("SELECT verdict, stage, count(*) FROM submissions GROUP BY 1, 2"):
        stages[stage][verdict] = count
    return {
        "objects": study.value("SELECT count(*) FROM objects"),
        "complete": targets_reached(study),
        "kinds": {
            kind: {"target": study.settings.targets.of(kind), **{s: counts[kind, s] for s in ITEM_STATES}}
            for kind in KINDS
        },
        "stages": stages,
        "workers": study.pairs("SELECT standing, count(*) FROM workers GROUP BY 1"),
        "drafts": study.value("SELECT count(*) FROM drafts"),
        "drafter_problem": study.meta("drafter_problem") or None,
        "committed_cents": committed_cents(study),
        "budget_cents": study.settings.budget.cap_cents,
    }
