"""How people reach a study: the side of a provider that faces workers."""

from abc import ABC, abstractmethod
from typing import ClassVar

from aiohttp import web
from itsdangerous import BadData, URLSafeSerializer

from useevents.collection import refusal
from useevents.collection.claims import Claim, Visit
from useevents.collection.study import Study


class Recruiter(ABC):
    """Serves the pages under /<name>/<token>. `name` is also its Mephisto provider type."""

    name: ClassVar[str]

    def __init__(self, study: Study) -> None:
        self.study = study
        self._signer = URLSafeSerializer(study.secret, salt=self.name)

    def path_for(self, *facts: int | str) -> str:
        """A link that only this study can make."""
        return f"/{self.name}/{self._signer.dumps(facts)}"

    def admit(self, token: str) -> Visit:
        try:
            return self.visit(*self._signer.loads(token))
        except BadData:
            raise refusal.bad_link() from None

    @abstractmethod
    def visit(self, *facts: int | str) -> Visit:
        """The visit that a genuine link stands for; raises a Refusal if it no longer holds."""

    def before_work(self, visit: Visit) -> None:
        """Raise a Refusal if the visit should get no more items."""

    def before_late_work(self, visit: Visit, claim: Claim) -> None:
        """Raise a Refusal if work that comes after its time limit could not be paid for."""

    def notice(self, visit: Visit) -> str:
        """A line for the top of an item's page."""
        return ""

    def turn_away(self, visit: Visit, reason: refusal.Refusal) -> refusal.Refusal:
        """What to tell a visitor for whom the study has no work."""
        return reason

    def attach(self, app: web.Application) -> None:
        """Add any routes or background work that the provider needs while the study is served."""
