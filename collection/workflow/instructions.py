"""Which instructions go with a piece of work, and taking up changes to the study's wording."""

from functools import lru_cache
from typing import TYPE_CHECKING

from useevents.collection.store.claims import Claim
from useevents.collection.store.instructions import add_version, version_content, version_with_digest
from useevents.collection.study.folder import Study
from useevents.collection.workflow.jobs import Job
from useevents.errors import UserError

# The wording is imported where it is used, since it brings in the engine, which most commands do without.
if TYPE_CHECKING:
    from useevents.collection.study.wording import Instructions

TICK_SECONDS = 0.5


def current_version(study: Study) -> int:
    """Wording gets its number when it is first handed out, so drafts of it that nobody saw leave no trace."""
    wording = study.wording
    return version_with_digest(study, wording.digest) or add_version(
        study, wording.digest, wording.instructions.model_dump_json()
    )


def instructions_in_version(study: Study, version: int) -> "Instructions":
    if (content := version_content(study, version)) is None:
        raise UserError(f"The instructions have no version {version}. 'useevents wording' lists them.")
    return _parsed(content)


def instructions_of(study: Study, claim: Claim) -> "Instructions":
    """As they were when the work was taken, so that a reload shows the version that is recorded."""
    version = claim.instructions_version
    return instructions_in_version(study, version) if version else study.wording.instructions


def wording_job(study: Study) -> Job:
    from useevents.collection.study.wording import read_wording, wording_stamps

    # Read at once, so that there is always wording to go on with.
    _ = study.wording
    seen = None

    async def reload() -> None:
        nonlocal seen
        if (stamps := wording_stamps(study.folder)) == seen:
            return
        seen = stamps
        try:
            study.wording = read_wording(study.folder, study.setting)
        except UserError as error:
            raise UserError(f"{error} The study goes on with its earlier wording.") from None

    return Job(TICK_SECONDS, reload)


@lru_cache(maxsize=8)
def _parsed(content: str) -> "Instructions":
    from useevents.collection.study.wording import Instructions

    return Instructions.model_validate_json(content)
