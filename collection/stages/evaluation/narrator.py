"""Getting each claim its one narration, while the server goes on with other requests."""

import asyncio
import time
from typing import Any

from useevents.collection.stages.evaluation.models import PROBLEM, adopt, read_lineup, stored_setting
from useevents.collection.store.claims import Claim, claim_by_id, extend_claim
from useevents.collection.store.turns import add_failure, save_narration, turn_of
from useevents.collection.study.evaluation_settings import EvaluationSettings
from useevents.collection.workflow.claims import release_claims
from useevents.collection.workflow.jobs import Job
from useevents.collection.workflow.stage import Stage
from useevents.errors import UserError
from useevents.events import one_line
from useevents.frontends.evaluation_form import read_action
from useevents.progress import note
from useevents.training.play.checkpoints import ActionTooLong, Checkpoint
from useevents.training.play.process import ModelFailure, ModelProcess

TICK_SECONDS = 0.5
RETRY_SECONDS = 10
HOLD_SECONDS = 15
"""How long a request waits for the model before the page is told to ask again."""
MAX_FAILURES = 3


class Narrator:
    def __init__(self, stage: Stage) -> None:
        self._stage, self._study = stage, stage.study
        self.process = ModelProcess()
        self._checkpoints: dict[str, Checkpoint] = {}
        self._adopted: tuple[object, ...] | None = None
        self._adopting = asyncio.Lock()
        self._retry: tuple[EvaluationSettings | None, float] = None, 0
        self._under_way: dict[int, asyncio.Task[dict[str, Any]]] = {}
        self.job = Job(TICK_SECONDS, self._keep_ready, self._stop)

    async def step(self, claim: Claim, answers: object) -> dict[str, Any]:
        """`done` tells the page to load again. Every tab and reload waits for the same narration."""
        if claim.id not in self._under_way:
            if turn_of(self._study, claim.id).narration is not None:
                return {"state": "done"}
            action, problems = read_action(answers)
            if problems:
                return {"problems": [problem._asdict() for problem in problems]}
            self._under_way[claim.id] = asyncio.create_task(self._narrate(claim, action))
            self._under_way[claim.id].add_done_callback(lambda _: self._under_way.pop(claim.id))
        done, _ = await asyncio.wait([self._under_way[claim.id]], timeout=HOLD_SECONDS)
        return done.pop().result() if done else {"state": "waiting"}

    async def _narrate(self, claim: Claim, action: str) -> dict[str, Any]:
        study, turn = self._study, claim.payload
        try:
            await self._adopt()
            if (checkpoint := self._checkpoints.get(turn["model"])) is None:
                raise ModelFailure(f"'{turn['model']}' is no longer in evaluation.models.")
            setting = stored_setting(study, turn["setting"])
            request = checkpoint.request(setting, action, "narration", graph=turn["graph"])
            (narration,) = await self.process.answer(request)
        except ActionTooLong as error:
            return {"message": str(error)}
        except (UserError, OSError) as error:
            note(f"A worker got no narration, and can try again. {error}")
            return self._make_good(claim_by_id(study, claim.id))
        save_narration(study, claim.id, action, one_line(narration))
        return {"state": "done"}

    def _make_good(self, claim: Claim) -> dict[str, Any]:
        """Start the worker's time again or, if the model keeps failing, let them go on to other work."""
        study = self._study
        with study.transaction():
            add_failure(study, claim.id)
            if turn_of(study, claim.id).failures >= MAX_FAILURES:
                release_claims(study, [claim.id])
                return {"state": "released"}
            extend_claim(study, claim.id, time.time() + study.settings.evaluation.minutes * 60)
        return {"state": "done"}

    async def _adopt(self) -> None:
        async with self._adopting:
            table = self._study.settings.evaluation
            if (files := (table.models, table.tasks, table.split)) != self._adopted:
                lineup = await asyncio.to_thread(read_lineup, self._study.folder, table)
                adopt(self._study, lineup)
                self._checkpoints, self._adopted = lineup.checkpoints, files

    async def _keep_ready(self) -> None:
        """Load the models early, as a slow first answer would single one out. A fault stops new work."""
        study, table, problem = self._study, self._study.settings.evaluation, ""
        if table == self._retry[0] and time.monotonic() < self._retry[1]:
            return
        try:
            if table.models:
                await self._adopt()
                await self._load_models()
        except (UserError, OSError) as error:
            problem, self._adopted = str(error), None
            self._retry = table, time.monotonic() + RETRY_SECONDS
        if problem != (study.meta(PROBLEM) or ""):
            study.set_meta(PROBLEM, problem)
            note(f"Evaluation is waiting. {problem}" if problem else "Evaluation is no longer waiting.")

    async def _load_models(self) -> None:
        requests = (checkpoint.loading for checkpoint in self._checkpoints.values())
        unloaded = [request for request in requests if not self.process.has_loaded(request)]
        if unloaded and self._study.settings.evaluation.access != "closed" and not self._stage.is_complete():
            for request in unloaded:
                await self.process.answer(request)

    async def _stop(self) -> None:
        for task in self._under_way.values():
            task.cancel()
        await self.process.stop()
