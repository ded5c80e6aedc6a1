"""Reading and reviewing a study's results with Mephisto's own calls."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import useevents.collection.mephisto_runs.importing

# isort: split
from mephisto.tools.data_browser import DataBrowser

import useevents.collection.mephisto_runs.blueprints
import useevents.collection.mephisto_runs.providers  # noqa: F401
from useevents.collection.mephisto_runs.reviewing import ReviewingDB
from useevents.collection.study.folder import Study


@contextmanager
def data_browser(folder: str | Path) -> Iterator[DataBrowser]:
    """Mephisto's DataBrowser over a study. Task names are the stages' names."""
    with Study(folder) as study, ReviewingDB(study) as db:
        yield DataBrowser(db)
