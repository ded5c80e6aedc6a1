"""Participants from Prolific: their arrival, their sitting and its end."""

import time
from collections.abc import Mapping

from useevents.collection.prolific.background import Syncing
from useevents.collection.prolific.client import NoEffect, Prolific, RemoteSubmission
from useevents.collection.prolific.listings import fund_places, require_one_service
from useevents.collection.prolific.statuses import state_of
from useevents.collection.providers.farewells import farewell
from useevents.collection.providers.previews import preview_path
from useevents.collection.providers.recruiter import Recruiter
from useevents.collection.providers.terms import (
    FINISHING_A_SITTING,
    PAID_BY_PROLIFIC,
    counted_items,
    sitting_terms,
)
from useevents.collection.stages.registry import stages_of
from useevents.collection.store.hand_backs import has_skips
from useevents.collection.store.listings import Listing, ask_for_sync, listing_by_id, listings
from useevents.collection.store.sittings import Sitting, find_sitting, sitting_by_id
from useevents.collection.store.workers import worker_by_id
from useevents.collection.study.folder import Study
from useevents.collection.study.prolific_settings import PROLIFIC_ID
from useevents.collection.workflow import refusal
from useevents.collection.workflow.admission import is_shut_out
from useevents.collection.workflow.budget import spare_cents
from useevents.collection.workflow.claims import Visit
from useevents.collection.workflow.gates import require_offer
from useevents.collection.workflow.jobs import Job
from useevents.collection.workflow.overtime import resume_sitting
from useevents.collection.workflow.rate_limit import RateLimit
from useevents.collection.workflow.refusal import Refusal, sitting_over
from useevents.collection.workflow.sittings import (
    add_sitting,
    is_half_way,
    live_sittings,
    promised_items,
    update_sitting,
)
from useevents.collection.workflow.workers import ensure_worker, known_worker
from useevents.errors import UserError

# A sitting that ends for one of these has been cut short by the study, not by the participant.
STUDYS_DOING = ("no_work_yet", "complete", "closed", "cap_reached", "not_allowlisted")


