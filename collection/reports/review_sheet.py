"""A submission laid out for its reviewer."""

import json
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from useevents.collection.store.claims import claim_by_id
from useevents.collection.store.flags import flags_on
from useevents.collection.store.submissions import CORRECTION, Submission, counted_work_on, submission_by_id
from useevents.collection.store.withheld import is_withheld
from useevents.collection.store.workers import worker_by_id
from useevents.collection.study.folder import Study
from useevents.events import ROLES, Grounding, Invalid, Narration
from useevents.frontends.grounding_answers import listed

_PLACES = {"room": "in the room", "held": "held", "worn": "worn", "wielded": "wielded"}


class ComparedField(NamedTuple):
    label: str
    draft: str
    correction: str

    @property
    def changed(self) -> bool:
        return self.draft != self.correction


@dataclass
class ReviewSheet:
    id: int
    stage: str
    kind: str
    item_id: int | None
    worker_id: int | None
    worker_name: str
    seconds: float | None
    verdict: str
    flags: dict[str, str]
    record: dict[str, Any]
    unused: str = ""
    """Why approving it would pay for it without its being used, if that is so."""
    is_in_sitting: bool = False
    narration: Narration | None = None
    draft: Grounding | None = None
    correction: Grounding | Invalid | None = None
    comparison: list[ComparedField] = field(default_factory=list)

    @property
    def fields(self) -> list[tuple[str, str]]:
        if self.narration is None:
            return [(name, str(value)) for name, value in self.record.items()]
        return [
            *((role, f"{thing.name}: {thing.description}") for role, thing in self.narration.objects.items()),
            ("phrase", self.narration.phrase),
            ("narration", self.narration.narration),
            *([("invalid", self.correction.reason)] if isinstance(self.correction, Invalid) else []),
        ]

    @property
    def headline(self) -> str:
        if self.narration is None:
            return "; ".join(f"{name}: {value}" for name, value in self.fields)
        if self.correction is None:
            return f"{self.narration.phrase}: {self.narration.narration}"
        if isinstance(self.correction, Invalid):
            return f"{self.narration.phrase}: marked invalid ({self.correction.reason})"
        changed = ", ".join(row.label for row in self.comparison if row.changed)
        return f"{self.narration.phrase}: changed {changed or 'nothing'}"

    def as_json(self) -> dict[str, Any]:
        names = ("id", "stage", "kind", "worker_name", "seconds", "verdict", "flags", "unused", "record")
        draft = self.draft and self.draft.model_dump(mode="json")
        return {name: getattr(self, name) for name in names} | {"draft": draft}


def review_sheet(study: Study, submission_id: int) -> ReviewSheet:
    work = submission_by_id(study, submission_id)
    record = json.loads(work.record)
    claim = claim_by_id(study, work.claim_id) if work.claim_id else None
    sheet = ReviewSheet(
        id=work.id,
        stage=work.stage,
        kind=work.kind,
        item_id=work.item_id,
        worker_id=work.worker_id,
        worker_name="import" if work.worker_id is None else worker_by_id(study, work.worker_id).name,
        seconds=work.seconds,
        verdict=work.verdict,
        flags=flags_on(study, work.id),
        record=record,
        unused=_why_unused(study, work),
        is_in_sitting=bool(claim and claim.sitting_id),
    )
    if sheet.stage == "narration":
        sheet.narration = Narration.model_validate(record)
    elif sheet.stage == "grounding" and claim:
        sheet.narration = Narration.model_validate(claim.payload["narration"])
        sheet.draft = Grounding.model_validate(claim.payload["draft"])
        sheet.correction = CORRECTION.validate_python(record)
        if isinstance(sheet.correction, Grounding):
            sheet.comparison = compare(sheet.narration, sheet.draft, sheet.correction)
    return sheet


def _why_unused(study: Study, work: Submission) -> str:
    if work.worker_id is not None and worker_by_id(study, work.worker_id).standing == "withdrawn":
        return "Its worker has withdrawn."
    if is_withheld(study, work.id):
        return "Its participant returned the finished sitting, which may withdraw it."
    if work.item_id is None:
        return ""
    others = [one for one in counted_work_on(study, work.item_id) if one.id != work.id]
    approved = [one for one in others if (one.stage, one.verdict) == ("grounding", "approved")]
    if work.stage == "narration":
        is_invalid = approved and isinstance(CORRECTION.validate_json(approved[0].record), Invalid)
        return "Its event has been dropped as invalid." if is_invalid else ""
    if all(one.stage != "narration" for one in others):
        return "Its event has been dropped, with the narration."
    return "An earlier grounding of this event stands." if approved and approved[0].id < work.id else ""


def compare(narration: Narration, draft: Grounding, correction: Grounding) -> list[ComparedField]:
    before, after = grounding_fields(narration, draft), grounding_fields(narration, correction)
    return [ComparedField(label, before[label], after[label]) for label in before]


def grounding_fields(narration: Narration, grounding: Grounding) -> dict[str, str]:
    """A grounding's answers as text, a line for each object, under the same labels whatever its content."""
    finals = sorted(listed(grounding, narration), key=lambda final: (final.key not in ROLES, final.key))
    began: dict[str, str] = {role: thing.name for role, thing in narration.objects.items()}
    # Objects go by their first names, so that a rename shows as one change and not in every field.
    names = {final.key: final.name for final in finals} | began
    remains = {final.key: final.name for final in finals}

    def fate(key: str) -> str:
        if key not in began:
            return "created"
        return (
            "destroyed"
            if key not in remains
            else "kept"
            if remains[key] == began[key]
            else f"becomes {remains[key]}"
        )

    def place(key: str, where: str, of: str | None) -> str:
        if where == "original":
            return "where it was" if of in (None, key) else f"where {names.get(of or '')} was"
        return _PLACES.get(where) or f"{where} {names.get(of or '')}"

    required = {"primary": grounding.primary_required, "secondary": grounding.secondary_required}
    fields = {
        "held": (began | {"none": "nothing"}).get(grounding.held, grounding.held),
        "outside context": "yes" if grounding.uses_context else "no",
        "alternate": grounding.alternate or "",
        "observer": grounding.external,
        "required": _lines((began[role], sorted(required[role])) for role in narration.objects),
    }
    if narration.kind != "normal":
        return fields
    return fields | {
        "objects": "\n".join(f"{names[key]}: {fate(key)}" for key in {**began, **remains}),
        "descriptions": _lines((names[f.key], [f.description]) for f in finals),
        "locations": _lines((names[f.key], [place(f.key, f.location.place, f.location.of)]) for f in finals),
        "removed": _lines((names[f.key], sorted(f.lost)) for f in finals),
        "gained": _lines((names[f.key], sorted(f.gained)) for f in finals),
    }


def _lines(by_object: Iterable[tuple[str, list[str]]]) -> str:
    return "\n".join(f"{name}: {', '.join(values)}" for name, values in by_object if values)
