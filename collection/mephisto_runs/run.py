"""One live Mephisto run: one stage, through one provider."""

import asyncio
import uuid
from collections.abc import Callable
from typing import cast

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
from useevents.collection.mephisto_runs.database import StudyMephistoDB
from useevents.collection.mephisto_runs.qualifications import quiz_qualification
from useevents.collection.workflow import refusal

FOREVER_SECONDS = 2**31 - 1


class _InlineWork:
    """Stands in for the run's loop wrapper, so that Mephisto's small queries run at once.

    It hands seven of them to threads for each arrival, and the hand-offs cost more than the queries.
    """

    def __init__(self, wrapper: LoopWrapper) -> None:
        self.loop = self
        self.execute_coro = wrapper.execute_coro

    async def run_in_executor(self, executor: None, work: Callable[[], object]) -> object:
        return work()


class Run:
    """Keeps one blank unit open. The workflow decides who may take it, and what work it stands for."""

    def __init__(self, operator: Operator, db: StudyMephistoDB, stage: str, provider: str) -> None:
        self.stage = stage
        self.turn = asyncio.Lock()
        """Held across an arrival, so that the open unit goes to one person."""
        self._db = db
        run_id = operator.launch_task_run_or_die(
            self._config(provider),
            StageSharedState(
                onboarding_data={"stage": stage}, validate_onboarding=lambda data: data["outputs"]["passed"]
            ),
        )
        self._live = operator.get_running_task_runs()[run_id]
        self.loop = self._live.loop_wrap.loop
        self._live.loop_wrap = cast(LoopWrapper, _InlineWork(self._live.loop_wrap))
        # Otherwise Mephisto would go on refusing someone whose failed quiz no longer counts.
        self._live.qualifications = []
        launcher = self._live.task_launcher
        assert launcher.units_thread is not None
        launcher.units_thread.join()
        # We go on generating units, so the Operator must not end the run when none happens to be open.
        launcher.finished_generators = False
        self._window = db.open_units[run_id] = []
        self._blueprint = cast(StageBlueprint, self._live.blueprint)
        self._channel = cast(AiohttpArchitect, self._live.architect).channel

    async def arrive(self, worker: MephistoWorker, *, quiz_due: bool) -> Agent | None:
        """The agent that Mephisto made for the open unit, or None if it is running their onboarding."""
        self._blueprint.use_onboarding = quiz_due
        if quiz_due and self._onboarding(worker):
            return None
        self._window[:] = [unit for unit in self._window if unit.agent_id is None] or [self._new_unit()]
        # A unit reserved by an arrival that failed half-way would otherwise be out of everyone's reach.
        self._live.task_run.clear_reservation(self._window[0])
        registration = uuid.uuid4().hex
        details = await self._channel.ask(
            PACKET_TYPE_REGISTER_AGENT,
            registration,
            {"provider_data": {"worker_name": worker.worker_name, "agent_registration_id": registration}},
        )
        if details["failure_reason"]:
            raise refusal.Refusal(
                "mephisto", "No work for you just now", details["failure_reason"], temporary=True
            )
        del self._live.client_io.agents_by_registration_id[registration]
        agent = self._live.worker_pool.get_agent_for_id(details["agent_id"])
        if isinstance(agent, OnboardingAgent):
            return None
        assert agent is not None
        self._window.clear()
        self._live.task_run.clear_reservation(agent.get_unit())
        # From here the agent is found through its claim.
        del self._live.worker_pool.agents[agent.db_id]
        return agent

    async def finish_quiz(self, worker: MephistoWorker, passed: bool) -> None:
        """End the worker's onboarding, if it is still running. Mephisto then grants the qualification."""
        if agent := self._onboarding(worker):
            # Each arrival sets this for itself, and Mephisto refuses to end an onboarding without it.
            self._blueprint.use_onboarding = True
            # With no unit in sight it cannot assign one before they have read the explanations.
            hidden, self._window[:] = self._window[:], []
            try:
                data = {"onboarding_data": {"passed": passed}}
                await self._channel.ask(PACKET_TYPE_SUBMIT_ONBOARDING, agent.get_agent_id(), data)
            finally:
                self._window[:] = hidden

    def new_agent(self, worker: MephistoWorker) -> Agent:
        """For work that was submitted after its own run, or its time limit, had ended."""
        return self._live.provider.AgentClass.new(self._db, worker, self._new_unit())

    def close(self) -> None:
        for unit in self._window:
            unit.expire()
        self._live.task_runner.shutdown()

    def _onboarding(self, worker: MephistoWorker) -> OnboardingAgent | None:
        running = list(self._live.task_runner.running_onboardings.values())
        return next(
            (r.onboarding_agent for r in running if r.onboarding_agent.worker_id == worker.db_id), None
        )

    def _new_unit(self) -> Unit:
        unit = self._live.task_launcher.launch_evaluation_unit({"stage": self.stage}, 0)
        self._live.task_launcher.assignments.clear()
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
                architect=AiohttpArchitectArgs(url=self._db.study.url),
                task=TaskRunArgs(
                    task_name=self.stage,
                    task_title=self.stage,
                    task_description=f"The {self.stage} stage of a useevents study.",
                    task_tags="useevents",
                    task_reward=self._db.study.settings.stages[self.stage].reward_cents / 100,
                    no_submission_patience=FOREVER_SECONDS,
                ),
                log_level="warning",
            )
        )
        return config
