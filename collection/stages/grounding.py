"""The grounding stage: handing drafted items to people other than their narrators."""

import sys
from collections import Counter
from typing import Any

from pydantic import BaseModel

from useevents.collection.stages.attention import judge_grounding, planted_draft
from useevents.collection.store.claims import Claim, Offer, held_counts
from useevents.collection.store.drafts import draft_of
from useevents.collection.store.items import (
    ItemState,
    first_free_item,
    free_item_count,
    free_items_known_to,
    item_by_id,
    item_counts,
)
from useevents.collection.store.listings import current_listing
from useevents.collection.store.redos import redo_of, sent_back_to
from useevents.collection.store.submissions import CORRECTION, narration_of
from useevents.collection.store.workers import Worker
from useevents.collection.workflow.instructions import instructions_of
from useevents.collection.workflow.items import targets_reached
from useevents.collection.workflow.stage import Stage
from useevents.events import KINDS, Grounding, Invalid, Kind, Narration
from useevents.frontends.forms import Form
from useevents.frontends.grounding_form import GroundingForm


class GroundingStage(Stage):
    name = "grounding"

    def work_left(self) -> int:
        return sum(min(room, free_item_count(self.study, *queue)) for queue, room in self._queues().items())

    def work_left_by_worker(self) -> dict[int, int]:
        lost: Counter[int] = Counter()
        for queue, room in self._queues().items():
            free = free_item_count(self.study, *queue)
            for worker_id, known in free_items_known_to(self.study, *queue).items():
                lost[worker_id] += min(room, free) - min(room, free - known)
        left = self.work_left()
        return {worker_id: left - count for worker_id, count in lost.items() if count}

    def has_work_coming(self) -> bool:
        counts, listing = item_counts(self.study), current_listing(self.study, "narration")
        return bool(
            any(counts[kind, state] for kind in self._room() for state in ("narration_review", "drafting"))
            or held_counts(self.study, "narration")
            or (listing and listing.wish == "active" and not listing.hold)
        )

    def is_complete(self) -> bool:
        return targets_reached(self.study) and not self.work_left()

    def offer(self, worker: Worker) -> Offer | None:
        for redo in sent_back_to(self.study, worker.id):
            if redo.kind in self._room() or item_by_id(self.study, redo.item_id).state == "usable":
                return self._offer_of(redo.item_id, {"note": redo.reason})
        heads = [first_free_item(self.study, kind, state, worker.id) for kind, state in self._queues()]
        item_id = min(filter(None, heads), default=None)
        if item_id is None:
            return None
        if planted := planted_draft(self.study, worker):
            narration, spoilt, note = planted
            return _offer(narration, spoilt, None, {"planted": note})
        return self._offer_of(item_id, {})

    def form(self, claim: Claim) -> GroundingForm:
        return GroundingForm(
            Narration.model_validate(claim.payload["narration"]),
            Grounding.model_validate(claim.payload.get("start") or claim.payload["draft"]),
            instructions_of(self.study, claim).grounding,
        )

    def examples(self) -> dict[str, Form[BaseModel]]:
        targets, instructions = self.study.settings.targets, self.study.wording.instructions
        return {
            kind + "-one-object" * one_object: GroundingForm(
                variant.examples[0], variant.draft, instructions.grounding
            )
            for one_object in targets.one_object_choices
            for kind in KINDS
            if targets.of(kind)
            for variant in [instructions.variant(kind, one_object)]
        }

    def on_submission(self, submission_id: int, claim: Claim, record: BaseModel) -> None:
        assert isinstance(record, Grounding | Invalid)
        judge_grounding(self.study, submission_id, claim, record)

    def _offer_of(self, item_id: int, more: dict[str, Any]) -> Offer:
        """Corrections that were sent on are the form's `start`. `draft` stays what the model wrote."""
        draft, redo = draft_of(self.study, item_id), redo_of(self.study, item_id)
        assert draft is not None
        if redo and isinstance(kept := CORRECTION.validate_json(redo.record), Grounding):
            more = more | {"start": kept.model_dump(mode="json")}
        return _offer(narration_of(self.study, item_id), draft.grounding, item_id, more)

    def _queues(self) -> dict[tuple[Kind, ItemState], int]:
        """With the most that each may give. A usable item that wants grounding was drawn for a second one."""
        first: dict[tuple[Kind, ItemState], int] = {
            (kind, "grounding"): n for kind, n in self._room().items()
        }
        return first | {(kind, "usable"): sys.maxsize for kind in KINDS}

    def _room(self) -> dict[Kind, int]:
        """Nobody is paid to ground beyond a kind's target, however many narrations there are."""
        counts, held = item_counts(self.study), held_counts(self.study, self.name)
        taken = {
            kind: counts[kind, "usable"] + counts[kind, "grounding_review"] + held[kind] for kind in KINDS
        }
        targets = self.study.settings.targets
        return {kind: targets.of(kind) - taken[kind] for kind in KINDS if taken[kind] < targets.of(kind)}


def _offer(narration: Narration, draft: Grounding, item_id: int | None, more: dict[str, Any]) -> Offer:
    payload = {"narration": narration.model_dump(mode="json"), "draft": draft.model_dump(mode="json")}
    return Offer(narration.kind, payload | more, item_id)
