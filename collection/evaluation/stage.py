"""The evaluation stage: every model gets the same slots, and every worker a fair mix of models."""

from collections import Counter
from typing import Any

from aiohttp import web
from pydantic import BaseModel

from useevents.collection.claims import Claim, Offer
from useevents.collection.evaluation.models import PROBLEM, stored_view
from useevents.collection.evaluation.narrator import Narrator
from useevents.collection.quality.flags import raise_flag
from useevents.collection.reviews import decide
from useevents.collection.stage import Stage
from useevents.collection.workers import Worker
from useevents.frontends.evaluation_form import EvaluationForm, Judgement

KIND = "judgement"
SAME_ACTIONS_ALLOWED = 3

_JUDGED = "SELECT model, slot FROM judgements WHERE graph = ?1"
_TURNS = "evaluation_turns t JOIN claims c ON c.id = t.claim_id"
_TAKEN = f"{_JUDGED} UNION SELECT model, slot FROM {_TURNS} WHERE state = 'open' AND graph = ?1"


class EvaluationStage(Stage):
    name = "evaluation"

    def work_left(self) -> int:
        free = self._slots_outside(_TAKEN)
        return 0 if not free or self.study.meta(PROBLEM) else sum(map(len, free.values()))

    def is_complete(self) -> bool:
        return not self._slots_outside(_JUDGED)

    def offer(self, worker: Worker) -> Offer | None:
        study, graph = self.study, self.study.settings.evaluation.graph
        settings = study.value("SELECT count(*) FROM evaluation_settings")
        if not settings or study.meta(PROBLEM):
            return None
        turns = study.rows(
            f"SELECT model, graph, slot, setting, narration, failures FROM {_TURNS} "
            "WHERE worker_id = ? AND stage = ?",
            *(worker.id, self.name),
        )
        # Walking away from an item must not buy another draw of it.
        spent = [turn for turn in turns if turn["narration"] is not None or turn["failures"]]
        tried = {turn[:3] for turn in spent if turn["narration"] is not None}
        seen, had = {turn["setting"] for turn in spent}, Counter(turn["model"] for turn in spent)
        adopted = study.column("SELECT name FROM evaluation_models")
        free = {
            model: own
            for model, slots in self._slots_outside(_TAKEN).items()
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
        self.study.insert("evaluation_turns", claim_id=claim.id, **claim.payload)

    def form(self, claim: Claim) -> EvaluationForm:
        [(action, narration, failures)] = self.study.rows(
            "SELECT action, narration, failures FROM evaluation_turns WHERE claim_id = ?", claim.id
        )
        lately, lines = stored_view(self.study, claim.payload["setting"])
        return EvaluationForm(lately, lines, action or "", narration, failures)

    def on_submission(self, submission_id: int, claim: Claim, record: BaseModel) -> None:
        """An opinion has no right answer to check, so only signs of no effort hold it for review."""
        assert isinstance(record, Judgement)
        study = self.study
        flags = self._flags(submission_id, claim, record) if study.settings.quality.flags else {}
        for name, detail in flags.items():
            raise_flag(study, submission_id, name, detail)
        if not flags and not study.settings.evaluation.review:
            decide(study, [submission_id], "approved", "A judgement that raised no check.", automatic=True)

    def attach(self, app: web.Application) -> None:
        self._narrator = Narrator(self, app)

    async def step(self, claim: Claim, answers: object) -> dict[str, Any]:
        return await self._narrator.step(claim, answers)

    def _slots_outside(self, sql: str) -> dict[str, list[int]]:
        """Of each model that has any."""
        table = self.study.settings.evaluation
        if not table.models:
            return {}
        filled = set(map(tuple, self.study.rows(sql, table.graph)))
        return {
            model: slots
            for model in table.names
            if (slots := [slot for slot in range(table.interactions) if (model, slot) not in filled])
        }

    def _flags(self, submission_id: int, claim: Claim, record: Judgement) -> dict[str, str]:
        study, flags = self.study, {}
        seconds = study.value("SELECT seconds FROM submissions WHERE id = ?", submission_id)
        if seconds < study.settings.evaluation.fastest_seconds:
            flags["too_fast"] = f"Done in {seconds:.0f} s."
        times = study.value(
            f"SELECT count(*) FROM {_TURNS} WHERE worker_id = ? AND stage = ? AND lower(action) = lower(?)",
            *(claim.worker_id, self.name, record.action),
        )
        if times > SAME_ACTIONS_ALLOWED:
            flags["same_action"] = f"This worker has typed the same action {times} times."
        return flags
