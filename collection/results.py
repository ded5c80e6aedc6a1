"""Mephisto's view of the results, kept in step with study.db."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import useevents.collection.mephisto_runs.importing

# isort: split
from mephisto.abstractions._subcomponents.agent_state import AgentState
from mephisto.data_model.agent import Agent
from mephisto.tools.data_browser import DataBrowser

import useevents.collection.mephisto_runs.blueprints
import useevents.collection.mephisto_runs.providers  # noqa: F401
from useevents.collection.mephisto_runs.database import StudyMephistoDB
from useevents.collection.study import Study

AGENT_STATUSES = {
    None: AgentState.STATUS_EXPIRED,
    "pending": AgentState.STATUS_COMPLETED,
    "approved": AgentState.STATUS_APPROVED,
    "set_aside": AgentState.STATUS_SOFT_REJECTED,
    "rejected": AgentState.STATUS_REJECTED,
}


def settle_agent(db: StudyMephistoDB, agent: Agent, verdict: str | None) -> None:
    """Give an agent and its unit the status that a verdict stands for; None means that nothing came."""
    agent.update_status(AGENT_STATUSES[verdict])
    agent.get_unit().sync_status()
    db.forget(agent)


def stale_claims(db: StudyMephistoDB) -> dict[int, str]:
    """The verdicts of submitted claims that Mephisto lacks, or has with another status."""
    known = db.statuses_by_claim()
    submitted = db.study.rows("SELECT claim_id, verdict FROM submissions WHERE claim_id IS NOT NULL")
    return {claim: verdict for claim, verdict in submitted if known.get(claim) != AGENT_STATUSES[verdict]}


@contextmanager
def data_browser(folder: str | Path) -> Iterator[DataBrowser]:
    """Mephisto's DataBrowser over a study. Task names are the stages' names."""
    with Study(folder) as study, StudyMephistoDB(study) as db:
        for claim_id, verdict in stale_claims(db).items():
            if agent := db.agent_of(claim_id):
                settle_agent(db, agent, verdict)
        yield DataBrowser(db)
