"""Participants from Prolific: their arrival, their sitting and its end."""

import asyncio
import time
from contextlib import suppress

from aiohttp import web

from useevents.collection import refusal
from useevents.collection.claims import Claim, Visit
from useevents.collection.gates import require_good_standing, require_offer
from useevents.collection.pay.ledger import money, spare_cents
from useevents.collection.prolific.client import NoEffect, Prolific, RemoteSubmission
from useevents.collection.prolific.listings import (
    SYNCS_ASKED,
    SYNCS_SERVED,
    Listing,
    ask_for_sync,
    fund_places,
    listing_by_id,
    listings,
    require_one_service,
    sync_lock,
)
from useevents.collection.prolific.settings import PROLIFIC_ID
from useevents.collection.prolific.sittings import (
    LEFT,
    LIVE,
    Sitting,
    add_sitting,
    find_sitting,
    live_sittings,
    promised_items,
    sitting_by_id,
    sitting_over,
    update_sitting,
)
from useevents.collection.prolific.steering import ARRIVAL_PATH, pause
from useevents.collection.prolific.sync import sync, unfinished_listings
from useevents.collection.recruiter import Recruiter
from useevents.collection.refusal import Refusal
from useevents.collection.stages import stages_of
from useevents.collection.study import Study
from useevents.collection.web.guards import RateLimit
from useevents.collection.web.site import repeat
from useevents.collection.workers import ensure_worker, worker_by_id
from useevents.errors import UserError
from useevents.progress import note

POLL_SECONDS = 0.25
PAUSE_ON_EXIT_SECONDS = 2
# A sitting that ends for one of these has been cut short by the study, not by the participant.
STUDYS_DOING = ("no_work_yet", "complete", "closed", "cap_reached", "not_allowlisted")


