"""How often two people who grounded the same narration gave the same answers."""

from collections import Counter
from dataclasses import dataclass

from useevents.collection.reports.review_sheet import compare
from useevents.collection.store.items import items_to_ground_twice
from useevents.collection.store.submissions import CORRECTION, counted_work_on, narration_of
from useevents.collection.study.folder import Study
from useevents.events import Grounding


@dataclass(frozen=True)
class FieldAgreement:
    field: str
    agreed: int
    pairs: int

    @property
    def share(self) -> float:
        return self.agreed / self.pairs


def agreement_by_field(study: Study) -> list[FieldAgreement]:
    """Exact agreement of each twice-grounded item's first two groundings that count."""
    agreed, pairs = Counter[str](), Counter[str]()
    for item_id in items_to_ground_twice(study):
        records = [work.record for work in counted_work_on(study, item_id) if work.stage == "grounding"][:2]
        if len(records) < 2:
            continue
        first, second = map(CORRECTION.validate_json, records)
        same = {"valid": type(first) is type(second)}
        if isinstance(first, Grounding) and isinstance(second, Grounding):
            same |= {
                row.label: not row.changed for row in compare(narration_of(study, item_id), first, second)
            }
        pairs.update(same.keys())
        agreed.update(field for field, alike in same.items() if alike)
    return [FieldAgreement(field, agreed[field], count) for field, count in pairs.items()]
