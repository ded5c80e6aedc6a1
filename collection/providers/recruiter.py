"""How people reach a study: the side of a provider that faces workers."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from functools import lru_cache
from typing import ClassVar

from itsdangerous import BadData, URLSafeSerializer

from useevents.collection.study.folder import Study
from useevents.collection.workflow import refusal
from useevents.collection.workflow.admission import require_good_standing
from useevents.collection.workflow.claims import Visit, reward_for
from useevents.collection.workflow.jobs import Job

LINKS_REMEMBERED = 4096


class Recruiter(ABC):
    """Serves the pages under /<name>. `name` is also its Mephisto provider type."""

    name: ClassVar[str]
    how_pay_arrives: ClassVar[str]
    if_finished: ClassVar[str]
    """What "Finish for now" leads to."""

    def __init__(self, study: Study) -> None:
        self.study = study
        self._signer = URLSafeSerializer(study.secret, salt=self.name)
        # Every request brings its link. Only the signature is remembered, never whether it still holds.
        self._facts_in = lru_cache(LINKS_REMEMBERED)(self._signer.loads)

    @property
    def entry_path(self) -> str:
        return f"/{self.name}/open"

    def path_for(self, *facts: int | str) -> str:
        """A link that only this study can make."""
        return f"{self.entry_path}#{self._signer.dumps(facts)}"

    def admit(self, token: str) -> Visit:
        try:
            return self.visit(*self._facts_in(token))
        except BadData:
            raise refusal.bad_link() from None

    @abstractmethod
    def visit(self, *facts: int | str) -> Visit:
        """The visit that a genuine link stands for; raises a Refusal if it no longer holds."""

    async def enter(self, query: Mapping[str, str]) -> str:
        """The path of the link for someone whom the provider sends to /<name>."""
        raise refusal.bad_link()

    def before_work(self, visit: Visit) -> None:
        """Raise a Refusal if the visit should neither get items nor hand any in."""
        require_good_standing(visit.worker)

    def rewards(self, visit: Visit) -> dict[str, int]:
        """The pay for one item of each stage."""
        return {stage: reward_for(self.study, visit, stage) for stage in visit.stages}

    @abstractmethod
    def terms(self, visit: Visit) -> list[str]:
        """What the consent page promises."""

    @abstractmethod
    def progress(self, visit: Visit, *, at_work: bool) -> str:
        """The count at the top of each page. `at_work` if the page shows an item."""

    def turn_away(self, visit: Visit, reason: refusal.Refusal) -> refusal.Refusal:
        """What to tell a visitor for whom the study has no work."""
        return reason

    def jobs(self) -> list[Job]:
        """What the provider needs done in the background while the study is served."""
        return []
