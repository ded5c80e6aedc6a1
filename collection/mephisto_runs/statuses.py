"""Mephisto's statuses, kept in step with study.db."""

from mephisto.abstractions._subcomponents.agent_state import AgentState
from mephisto.data_model.agent import Agent

from useevents.collection.mephisto_runs.database import StudyMephistoDB
from useevents.collection.store.changes import verdicts_by_claim

AGENT_STATUSES = {
    None: AgentState.STATUS_EXPIRED,
    "pending": AgentState.STATUS_COMPLETED,
    "approved": AgentState.STATUS_APPROVED,
    "set_aside": AgentState.STATUS_SOFT_REJECTED,
    "rejected": AgentState.STATUS_REJECTED,
}


def settle_agent(agent: Agent, verdict: str | None) -> None:
    """Give an agent and its unit the status that a verdict stands for; None means that nothing came."""
    agent.update_status(AGENT_STATUSES[verdict])
    agent.get_unit().sync_status()


def stale_claims(db: StudyMephistoDB) -> dict[int, str]:
    """The verdicts of submitted claims that Mephisto lacks, or has with another status."""
    known, submitted = db.statuses_by_claim(), verdicts_by_claim(db.study)
    return {
        claim: verdict for claim, verdict in submitted.items() if known.get(claim) != AGENT_STATUSES[verdict]
    }
