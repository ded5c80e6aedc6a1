"""Mephisto's view of the results, kept in step with study.db."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import useevents.collection.mephisto_runs.importing

# isort: split
from mephisto.tools.data_browser import DataBrowser

import useevents.collection.mephisto_runs.blueprints
import useevents.collection.mephisto_runs.providers  # noqa: F401
from useevents.collection.mephisto_runs.database import StudyMephistoDB
from useevents.collection.mephisto_runs.statuses import settle_agent, stale_claims
from useevents.collection.study.folder import Study


@contextmanager
def data_browser(folder: str | Path) -> Iterator[DataBrowser]:
    """Mephisto's DataBrowser over a study. Task names are the stages' names."""
    with Study(folder) as study, StudyMephistoDB(study) as db:
        for claim_id, verdict in stale_claims(db).items():
            if agent := db.agent_of(claim_id):
                settle_agent(db, agent, verdict)
        yield DataBrowser(db)
