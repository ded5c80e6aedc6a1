"""The narration stage: topping up each kind until enough events are on their way."""

from contextlib import closing
from functools import cached_property
from typing import TYPE_CHECKING, Any

from pydantic import BaseModel

from useevents.collection.stages.gaps import Gaps
from useevents.collection.store.claims import Claim, Offer, held_counts
from useevents.collection.store.items import ITEM_STATES, item_counts
from useevents.collection.store.objects import expose_object, least_exposed_objects
from useevents.collection.store.one_object import one_object_count
from useevents.collection.store.workers import Worker
from useevents.collection.workflow.instructions import instructions_of
from useevents.collection.workflow.items import new_item, targets_reached
from useevents.collection.workflow.stage import Stage
from useevents.events import KINDS, Kind, Narration, Thing
from useevents.frontends.forms import Form
from useevents.frontends.narration_form import NarrationForm

if TYPE_CHECKING:
    from useevents.collection.study.wording import Instructions


class NarrationStage(Stage):
    name = "narration"

    @cached_property
    def _gaps(self) -> Gaps:
        return Gaps(self.study)

    def work_left(self) -> int:
        return sum(self._shortfalls().values())

    def is_complete(self) -> bool:
        return targets_reached(self.study)

    def offer(self, worker: Worker) -> Offer | None:
        shortfalls, targets = self._shortfalls(), self.study.settings.targets
        if not shortfalls:
            return None
        # The kind furthest behind goes first, so a study that is stopped early still has the chosen mix.
        kind = max(shortfalls, key=lambda kind: shortfalls[kind] / targets.of(kind))
        one_object = self._wants_one_object(kind, targets.of(kind) - shortfalls[kind])
        hint = self._gaps.hint(worker.id, one_object) if kind == "normal" else None
        objects = self._least_used_objects()
        return Offer(kind, {"kind": kind, "objects": objects, "one_object": one_object, "hint": hint})

    def form(self, claim: Claim) -> NarrationForm:
        instructions, one_object = instructions_of(self.study, claim), claim.payload.get("one_object", False)
        return _form(instructions, claim.payload["kind"], claim.payload["objects"], one_object)

    def examples(self) -> dict[str, Form[BaseModel]]:
        objects, targets = self._least_used_objects(), self.study.settings.targets
        return {
            kind + "-one-object" * one_object: _form(
                self.study.wording.instructions, kind, objects, one_object
            )
            for one_object in targets.one_object_choices
            for kind in KINDS
            if targets.of(kind)
        }

    def later_cents(self) -> int:
        if not self.study.settings.grounding.reward_cents:
            return 0
        counts = item_counts(self.study)
        ungrounded = sum(
            counts[kind, state] for kind in KINDS for state in ("narration_review", "drafting", "grounding")
        )
        ungrounded += (
            held_counts(self.study, self.name).total() - held_counts(self.study, "grounding").total()
        )
        return (max(ungrounded, 0) + 1) * self.study.settings.grounding.reward_cents

    def on_claim(self, claim: Claim) -> None:
        for row in self._counted(claim):
            # Being passed over counts a little too, or objects that nobody wants would fill every offer.
            expose_object(self.study, row["id"], 1)

    def item_for(self, claim: Claim, record: BaseModel) -> int:
        assert isinstance(record, Narration)
        offered = claim.payload["objects"]
        for row in self._counted(claim):
            if row["name"] == record.primary.name:
                expose_object(self.study, row["id"], len(offered))
        return new_item(self.study, record.kind)

    def _counted(self, claim: Claim) -> list[dict[str, Any]]:
        spared = self._gaps.spared(claim.id, [row["name"] for row in claim.payload["objects"]])
        return [row for row in claim.payload["objects"] if row["name"] not in spared]

    def _shortfalls(self) -> dict[Kind, int]:
        counts, held = item_counts(self.study), held_counts(self.study, self.name)
        shortfalls = {}
        for kind in KINDS:
            on_the_way = held[kind] + sum(counts[kind, state] for state in ITEM_STATES if state != "dropped")
            if (shortfall := self.study.settings.targets.of(kind) - on_the_way) > 0:
                shortfalls[kind] = shortfall
        return shortfalls

    def _wants_one_object(self, kind: Kind, on_the_way: int) -> bool:
        """Whichever brings the kind nearer to its share, so that refused work is made up for."""
        share = self.study.settings.targets.one_object_share
        return share > 0 and one_object_count(self.study, kind) + 0.5 <= share * (on_the_way + 1)

    def _least_used_objects(self) -> list[dict[str, int | str]]:
        wanted = self.study.settings.narration.objects_offered
        by_name: dict[str, dict[str, int | str]] = {}
        # Names repeat in object files, so rows are read until there are enough different ones.
        with closing(least_exposed_objects(self.study)) as objects:
            for one in objects:
                by_name.setdefault(one.name.casefold(), vars(one))
                if len(by_name) == wanted:
                    break
        return list(by_name.values())


def _form(
    instructions: "Instructions", kind: Kind, objects: list[dict[str, Any]], one_object: bool
) -> NarrationForm:
    offered = [Thing(name=row["name"], description=row["description"]) for row in objects]
    return NarrationForm(kind, offered, one_object, instructions.variant(kind, one_object))
