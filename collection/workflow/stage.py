"""What a stage of work must provide."""

from abc import ABC, abstractmethod
from typing import Any, ClassVar

from pydantic import BaseModel

from useevents.collection.store.claims import Claim, Offer
from useevents.collection.store.workers import Worker
from useevents.collection.study.folder import Study
from useevents.collection.workflow.jobs import Job
from useevents.collection.workflow.refusal import Refusal
from useevents.frontends.forms import Form


class Stage(ABC):
    """One kind of paid work. Its name is also its table in study.toml and its task in Mephisto."""

    name: ClassVar[str]
    has_steps: ClassVar[bool] = False
    """Whether its form changes, by `step`, while it is being filled in."""

    def __init__(self, study: Study) -> None:
        self.study = study

    @abstractmethod
    def work_left(self) -> int:
        """Pieces of work that could be handed out now, not counting those that someone holds."""

    @abstractmethod
    def is_complete(self) -> bool:
        """Whether no more work will come unless the researcher changes something."""

    @abstractmethod
    def offer(self, worker: Worker) -> Offer | None:
        """What this worker would get next. Changes nothing."""

    @abstractmethod
    def form(self, claim: Claim) -> Form[BaseModel]: ...

    @abstractmethod
    def examples(self) -> dict[str, Form[BaseModel]]:
        """For a preview: each kind of form that the study uses, by name. They hold no worker's writing."""

    def work_left_by_worker(self) -> dict[int, int]:
        """For those workers who may not take all of the work that is left, how much they may."""
        return {}

    def has_work_coming(self) -> bool:
        """Whether another stage is about to add to the work that is left."""
        return False

    def later_cents(self) -> int:
        """What later stages will cost for the work so far and one more offer, which the budget keeps."""
        return 0

    def on_claim(self, claim: Claim) -> None:
        """Called in the transaction that opens the claim."""

    def item_for(self, claim: Claim, record: BaseModel) -> int | None:
        """The item that a submission belongs to. Called in the transaction that stores it."""
        return claim.item_id

    def on_submission(self, submission_id: int, claim: Claim, record: BaseModel) -> None:
        """Called in the transaction that stores a submission, before any automatic approval."""

    async def step(self, claim: Claim, answers: object) -> dict[str, Any]:
        """The JSON reply to a form that needs something of the server part-way through."""
        raise Refusal("no_step", "Not understood", "This form has no steps.", 404)

    def jobs(self) -> list[Job]:
        """What the stage needs done in the background while the study is served."""
        return []
