"""How often workers change each drafted field.

Comparing every grounding with its draft is too slow for a page, so each is compared once and the result kept.
"""

import json
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field

from useevents.collection.reports.review_sheet import ComparedField, review_sheet
from useevents.collection.store.field_changes import (
    add_field_changes,
    field_change_counts,
    field_change_counts_by_drafter,
    uncompared_count,
    uncompared_groundings,
)
from useevents.collection.study.folder import Study

BATCH = 100


@dataclass
class FieldChanges:
    """Over groundings that count. Boring and failed events are asked fewer fields."""

    asked: Counter[str] = field(default_factory=Counter)
    changed: Counter[str] = field(default_factory=Counter)
    groundings: int = 0
    untouched: int = 0
    invalid: int = 0
    uncounted: int = 0

    def add(self, record: str, count: int) -> None:
        fields = json.loads(record)
        self.groundings += count
        if not fields:
            self.invalid += count
        elif not any(fields.values()):
            self.untouched += count
        for label, changed in fields.items():
            self.asked[label] += count
            self.changed[label] += count * changed

    def most_changed_first(self) -> list[tuple[str, int, int]]:
        """Each field's label, how often it was changed, and how often it was asked."""
        rows = [(label, self.changed[label], asked) for label, asked in self.asked.items()]
        return sorted(rows, key=lambda row: -row[1] / row[2])


def changes_record(comparison: Iterable[ComparedField]) -> str:
    return json.dumps({row.label: row.changed for row in comparison})


def count_new_groundings(study: Study) -> int:
    """Compare the oldest few groundings that have not been compared yet. Returns how many."""
    compared = {
        submission_id: changes_record(review_sheet(study, submission_id).comparison)
        for submission_id in uncompared_groundings(study, BATCH)
    }
    if compared:
        add_field_changes(study, compared)
    return len(compared)


def field_changes(study: Study) -> FieldChanges:
    totals = FieldChanges(uncounted=uncompared_count(study))
    for record, count in field_change_counts(study).items():
        totals.add(record, count)
    return totals


def field_changes_by_drafter(study: Study) -> dict[str, FieldChanges]:
    totals: dict[str, FieldChanges] = {}
    for drafter, record, count in field_change_counts_by_drafter(study):
        totals.setdefault(drafter, FieldChanges()).add(record, count)
    return totals
