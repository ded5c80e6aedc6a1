"""What has happened to a submission or an event."""

import re
from dataclasses import dataclass
from typing import Literal

from markupsafe import Markup

from useevents.collection.reports.review_sheet import ReviewSheet, grounding_fields, review_sheet
from useevents.collection.store.claims import unfinished_claims_on
from useevents.collection.store.decisions import Decision, count_covered_by, decision_in_force, decisions_on
from useevents.collection.store.drafts import draft_of, drafted_at
from useevents.collection.store.edits import edits_of
from useevents.collection.store.exports import exports_of
from useevents.collection.store.submissions import narration_of, submission_by_id, work_on
from useevents.collection.store.workers import Standing, worker_by_id
from useevents.collection.study.folder import Study
from useevents.events import Grounding, assemble_event
from useevents.frontends.differences import marked_differences
from useevents.frontends.picture import picture


@dataclass(frozen=True)
class ShownDecision(Decision):
    covers: int
    """How many submissions."""


@dataclass(frozen=True)
class ShownWork:
    """A submission with all that a page shows of it. `differences` has the changed fields only."""

    sheet: ReviewSheet
    differences: dict[str, tuple[Markup, Markup]]
    picture: Markup | None
    decision: ShownDecision | None
    """The one in force."""
    submitted_at: float
    standing: Standing | None
    resembles: ReviewSheet | None
    """The earlier work that a near-duplicate flag names."""


@dataclass(frozen=True)
class Step:
    at: float
    what: Literal["work", "decision", "undo", "draft", "abandoned", "held", "export", "edit", "undone_edit"]
    detail: object


def shown_work(study: Study, submission_id: int) -> ShownWork:
    sheet, decision = review_sheet(study, submission_id), decision_in_force(study, submission_id)
    earlier = re.search(r"like submission (\d+)\.$", sheet.flags.get("near_duplicate", ""))
    drawn = None
    if sheet.narration and isinstance(sheet.correction, Grounding):
        drawn = picture(assemble_event("preview", sheet.narration, sheet.correction))
    return ShownWork(
        sheet,
        {row.label: marked_differences(row.draft, row.correction) for row in sheet.comparison if row.changed},
        drawn,
        ShownDecision(**vars(decision), covers=count_covered_by(study, decision.id)) if decision else None,
        submission_by_id(study, submission_id).submitted_at,
        None if sheet.worker_id is None else worker_by_id(study, sheet.worker_id).standing,
        review_sheet(study, int(earlier[1])) if earlier else None,
    )


def item_history(study: Study, item_id: int) -> list[Step]:
    """Oldest first, from the narration to the last export."""
    steps = []
    for work in work_on(study, item_id):
        steps.append(Step(work.submitted_at, "work", shown_work(study, work.id)))
        for decision in decisions_on(study, work.id):
            detail = {**vars(decision), "stage": work.stage}
            steps.append(Step(decision.at, "decision", detail))
            if decision.undone_at is not None:
                steps.append(Step(decision.undone_at, "undo", detail))
    if draft := draft_of(study, item_id):
        fields = grounding_fields(narration_of(study, item_id), draft.grounding)
        steps.append(Step(drafted_at(study, item_id) or 0, "draft", (draft, fields)))
    for claim in unfinished_claims_on(study, item_id):
        holder = {"stage": claim.stage, "name": worker_by_id(study, claim.worker_id).name}
        steps.append(Step(claim.started_at, "held" if claim.state == "open" else "abandoned", holder))
    for edit in edits_of(study, item_id, include_undone=True):
        marked = {column: marked_differences(*texts) for column, texts in edit.changes.items()}
        steps.append(Step(edit.at, "edit", (edit.id, marked)))
        if edit.undone_at is not None:
            steps.append(Step(edit.undone_at, "undone_edit", list(marked)))
    steps += [Step(export.at, "export", export) for export in exports_of(study, item_id)]
    return sorted(steps, key=lambda step: step.at)
