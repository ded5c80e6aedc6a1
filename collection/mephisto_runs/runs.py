"""All of a study's Mephisto runs, under one Operator."""

import asyncio
from collections.abc import Coroutine
from typing import Any
from unittest.mock import patch

from mephisto.data_model.worker import Worker as MephistoWorker
from mephisto.operations import operator as mephisto_operator

from useevents.collection.mephisto_runs.database import StudyMephistoDB
from useevents.collection.mephisto_runs.qualifications import Qualifications
from useevents.collection.mephisto_runs.run import Run
from useevents.collection.mephisto_runs.statuses import settle_agent, stale_claims
from useevents.collection.providers.registry import RECRUITER_CLASSES
from useevents.collection.stages.registry import STAGE_CLASSES
from useevents.collection.store.changes import claims_changed_since, present_moment
from useevents.collection.store.claims import Claim, claim_by_id, open_claim_ids
from useevents.collection.store.group_commit import GroupCommit
from useevents.collection.store.submissions import submission_of_claim
from useevents.collection.store.workers import worker_by_id
from useevents.collection.study.folder import Study
from useevents.collection.workflow.admission import require_admission
from useevents.collection.workflow.claims import Visit
from useevents.collection.workflow.gates import require_offer, take_work
from useevents.collection.workflow.quizzes import quiz_result, quiz_result_of
from useevents.collection.workflow.stage import Stage

# Workers' requests get a turn after this many of Mephisto's records have been updated.
UPDATES_PER_TURN = 10


class Runs:
    def __init__(self, study: Study) -> None:
        self._study = study
        self.commits = GroupCommit(study)
        self._db = StudyMephistoDB(study)
        self._db.expire_unfinished()
        self._qualifications = Qualifications(self._db)
        # Left alone, the Operator serves metrics on every interface.
        with (
            patch.object(mephisto_operator, "start_metrics_server"),
            patch.object(mephisto_operator, "launch_prometheus_server", return_value=False),
        ):
            self._operator = mephisto_operator.Operator(self._db)
        self._runs = {
            (stage.name, recruiter.name): Run(self._operator, self._db, stage.name, recruiter.name)
            for stage in STAGE_CLASSES
            for recruiter in RECRUITER_CLASSES
        }
        self._held: set[int] = set()
        self._arriving: list[tuple[Run, MephistoWorker, int]] = []
        self._seen = present_moment(study)
        self._stale = set(stale_claims(self._db))

    def run_until(self, main: Coroutine[Any, Any, None]) -> None:
        """Run `main` on the Operator's loop, then stop. Its own shutdown would wait for every worker."""
        loop = next(iter(self._runs.values())).loop
        with self._db, asyncio.Runner(loop_factory=lambda: loop) as runner:
            try:
                runner.run(main)
            finally:
                for run in self._runs.values():
                    run.close()

    def assign(self, stage: Stage, visit: Visit) -> Claim | None:
        """New work for a visitor who holds none, or None if the quiz comes first. Raises a Refusal.

        Once it is committed, it needs `make_agent`.
        """
        study, run = self._study, self._runs[stage.name, visit.provider]
        passed = quiz_result_of(require_admission(study, visit.worker.id, stage.name))
        if study.settings.stages[stage.name].quiz and not passed:
            require_offer(stage, visit)
            run.begin_quiz(self._qualifications.arriving(visit, stage.name, passed))
            return None
        claim = take_work(stage, visit)
        self._qualifications.arriving(visit, stage.name, passed)
        return claim

    async def make_agent(self, claim: Claim, visit: Visit) -> None:
        self._held.add(claim.id)
        worker = self._qualifications.mephisto_worker(visit.worker, visit.provider)
        self._arriving.append((self._runs[claim.stage, claim.provider], worker, claim.id))
        # The others whose work was in the same commit join in meanwhile.
        await asyncio.sleep(0)
        self._make_agents()

    async def report_quiz(self, stage: str, visit: Visit) -> None:
        passed = quiz_result(self._study, visit.worker, stage)
        if passed is not None:
            worker = self._qualifications.mephisto_worker(visit.worker, visit.provider)
            await self._runs[stage, visit.provider].finish_quiz(worker, passed)

    async def catch_up(self) -> None:
        """Tell Mephisto what study.db has learnt, from this process or any other."""
        for worker in self._qualifications.outdated_workers():
            self._qualifications.mephisto_worker(worker)
            await asyncio.sleep(0)
        self._make_agents()
        latest = present_moment(self._study)
        ended = self._held.difference(open_claim_ids(self._study))
        self._stale |= ended.union(claims_changed_since(self._study, self._seen))
        self._held -= ended
        self._seen = latest
        # However busy the site is, each turn keeps up with it.
        stale, per_turn = sorted(self._stale), max(UPDATES_PER_TURN, len(ended))
        for start in range(0, len(stale), per_turn):
            with self._db.batch():
                for claim_id in stale[start : start + per_turn]:
                    self._settle(claim_id)
            self._stale.difference_update(stale[start : start + per_turn])
            await asyncio.sleep(0)

    def _make_agents(self) -> None:
        """In one commit for all who arrived together. If it fails, their work gets agents once submitted."""
        if self._arriving:
            arriving, self._arriving = self._arriving, []
            with self._db.batch():
                for run, worker, claim_id in arriving:
                    self._db.bind(run.arrive(worker), claim_id)

    def _settle(self, claim_id: int) -> None:
        submission = submission_of_claim(self._study, claim_id)
        verdict = submission.verdict if submission else None
        agent = self._db.agent_of(claim_id)
        if agent is None and verdict is not None:
            claim = claim_by_id(self._study, claim_id)
            worker = self._qualifications.mephisto_worker(
                worker_by_id(self._study, claim.worker_id), claim.provider
            )
            agent = self._runs[claim.stage, claim.provider].new_agent(worker)
            self._db.bind(agent, claim_id)
        if agent is not None:
            settle_agent(agent, verdict)
            self._db.forget(agent)
