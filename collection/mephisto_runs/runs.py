"""All of a study's Mephisto runs, under one Operator."""

import asyncio
from collections.abc import Coroutine
from typing import Any
from unittest.mock import patch

from mephisto.data_model.agent import Agent
from mephisto.operations import operator as mephisto_operator

from useevents.collection.mephisto_runs.database import StudyMephistoDB
from useevents.collection.mephisto_runs.qualifications import Qualifications
from useevents.collection.mephisto_runs.run import Run
from useevents.collection.mephisto_runs.statuses import settle_agent, stale_claims
from useevents.collection.providers.registry import RECRUITER_CLASSES
from useevents.collection.stages.registry import STAGE_CLASSES
from useevents.collection.store.changes import claims_changed_since, present_moment
from useevents.collection.store.claims import Claim, claim_by_id, held_claim, open_claim_ids
from useevents.collection.store.group_commit import GroupCommit
from useevents.collection.store.submissions import submission_of_claim
from useevents.collection.store.workers import worker_by_id
from useevents.collection.study.folder import Study
from useevents.collection.workflow.claims import Visit
from useevents.collection.workflow.gates import require_offer, take_work
from useevents.collection.workflow.quizzes import quiz_result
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

    async def assign(self, stage: Stage, visit: Visit) -> Claim | None:
        """New work for the visitor, or None if the stage's quiz comes first. Raises a Refusal."""
        run = self._runs[stage.name, visit.provider]
        async with run.turn:
            # The same person may have asked twice, from two tabs.
            if claim := held_claim(self._study, visit.worker, stage.name):
                return claim
            require_offer(stage, visit)
            worker = worker_by_id(self._study, visit.worker.id)
            mephisto_worker = self._qualifications.mephisto_worker(worker, visit.provider)
            passed = quiz_result(self._study, worker, stage.name)
            self._qualifications.copy_quiz(mephisto_worker, stage.name, passed)
            quiz_due = self._study.settings.stages[stage.name].quiz and not passed
            agent = await run.arrive(mephisto_worker, quiz_due=quiz_due)
            if agent is None:
                return None
            try:
                claim = self.commits.write(lambda: take_work(stage, visit))
            except BaseException:
                self._finish(agent, None)
                raise
            self._db.bind(agent, claim.id)
            self._held.add(claim.id)
            return claim

    async def report_quiz(self, stage: str, visit: Visit) -> None:
        passed = quiz_result(self._study, visit.worker, stage)
        if passed is not None:
            run = self._runs[stage, visit.provider]
            async with run.turn:
                await run.finish_quiz(
                    self._qualifications.mephisto_worker(visit.worker, visit.provider), passed
                )

    async def catch_up(self) -> None:
        """Tell Mephisto what study.db has learnt, from this process or any other."""
        for worker in self._qualifications.outdated_workers():
            self._qualifications.mephisto_worker(worker)
            await asyncio.sleep(0)
        latest = present_moment(self._study)
        ended = self._held.difference(open_claim_ids(self._study))
        self._stale |= ended.union(claims_changed_since(self._study, self._seen))
        self._held -= ended
        self._seen = latest
        for count, claim_id in enumerate(sorted(self._stale), 1):
            self._settle(claim_id)
            self._stale.remove(claim_id)
            if count % UPDATES_PER_TURN == 0:
                await asyncio.sleep(0)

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
            self._finish(agent, verdict)

    def _finish(self, agent: Agent, verdict: str | None) -> None:
        settle_agent(agent, verdict)
        self._db.forget(agent)
