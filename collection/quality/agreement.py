"""How often two people who grounded the same narration gave the same answers."""

from collections import Counter
from dataclasses import dataclass

from useevents.collection.items import CORRECTION, narration_of
from useevents.collection.review_sheet import compare
from useevents.collection.study import Study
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
    """Exact agreement of each twice-grounded item's first two groundings that have not been refused."""
    agreed, pairs = Counter[str](), Counter[str]()
    for item_id in study.column("SELECT id FROM items WHERE groundings_wanted > 1"):
        records = study.column(
            "SELECT record FROM submissions s JOIN workers w ON w.id = worker_id WHERE item_id = ? "
            "AND stage = 'grounding' AND +verdict IN ('pending', 'approved') AND standing != 'withdrawn' "
            "ORDER BY s.id LIMIT 2",
            item_id,
        )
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
