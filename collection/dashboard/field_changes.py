"""How often workers change each drafted field.

Comparing every grounding with its draft is too slow for a page, so each is compared once and the result kept.
"""

import json
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field

from useevents.collection.review_sheet import ComparedField, review_sheet
from useevents.collection.study import Study

BATCH = 100
# A grounding with no item is a planted check, whose draft no model wrote.
_UNCOUNTED = (
    "FROM submissions WHERE id > (SELECT coalesce(max(submission_id), 0) FROM field_changes) "
    "AND +stage = 'grounding' AND +item_id IS NOT NULL"
)


@dataclass
class FieldChanges:
    """Over groundings that are approved or waiting. Boring and failed events are asked fewer fields."""

    asked: Counter[str] = field(default_factory=Counter)
    changed: Counter[str] = field(default_factory=Counter)
    groundings: int = 0
    untouched: int = 0
    invalid: int = 0
    uncounted: int = 0

    def most_changed_first(self) -> list[tuple[str, int, int]]:
        """Each field's label, how often it was changed, and how often it was asked."""
        rows = [(label, self.changed[label], asked) for label, asked in self.asked.items()]
        return sorted(rows, key=lambda row: -row[1] / row[2])


def changes_record(comparison: Iterable[ComparedField]) -> str:
    return json.dumps({row.label: row.changed for row in comparison})


def count_new_groundings(study: Study) -> int:
    """Compare the oldest few groundings that have not been compared yet. Returns how many."""
    compared = [
        (submission_id, changes_record(review_sheet(study, submission_id).comparison))
        for submission_id in study.column(f"SELECT id {_UNCOUNTED} ORDER BY id LIMIT ?", BATCH)
    ]
    if compared:
        with study.transaction():
            study.db.executemany("INSERT OR IGNORE INTO field_changes VALUES (?, ?)", compared)
    return len(compared)


def field_changes(study: Study) -> FieldChanges:
    totals = FieldChanges(uncounted=study.value(f"SELECT count(*) {_UNCOUNTED}"))
    for record, count in study.rows(
        "SELECT fields, count(*) FROM field_changes WHERE submission_id NOT IN "
        "(SELECT id FROM submissions WHERE verdict IN ('set_aside', 'rejected')) GROUP BY fields"
    ):
        fields = json.loads(record)
        totals.groundings += count
        if not fields:
            totals.invalid += count
        elif not any(fields.values()):
            totals.untouched += count
        for label, changed in fields.items():
            totals.asked[label] += count
            totals.changed[label] += count * changed
    return totals