class ProlificRecruiter(Recruiter):
    name = "prolific"
    how_pay_arrives = PAID_BY_PROLIFIC
    if_finished = FINISHING_A_SITTING

    def __init__(self, study: Study) -> None:
        super().__init__(study)
        self._rate_limit = RateLimit()
        self._syncing = Syncing(study)

    def jobs(self) -> list[Job]:
        return [self._syncing.job]

    def visit(self, *facts: int | str) -> Visit:
        sitting = find_sitting(self.study, str(facts[0]))
        if sitting is None:
            raise refusal.bad_link()
        return self._visit_of(sitting)

    def before_work(self, visit: Visit) -> None:
        if is_shut_out(visit.worker.standing):
            raise self.turn_away(visit, refusal.blocked())
        if not resume_sitting(self.study, self._sitting(visit).id).takes_work:
            raise self.turn_away(visit, sitting_over())

    def terms(self, visit: Visit) -> list[str]:
        return sitting_terms(self.study, listing_by_id(self.study, self._sitting(visit).listing_id))

    def progress(self, visit: Visit, *, at_work: bool) -> str:
        sitting = self._sitting(visit)
        if at_work:
            return f"Item {sitting.done + 1} of {sitting.items}"
        return f"{sitting.done} of {counted_items(sitting.items)} submitted"

    def turn_away(self, visit: Visit, reason: Refusal) -> Refusal:
        """End the sitting, as waiting would be unpaid. Half or more, cut short by us, pays in full."""
        with self.study.transaction():
            sitting = self._sitting(visit)
            if sitting.takes_work and reason.temporary and reason.cause not in STUDYS_DOING:
                return reason
            if sitting.ending is None and not sitting.is_paid_by_item:
                if sitting.is_finished:
                    reason = Refusal("sitting_done", "That was the last one", "")
                earned = is_half_way(sitting.done, sitting.items) and self._is_cut_short(sitting, reason)
                sitting = update_sitting(
                    self.study,
                    sitting,
                    ending="finish" if sitting.is_finished or earned else "return",
                    ending_cause=reason.cause,
                    ending_title=reason.title,
                )
        return farewell(self.study, sitting)

    def _is_cut_short(self, sitting: Sitting, reason: Refusal) -> bool:
        """By the study. Work has not run out for someone who skipped what is left."""
        if reason.cause == "no_work_yet" and has_skips(self.study, sitting.id):
            return not stages_of(self.study)[sitting.stage].work_left()
        return reason.cause in STUDYS_DOING

    def _sitting(self, visit: Visit) -> Sitting:
        assert visit.sitting_id is not None
        return sitting_by_id(self.study, visit.sitting_id)

    def _visit_of(self, sitting: Sitting) -> Visit:
        if sitting.worker_id is None:
            raise refusal.bad_link()
        return Visit(worker_by_id(self.study, sitting.worker_id), self.name, (sitting.stage,), sitting.id)

    async def enter(self, query: Mapping[str, str]) -> str:
        participant, study_id, submission = (
            query.get(name, "").strip().lower() for name in ("PROLIFIC_PID", "STUDY_ID", "SESSION_ID")
        )
        try:
            return await self.arrive(participant, study_id, submission)
        except Refusal as reason:
            # Prolific's Preview button sends placeholders, or ids that belong to no submission.
            known = listings(self.study)
            shown = [one for one in known if one.remote_id == study_id]
            shown = shown or list({one.stage: one for one in known}.values())
            if reason.cause == "not_confirmed" and "STUDY_ID" in query and shown:
                return preview_path(self.study, shown)
            raise

    async def arrive(self, participant: str, study_id: str, submission: str) -> str:
        """The path of the sitting's own link. Anyone can type these three ids, so Prolific is asked."""
        listing = next((one for one in listings(self.study) if one.remote_id == study_id), None)
        if listing is None or not (PROLIFIC_ID.fullmatch(participant) and PROLIFIC_ID.fullmatch(submission)):
            raise _not_confirmed()
        sitting = find_sitting(self.study, submission)
        if sitting is None or sitting.arrived_at is None:
            self._rate_limit.spend(listing.id)
            remote = await self._confirm(submission)
            if (remote.participant, remote.study_id) != (participant, study_id):
                raise _not_confirmed()
            if state_of(remote.status) != "live":
                raise _never_begun()
            sitting = self._begin(listing, remote)
        visit = self._visit_of(sitting)
        if (sitting.listing_id, visit.worker) != (listing.id, known_worker(self.study, participant)):
            raise _not_confirmed()
        self.before_work(visit)
        return self.path_for(sitting.remote_id)

    async def _confirm(self, submission: str) -> RemoteSubmission:
        try:
            require_one_service(self.study)
            async with Prolific(self.study.settings.prolific) as prolific:
                return await prolific.get(RemoteSubmission, f"submissions/{submission}/")
        except UserError as error:
            if isinstance(error, NoEffect) and error.status in (400, 403, 404):
                raise _not_confirmed() from None
            raise _please_wait() from None

    def _begin(self, listing: Listing, remote: RemoteSubmission) -> Sitting:
        study, stage = self.study, stages_of(self.study)[listing.stage]
        with study.transaction():
            known = find_sitting(study, remote.id)
            if known and known.arrived_at is not None:
                return known
            worker = ensure_worker(study, remote.participant)
            # Prolific gives nobody two places in one study, so an earlier sitting was left before we heard.
            for earlier in live_sittings(study):
                if (earlier.stage, earlier.worker_id) == (stage.name, worker.id):
                    self.turn_away(self._visit_of(earlier), sitting_over())
            spare_items = stage.work_left() - promised_items(study, stage.name, arrived_only=True)
            sitting = known or add_sitting(study, listing, remote.id, remote.status)
            fund_places(study, listing)
            if known is None and (spare_items <= 0 or spare_cents(study) < 0):
                # This may be the place of someone who has left, whose items and money a sync will free.
                self._syncing.hurry()
                raise _please_wait()
            sitting = update_sitting(study, sitting, worker_id=worker.id, arrived_at=time.time())
            visit = self._visit_of(sitting)
            try:
                require_offer(stage, visit)
                if spare_items <= 0:
                    raise refusal.no_work_yet()
                if spare_cents(study) < 0:
                    raise refusal.out_of_budget()
            except Refusal as reason:
                self.turn_away(visit, reason)
                ask_for_sync(study)
            return sitting_by_id(study, sitting.id)


def _not_confirmed() -> Refusal:
    message = "Prolific does not know this submission for this study. Please start from Prolific's own page."
    return Refusal("not_confirmed", "This link is not valid", message, 403)


def _never_begun() -> Refusal:
    message = "Prolific says that it was returned, ran out of time or was submitted before any item was done."
    return Refusal("sitting_over", "This sitting has ended", message, 409)


def _please_wait() -> Refusal:
    return Refusal("confirming", "One moment", "We are confirming your place with Prolific.", 503, True)
