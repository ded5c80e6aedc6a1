"""One live Mephisto run: one stage, through one provider."""

import asyncio
import uuid
from typing import Any, cast

import useevents.collection.mephisto_runs.importing

# isort: split
from mephisto.data_model.agent import Agent, OnboardingAgent
from mephisto.data_model.packet import PACKET_TYPE_REGISTER_AGENT, PACKET_TYPE_SUBMIT_ONBOARDING
from mephisto.data_model.task_run import TaskRunArgs
from mephisto.data_model.unit import Unit
from mephisto.data_model.worker import Worker as MephistoWorker
from mephisto.operations.datatypes import LoopWrapper
from mephisto.operations.hydra_config import MephistoConfig
from mephisto.operations.operator import Operator
from mephisto.operations.registry import get_crowd_provider_from_type
from omegaconf import DictConfig, OmegaConf

import useevents.collection.mephisto_runs.providers  # noqa: F401
from useevents.collection.mephisto_runs.architect import AiohttpArchitect, AiohttpArchitectArgs
from useevents.collection.mephisto_runs.blueprints import (
    StageArgs,
    StageBlueprint,
    StageSharedState,
    blueprint_type,
)
from useevents.collection.mephisto_runs.database import BlankAssignment, StudyMephistoDB
from useevents.collection.mephisto_runs.inline import InlineWork
from useevents.collection.mephisto_runs.qualifications import quiz_qualification
from useevents.collection.workflow import refusal

FOREVER_SECONDS = 2**31 - 1
REPLY_SECONDS = 10


class Run:
    """Opens a blank unit for each arrival. The workflow decides who comes, and what work it stands for."""

    def __init__(self, operator: Operator, db: StudyMephistoDB, stage: str, provider: str) -> None:
        self.stage = stage
        self._finishing: set[str] = set()
        self._db, self._url = db, db.study.url
        self._reward = db.study.settings.stages[stage].reward_cents / 100
        run_id = operator.launch_task_run_or_die(
            self._config(provider),
            StageSharedState(
                onboarding_data={"stage": stage}, validate_onboarding=lambda data: data["outputs"]["passed"]
            ),
        )
        self._live = operator.get_running_task_runs()[run_id]
        self.loop = self._live.loop_wrap.loop
        self._work = InlineWork(self._live.loop_wrap)
        self._live.loop_wrap = cast(LoopWrapper, self._work)
        # Arrivals never overlap, so a unit needs no file to reserve it.
        self._live.task_run.reserve_unit = lambda unit: unit  # type: ignore[method-assign]
        # Otherwise Mephisto would go on refusing someone whose failed quiz no longer counts.
        self._live.qualifications = []
        launcher = self._live.task_launcher
        assert launcher.units_thread is not None
        launcher.units_thread.join()
        # We go on generating units, so the Operator must not end the run when none happens to be open.
        launcher.finished_generators = False
        self._window = db.open_units[run_id] = []
        self._spare: Unit | None = None
        self._blueprint = cast(StageBlueprint, self._live.blueprint)
        self._channel = cast(AiohttpArchitect, self._live.architect).channel

    def arrive(self, worker: MephistoWorker) -> Agent:
        """The agent that Mephisto makes for someone who has been given work."""
        agent = self._register(worker, self._new_unit(), onboarding=False)
        # From here the agent is found through its claim.
        del self._live.client_io.agent_id_to_channel_id[agent.db_id]
        agent._associated_live_run = None
        return self._live.worker_pool.agents.pop(agent.db_id)

    def begin_quiz(self, worker: MephistoWorker) -> None:
        if not self._onboarding(worker):
            # Mephisto onboards nobody without a unit in sight, but leaves it open.
            self._spare = self._spare or self._new_unit()
            self._register(worker, self._spare, onboarding=True)

    async def finish_quiz(self, worker: MephistoWorker, passed: bool) -> None:
        """End the worker's onboarding, if it is still running. Mephisto then grants the qualification."""
        agent = self._onboarding(worker)
        # The same person may have answered twice, from two tabs.
        if agent is None or agent.db_id in self._finishing:
            return
        self._finishing.add(agent.db_id)
        ended, data = asyncio.Event(), {"onboarding_data": {"passed": passed}}
        try:
            self._channel.send(
                PACKET_TYPE_SUBMIT_ONBOARDING, agent.get_agent_id(), data, lambda _: ended.set()
            )
            await asyncio.wait_for(ended.wait(), REPLY_SECONDS)
        finally:
            self._finishing.remove(agent.db_id)

    def new_agent(self, worker: MephistoWorker) -> Agent:
        """For work that was submitted after its own run, or its time limit, had ended."""
        return self._live.provider.AgentClass.new(self._db, worker, self._new_unit())

    def close(self) -> None:
        if self._spare:
            self._spare.expire()
        self._live.task_runner.shutdown()

    def _register(self, worker: MephistoWorker, unit: Unit, *, onboarding: bool) -> Agent | OnboardingAgent:
        """The unit is in sight only meanwhile, so nobody is given one on finishing a quiz."""
        registration, details = uuid.uuid4().hex, dict[str, Any]()
        data = {"provider_data": {"worker_name": worker.worker_name, "agent_registration_id": registration}}
        self._window[:], self._blueprint.use_onboarding = [unit], onboarding
        try:
            self._work.finish(
                lambda: self._channel.send(PACKET_TYPE_REGISTER_AGENT, registration, data, details.update)
            )
        finally:
            # Mephisto refuses to end an onboarding without this.
            self._window[:], self._blueprint.use_onboarding = [], True
        if details["failure_reason"]:
            raise refusal.Refusal(
                "mephisto", "No work for you just now", details["failure_reason"], temporary=True
            )
        del self._live.client_io.agents_by_registration_id[registration]
        agent = self._live.worker_pool.get_agent_for_id(details["agent_id"])
        assert agent is not None
        return agent

    def _onboarding(self, worker: MephistoWorker) -> OnboardingAgent | None:
        running = list(self._live.task_runner.running_onboardings.values())
        return next(
            (r.onboarding_agent for r in running if r.onboarding_agent.worker_id == worker.db_id), None
        )

    def _new_unit(self) -> Unit:
        """As Mephisto's launcher makes one, but for the file of its assignment's data."""
        run = self._live.task_run
        assignment_id = self._db.new_assignment(
            run.task_id, run.db_id, run.requester_id, run.task_type, run.provider_type, run.sandbox
        )
        assignment = BlankAssignment.get(self._db, assignment_id)
        unit: Unit = self._live.provider.UnitClass.new(self._db, assignment, 0, self._reward)
        unit.launch(self._url)
        return unit

    def _config(self, provider: str) -> DictConfig:
        provider_class = get_crowd_provider_from_type(provider)
        if not self._db.find_requesters(requester_name=provider):
            provider_class.RequesterClass.new(self._db, provider)
        config: DictConfig = OmegaConf.structured(
            MephistoConfig(
                blueprint=StageArgs(
                    _blueprint_type=blueprint_type(self.stage),
                    onboarding_qualification=quiz_qualification(self.stage),
                ),
                provider=provider_class.ArgsClass(_provider_type=provider, requester_name=provider),
                architect=AiohttpArchitectArgs(url=self._url),
                task=TaskRunArgs(
                    task_name=self.stage,
                    task_title=self.stage,
                    task_description=f"The {self.stage} stage of a useevents study.",
                    task_tags="useevents",
                    task_reward=self._reward,
                    no_submission_patience=FOREVER_SECONDS,
                ),
                log_level="warning",
            )
        )
        return config
