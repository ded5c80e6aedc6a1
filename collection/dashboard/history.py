"""What has happened to a submission or an event."""

import re
import sqlite3
from dataclasses import dataclass
from typing import Literal

from markupsafe import Markup

from useevents.collection.items import draft_of
from useevents.collection.review_sheet import ReviewSheet, grounding_fields, review_sheet
from useevents.collection.study import Study
from useevents.events import Event, Grounding, assemble_event
from useevents.frontends.differences import marked_differences
from useevents.frontends.picture import picture


@dataclass(frozen=True)
class ShownWork:
    """A submission with all that a page shows of it. `differences` has the changed fields only."""

    sheet: ReviewSheet
    differences: dict[str, tuple[Markup, Markup]]
    picture: Markup | None
    decisions: list[sqlite3.Row]
    submitted_at: float
    standing: str | None
    resembles: ReviewSheet | None
    """The earlier work that a near-duplicate flag names."""

    @property
    def decision(self) -> sqlite3.Row | None:
        """The one in force."""
        return next((row for row in reversed(self.decisions) if row["undone_at"] is None), None)


@dataclass(frozen=True)
class Step:
    at: float
    what: Literal["work", "decision", "undo", "draft", "abandoned", "held", "export"]
    detail: object


def shown_work(study: Study, submission_id: int) -> ShownWork:
    sheet = review_sheet(study, submission_id)
    earlier = re.search(r"like submission (\d+)\.$", sheet.flags.get("near_duplicate", ""))
    drawn = None
    if sheet.narration and isinstance(sheet.correction, Grounding):
        drawn = picture(assemble_event("preview", sheet.narration, sheet.correction))
    return ShownWork(
        sheet,
        {row.label: marked_differences(row.draft, row.correction) for row in sheet.comparison if row.changed},
        drawn,
        study.rows(
            "SELECT d.*, (SELECT count(*) FROM reviews WHERE decision_id = d.id) AS covers "
            "FROM reviews r JOIN decisions d ON d.id = r.decision_id WHERE r.submission_id = ? ORDER BY d.id",
            submission_id,
        ),
        study.value("SELECT submitted_at FROM submissions WHERE id = ?", submission_id),
        study.value("SELECT standing FROM workers WHERE id = ?", sheet.worker_id),
        review_sheet(study, int(earlier[1])) if earlier else None,
    )


def item_history(study: Study, item_id: int) -> list[Step]:
    """Oldest first, from the narration to the last export."""
    steps, narration = [], None
    for submission_id in study.column("SELECT id FROM submissions WHERE item_id = ? ORDER BY id", item_id):
        work = shown_work(study, submission_id)
        narration = narration or work.sheet.narration
        steps.append(Step(work.submitted_at, "work", work))
        for decision in work.decisions:
            detail = {**decision, "stage": work.sheet.stage}
            steps.append(Step(decision["at"], "decision", detail))
            if decision["undone_at"] is not None:
                steps.append(Step(decision["undone_at"], "undo", detail))
    if narration and (draft := draft_of(study, item_id)):
        drafted_at = study.value("SELECT at FROM drafts WHERE item_id = ?", item_id)
        steps.append(Step(drafted_at, "draft", (draft, grounding_fields(narration, draft.grounding))))
    for claim in study.rows(
        "SELECT c.stage, c.state, c.started_at, c.worker_id, w.name FROM claims c "
        "JOIN workers w ON w.id = c.worker_id WHERE c.item_id = ? AND c.state != 'submitted'",
        item_id,
    ):
        steps.append(Step(claim["started_at"], "held" if claim["state"] == "open" else "abandoned", claim))
    for export in study.rows(
        "SELECT e.* FROM exported x JOIN exports e ON e.id = x.export_id WHERE x.item_id = ?", item_id
    ):
        steps.append(Step(export["at"], "export", export))
    return sorted(steps, key=lambda step: step.at)


def usable_event(study: Study, item_id: int) -> Event | None:
    record = study.value(
        "SELECT e.record FROM events e JOIN items i ON i.id = e.item_id "
        "WHERE i.id = ? AND i.state = 'usable'",
        item_id,
    )
    return None if record is None else Event.model_validate_json(record)