class ProlificRecruiter(Recruiter):
    name = "prolific"

    def __init__(self, study: Study) -> None:
        super().__init__(study)
        self._rate_limit = RateLimit()
        self._next_sync = 0.0
        self._syncs_asked: int | None = None

    def attach(self, app: web.Application) -> None:
        app.router.add_get(ARRIVAL_PATH, self._redirect_arrival, allow_head=False)
        repeat(app, 0, self._sync_when_due)
        app.on_cleanup.append(self._pause_listings)

    def visit(self, *facts: int | str) -> Visit:
        sitting = find_sitting(self.study, str(facts[0]))
        if sitting is None:
            raise refusal.bad_link()
        visit = self._visit_of(sitting)
        try:
            require_good_standing(visit.worker)
        except Refusal as reason:
            raise self.turn_away(visit, reason) from None
        return visit

    def before_work(self, visit: Visit) -> None:
        if not self._sitting(visit).takes_work:
            raise self.turn_away(visit, sitting_over())

    def before_late_work(self, visit: Visit, claim: Claim) -> None:
        if claim.sitting_id is None or not sitting_by_id(self.study, claim.sitting_id).takes_work:
            raise sitting_over()

    def notice(self, visit: Visit) -> str:
        sitting = self._sitting(visit)
        return f"Item {min(sitting.done + 1, sitting.items)} of {sitting.items}"

    def turn_away(self, visit: Visit, reason: Refusal) -> Refusal:
        """End the sitting, as waiting would be unpaid. Half or more, cut short by us, pays in full."""
        with self.study.transaction():
            sitting = self._sitting(visit)
            if sitting.takes_work and reason.temporary and reason.cause not in STUDYS_DOING:
                return reason
            if sitting.ending is None and sitting.status not in LEFT:
                if sitting.is_finished:
                    reason = Refusal("sitting_done", "That was the last one", "")
                earned = reason.cause in STUDYS_DOING and 2 * sitting.done >= sitting.items
                sitting = update_sitting(
                    self.study,
                    sitting,
                    ending="finish" if sitting.is_finished or earned else "return",
                    ending_cause=reason.cause,
                    ending_title=reason.title,
                )
        return self._farewell(sitting)

    def _farewell(self, sitting: Sitting) -> Refusal:
        listing = listing_by_id(self.study, sitting.listing_id)
        for_items = money(self.study, sitting.done * listing.item_cents)
        bonus = f" You will get a bonus of {for_items} for what you submitted." if sitting.done else ""
        if sitting.status in LEFT:
            message = f"Prolific says that it was returned or ran out of time.{bonus}"
            return Refusal("sitting_over", "This sitting has ended", message)
        site, code = self.study.settings.prolific.participants_site, listing.completion_code
        if sitting.ending == "finish":
            link = (f"{site}/submissions/complete?cc={code}", "Finish on Prolific")
            message = f"Thank you! You have earned the whole reward. Your completion code is {code}."
        else:
            link = (f"{site}/", "Go back to Prolific")
            message = (
                f"Please cancel your participation on Prolific, which does not count against you.{bonus}"
            )
        return Refusal(sitting.ending_cause, sitting.ending_title, message, link=link)

    def _sitting(self, visit: Visit) -> Sitting:
        assert visit.sitting_id is not None
        return sitting_by_id(self.study, visit.sitting_id)

    def _visit_of(self, sitting: Sitting) -> Visit:
        if sitting.worker_id is None:
            raise refusal.bad_link()
        stage = listing_by_id(self.study, sitting.listing_id).stage
        return Visit(worker_by_id(self.study, sitting.worker_id), self.name, (stage,), sitting.id)

    async def _redirect_arrival(self, request: web.Request) -> web.Response:
        participant, study_id, submission = (
            request.query.get(name, "").strip().lower() for name in ("PROLIFIC_PID", "STUDY_ID", "SESSION_ID")
        )
        raise web.HTTPSeeOther(await self.arrive(participant, study_id, submission))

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
            if remote.status not in LIVE:
                raise sitting_over()
            sitting = self._begin(listing, remote)
        if (sitting.listing_id, self._visit_of(sitting).worker.folded_name) != (listing.id, participant):
            raise _not_confirmed()
        if not sitting.takes_work:
            raise self.turn_away(self._visit_of(sitting), sitting_over())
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
            for its_stage, earlier in live_sittings(study):
                if (its_stage, earlier.worker_id) == (stage.name, worker.id):
                    self.turn_away(self._visit_of(earlier), sitting_over())
            spare_items = stage.work_left() - promised_items(study, stage.name, arrived_only=True)
            sitting = known or add_sitting(study, listing, remote.id, remote.status)
            fund_places(study, listing)
            if known is None and (spare_items <= 0 or spare_cents(study) < 0):
                # This may be the place of someone who has left, whose items and money a sync will free.
                self._next_sync = 0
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

    async def _sync_when_due(self) -> None:
        study = self.study
        while time.monotonic() < self._next_sync and study.meta(SYNCS_ASKED) == self._syncs_asked:
            await asyncio.sleep(min(POLL_SECONDS, study.settings.prolific.sync_seconds))
        self._syncs_asked = study.meta(SYNCS_ASKED)
        try:
            if unfinished_listings(study):
                async with Prolific(study.settings.prolific) as prolific:
                    problems = await sync(study, prolific, serving=True)
                study.set_meta(SYNCS_SERVED, self._syncs_asked or 0)
                if problems:
                    raise UserError(problems[0])
        finally:
            self._next_sync = time.monotonic() + study.settings.prolific.sync_seconds

    async def _pause_listings(self, app: web.Application) -> None:
        """Nobody should be sent to a server that has stopped. The next one resumes them."""
        if not any(listing.status == "ACTIVE" for listing in listings(self.study)):
            return
        with suppress(UserError, TimeoutError):
            require_one_service(self.study)
            async with (
                asyncio.timeout(PAUSE_ON_EXIT_SECONDS),
                sync_lock(self.study),
                Prolific(self.study.settings.prolific) as prolific,
            ):
                for listing in listings(self.study):
                    await pause(self.study, prolific, listing)
            note("Recruiting on Prolific is paused until the study is served again.")
            return
        note("Prolific may still be sending people. Run 'useevents prolific pause', or serve again.")


def _not_confirmed() -> Refusal:
    message = "Prolific does not know this submission for this study. Please start from Prolific's own page."
    return Refusal("not_confirmed", "This link is not valid", message, 403)


def _please_wait() -> Refusal:
    return Refusal("confirming", "One moment", "We are confirming your place with Prolific.", 503, True)
