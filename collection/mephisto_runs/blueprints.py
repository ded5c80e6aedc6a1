"""One Mephisto blueprint for each stage."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from mephisto.abstractions._subcomponents.agent_state import AgentState, _AgentStateMetadata
from mephisto.abstractions._subcomponents.task_runner import TaskRunner
from mephisto.abstractions.blueprint import Blueprint, BlueprintArgs, SharedTaskState
from mephisto.abstractions.blueprints.abstract.static_task.empty_task_builder import EmptyStaticTaskBuilder
from mephisto.abstractions.blueprints.abstract.static_task.static_agent_state import StaticAgentState
from mephisto.abstractions.blueprints.mixins.onboarding_required import (
    OnboardingRequired,
    OnboardingRequiredArgs,
    OnboardingSharedState,
)
from mephisto.data_model.agent import Agent, OnboardingAgent
from mephisto.data_model.assignment import InitializationData
from mephisto.data_model.unit import Unit
from mephisto.operations.registry import register_mephisto_abstraction

from useevents.collection.stages.registry import STAGE_CLASSES
from useevents.collection.store.claims import claim_by_id
from useevents.collection.store.submissions import submission_of_claim

# Only frees the waiting thread: a quiz that is answered later still counts.
ONBOARDING_SECONDS = 3600


class ClaimState(AgentState):
    """An agent's inputs and outputs, read from study.db. They are saved there before Mephisto hears."""

    def load_data(self) -> None:
        db = self.agent.db
        claim_id = db.claim_of(self.agent)
        claim = claim_by_id(db.study, claim_id) if claim_id else None
        work = submission_of_claim(db.study, claim_id) if claim_id else None
        self._data = {"inputs": claim and claim.payload, "outputs": work and json.loads(work.record)}
        self.metadata = _AgentStateMetadata(
            task_start=claim.started_at if claim else None, task_end=work.submitted_at if work else None
        )

    def get_init_state(self) -> Any:
        return self._data["inputs"]

    def get_data(self) -> dict[str, Any]:
        return self._data

    def _read_only(self, *data: Any, **named: Any) -> None:
        raise TypeError("work is stored in study.db, not through Mephisto's agent state")

    _load_data = _save_data = _set_init_state = _update_submit = update_data = _read_only


class FormRunner(TaskRunner):
    def get_init_data_for_agent(self, agent: Agent) -> dict[str, Any]:
        return {}

    def execute_unit(self, unit: Unit, agent: Agent) -> None:
        """A form needs no live exchange, so no thread waits on each unit as in Mephisto's own runners."""
        agent.update_status(AgentState.STATUS_IN_TASK)

    def run_onboarding(self, agent: OnboardingAgent) -> None:
        agent.await_submit(timeout=ONBOARDING_SECONDS)

    def cleanup_onboarding(self, agent: OnboardingAgent) -> None:
        pass


@dataclass
class StageArgs(OnboardingRequiredArgs, BlueprintArgs):
    pass


@dataclass
class StageSharedState(OnboardingSharedState, SharedTaskState):
    pass


class StageBlueprint(OnboardingRequired, Blueprint):
    AgentStateClass = ClaimState
    OnboardingAgentStateClass = StaticAgentState
    TaskRunnerClass = FormRunner
    TaskBuilderClass = EmptyStaticTaskBuilder
    ArgsClass = StageArgs
    SharedStateClass = StageSharedState

    def get_initialization_data(self) -> Iterable[InitializationData]:
        """None at launch: units are opened as people arrive."""
        return []


def blueprint_type(stage: str) -> str:
    return f"useevents_{stage}"


for _stage in STAGE_CLASSES:
    register_mephisto_abstraction()(
        type(
            f"{_stage.name.title()}Blueprint",
            (StageBlueprint,),
            {"BLUEPRINT_TYPE": blueprint_type(_stage.name)},
        )
    )
