"""What needs the researcher, and counts by stage and kind."""

from dataclasses import asdict
from typing import Any

from useevents.collection.drafting.choice import drafter_settings
from useevents.collection.reports.needs import needs
from useevents.collection.store.claims import held_counts
from useevents.collection.store.drafts import drafter_tallies
from useevents.collection.store.items import ITEM_STATES, item_counts
from useevents.collection.store.ledger import committed_cents
from useevents.collection.store.objects import object_count
from useevents.collection.store.submissions import VERDICTS
from useevents.collection.store.tallies import verdict_counts
from useevents.collection.store.workers import standing_counts
from useevents.collection.study.folder import Study
from useevents.collection.workflow.items import targets_reached
from useevents.events import KINDS
from useevents.grounding.small.adapters import drafter_name


def study_status(study: Study) -> dict[str, Any]:
    counts, verdicts = item_counts(study), verdict_counts(study)
    drafters = drafter_tallies(study)
    stages = {
        stage: {"in_progress": held_counts(study, stage).total(), **{v: verdicts[stage, v] for v in VERDICTS}}
        for stage in study.settings.stages
    }
    return {
        "needs": [asdict(need) for need in needs(study)],
        "objects": object_count(study),
        "complete": targets_reached(study),
        "kinds": {
            kind: {"target": study.settings.targets.of(kind), **{s: counts[kind, s] for s in ITEM_STATES}}
            for kind in KINDS
        },
        "stages": stages,
        "workers": standing_counts(study),
        "drafter": drafter_name(drafter_settings(study)),
        "drafts": sum(tally.drafts for tally in drafters),
        "fallbacks": sum(tally.fallbacks for tally in drafters),
        "drafter_problem": study.meta("drafter_problem") or None,
        "committed_cents": committed_cents(study),
        "budget_cents": study.settings.budget.cap_cents,
    }
