"""The grounding stage: handing drafted items to people other than their narrators."""

from typing import Any

from pydantic import BaseModel

from useevents.collection.stages.attention import judge_grounding, planted_draft
from useevents.collection.store.claims import Claim, Offer, held_counts
from useevents.collection.store.drafts import draft_of
from useevents.collection.store.items import first_free_item, free_item_count, item_counts
from useevents.collection.store.submissions import narration_of
from useevents.collection.store.workers import Worker
from useevents.collection.workflow.items import targets_reached
from useevents.collection.workflow.stage import Stage
from useevents.events import KINDS, Grounding, Invalid, Kind, Narration
from useevents.frontends.grounding_form import GroundingForm


class GroundingStage(Stage):
    name = "grounding"

    def work_left(self) -> int:
        first = sum(
            min(room, free_item_count(self.study, kind, "grounding")) for kind, room in self._room().items()
        )
        return first + sum(free_item_count(self.study, kind, "usable") for kind in KINDS)

    def is_complete(self) -> bool:
        return targets_reached(self.study) and not self.work_left()

    def offer(self, worker: Worker) -> Offer | None:
        # A usable item that still wants grounding was drawn to be grounded twice.
        heads = [first_free_item(self.study, kind, "grounding", worker.id) for kind in self._room()]
        heads += [first_free_item(self.study, kind, "usable", worker.id) for kind in KINDS]
        item_id = min(filter(None, heads), default=None)
        if item_id is None:
            return None
        if planted := planted_draft(self.study, worker):
            narration, spoilt, note = planted
            return _offer(narration, spoilt, None, note)
        draft = draft_of(self.study, item_id)
        assert draft is not None
        return _offer(narration_of(self.study, item_id), draft.grounding, item_id, None)

    def form(self, claim: Claim) -> GroundingForm:
        return GroundingForm(
            Narration.model_validate(claim.payload["narration"]),
            Grounding.model_validate(claim.payload["draft"]),
        )

    def on_submission(self, submission_id: int, claim: Claim, record: BaseModel) -> None:
        assert isinstance(record, Grounding | Invalid)
        judge_grounding(self.study, submission_id, claim, record)

    def _room(self) -> dict[Kind, int]:
        """Nobody is paid to ground beyond a kind's target, however many narrations there are."""
        counts, held = item_counts(self.study), held_counts(self.study, self.name)
        taken = {
            kind: counts[kind, "usable"] + counts[kind, "grounding_review"] + held[kind] for kind in KINDS
        }
        targets = self.study.settings.targets
        return {kind: targets.of(kind) - taken[kind] for kind in KINDS if taken[kind] < targets.of(kind)}


def _offer(
    narration: Narration, draft: Grounding, item_id: int | None, planted: dict[str, Any] | None
) -> Offer:
    payload = {"narration": narration.model_dump(mode="json"), "draft": draft.model_dump(mode="json")}
    return Offer(narration.kind, payload | ({"planted": planted} if planted else {}), item_id)
