"""The evaluation stage: every model gets the same slots, and every worker a fair mix of models."""

from collections import Counter
from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING, Any

from pydantic import BaseModel

from useevents.collection.stages.evaluation.models import PROBLEM, stored_view
from useevents.collection.store.claims import Claim, Offer
from useevents.collection.store.flags import raise_flag
from useevents.collection.store.hand_backs import claims_skipped_by
from useevents.collection.store.lineup import judged_models, setting_count
from useevents.collection.store.submissions import submission_by_id
from useevents.collection.store.turns import add_turn, held_slots, judged_slots, turn_of, turns_of_worker
from useevents.collection.store.workers import Worker
from useevents.collection.study.folder import Study
from useevents.collection.workflow.jobs import Job
from useevents.collection.workflow.reviews import decide
from useevents.collection.workflow.stage import Stage
from useevents.frontends.evaluation_form import EvaluationForm, Judgement
from useevents.frontends.forms import Form
from useevents.training.play.game import View

if TYPE_CHECKING:
    from useevents.collection.stages.evaluation.narrator import Narrator

KIND = "judgement"
SAME_ACTIONS_ALLOWED = 3
_NO_SCENE_YET = View(
    [], [("prose", "In the study, a room with its characters and objects is described here.")]
)


class EvaluationStage(Stage):
    name = "evaluation"
    has_steps = True

    @cached_property
    def narrator(self) -> "Narrator":
        # Imported here because it brings in asyncio, which only a served study needs.
        from useevents.collection.stages.evaluation.narrator import Narrator

        return Narrator(self)

    def work_left(self) -> int:
        free = self._slots_outside(judged_slots, held_slots)
        return 0 if not free or self.study.meta(PROBLEM) else sum(map(len, free.values()))

    def is_complete(self) -> bool:
        return not self._slots_outside(judged_slots)

    def offer(self, worker: Worker) -> Offer | None:
        study, graph = self.study, self.study.settings.evaluation.graph
        settings = setting_count(study)
        if not settings or study.meta(PROBLEM):
            return None
        turns = turns_of_worker(study, worker.id)
        # Walking away from an item must not buy another draw of it.
        skipped = claims_skipped_by(study, worker.id)
        over = [turn for turn in turns if turn.narration is not None or turn.claim_id in skipped]
        spent = {*over, *(turn for turn in turns if turn.failures)}
        tried = {(turn.model, turn.graph, turn.slot) for turn in over}
        seen, had = {turn.setting for turn in spent}, Counter(turn.model for turn in spent)
        adopted = judged_models(study)
        free = {
            model: own
            for model, slots in self._slots_outside(judged_slots, held_slots).items()
            if model in adopted and (own := [slot for slot in slots if (model, graph, slot) not in tried])
        }
        if not free:
            return None
        # Each worker meets every model equally often, so a harsh one tells against no model in particular.
        shuffled = study.random("evaluation", worker.id, len(turns)).sample(list(free), len(free))
        model = min(shuffled, key=lambda model: (had[model], -len(free[model])))
        slot = min(free[model], key=lambda slot: slot % settings in seen)
        return Offer(KIND, {"model": model, "graph": graph, "slot": slot, "setting": slot % settings})

    def on_claim(self, claim: Claim) -> None:
        add_turn(self.study, claim.id, **claim.payload)

    def form(self, claim: Claim) -> EvaluationForm:
        turn = turn_of(self.study, claim.id)
        lately, lines = stored_view(self.study, turn.setting)
        return EvaluationForm(lately, lines, turn.action or "", turn.narration, turn.failures)

    def examples(self) -> dict[str, Form[BaseModel]]:
        if not self.study.settings.evaluation.models:
            return {}
        # The scenes are copied into the study when it is served, which a preview may come before.
        view = stored_view(self.study, 0) if setting_count(self.study) else _NO_SCENE_YET
        answer = "In the study, a model's answer to the action stands here."
        return {"acting": EvaluationForm(*view), "judging": EvaluationForm(*view, "look around", answer)}

    def on_submission(self, submission_id: int, claim: Claim, record: BaseModel) -> None:
        """An opinion has no right answer to check, so only signs of no effort hold it for review."""
        assert isinstance(record, Judgement)
        study = self.study
        flags = self._flags(submission_id, claim, record) if study.settings.quality.flags else {}
        for name, detail in flags.items():
            raise_flag(study, submission_id, name, detail)
        if not flags and not study.settings.evaluation.review:
            decide(study, [submission_id], "approved", "A judgement that raised no check.", automatic=True)

    def jobs(self) -> list[Job]:
        return [self.narrator.job]

    async def step(self, claim: Claim, answers: object) -> dict[str, Any]:
        return await self.narrator.step(claim, answers)

    def _slots_outside(self, *finders: Callable[[Study, bool], set[tuple[str, int]]]) -> dict[str, list[int]]:
        """Of each model that has any."""
        table = self.study.settings.evaluation
        if not table.models:
            return {}
        filled = {slot for find in finders for slot in find(self.study, table.graph)}
        return {
            model: slots
            for model in table.names
            if (slots := [slot for slot in range(table.interactions) if (model, slot) not in filled])
        }

    def _flags(self, submission_id: int, claim: Claim, record: Judgement) -> dict[str, str]:
        study, flags = self.study, {}
        seconds = submission_by_id(study, submission_id).seconds or 0
        if seconds < study.settings.evaluation.fastest_seconds:
            flags["too_fast"] = f"Done in {seconds:.0f} s."
        typed = [(turn.action or "").casefold() for turn in turns_of_worker(study, claim.worker_id)]
        times = typed.count(record.action.casefold())
        if times > SAME_ACTIONS_ALLOWED:
            flags["same_action"] = f"This worker has typed the same action {times} times."
        return flags
