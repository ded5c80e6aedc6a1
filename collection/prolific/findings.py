"""Where the study and Prolific disagree, or wait for the researcher. It reads what the last sync stored."""

import math
import time
from collections.abc import Iterator
from dataclasses import dataclass

from useevents.collection.pay.hourly import DAY
from useevents.collection.prolific.listings import vacant_places
from useevents.collection.prolific.statuses import approves_itself_at
from useevents.collection.store import ledger
from useevents.collection.store.listings import Listing, listings
from useevents.collection.store.sitting_payments import Bonus, amounts_entered_for, unpaid_bonuses
from useevents.collection.store.sittings import Sitting, all_sittings, sitting_counts
from useevents.collection.study.folder import Study
from useevents.collection.workflow.budget import money

WARNING_DAYS = 7
TO_REVIEW = ("bonus_waits", "nears_approval", "unpaid_work")
# In braces, a line that is pasted whole is refused. With | between them, a shell would run the first choice.
_CHOICES = {
    "missing_work": "{approve,return,reject}",
    "rejection_refused": "{approve,return,reject}",
    "paid_by_item": "return",
    "returned_finished": "{keep,withdraw}",
}


@dataclass(frozen=True)
class Finding:
    """`subject` is a Prolific submission's id, a stage or a ledger key."""

    kind: str
    subject: str
    message: str
    is_past: bool = False
    """The money has gone, and nothing is left to do."""

    @property
    def command(self) -> str:
        """What settles it, or leads there."""
        if self.is_past:
            return ""
        if choices := _CHOICES.get(self.kind):
            return f"useevents prolific decide STUDY {self.subject} {choices}"
        if self.kind == "unknown_outcome":
            return f"useevents pay resolve STUDY {self.subject} {{paid,unpaid}}"
        return "useevents review list STUDY" if self.kind in TO_REVIEW else "useevents prolific sync STUDY"


def listing_summaries(study: Study) -> list[dict[str, object]]:
    summaries = []
    for listing in listings(study):
        counts = sitting_counts(study, listing.id)
        summary: dict[str, object] = {
            "stage": listing.stage,
            "id": listing.remote_id,
            "status": "stopped" if listing.is_over else listing.status.lower(),
            "agreed": listing.most_places,
            "open": vacant_places(study, listing),
            "at_work": counts["live"],
            "to_review": counts["awaiting"],
            "approved": counts["approved"],
            "left": counts["left"],
            "rejected": counts["rejected"],
            "note": "You have paused it." if listing.wish == "paused" else listing.hold,
        }
        summaries.append(summary)
    return summaries


def unknown_outcomes(study: Study) -> list[Finding]:
    return [
        Finding("unknown_outcome", bonus.key, _doubt(study, bonus))
        for bonus in unpaid_bonuses(study)
        if bonus.state == "sending"
    ]


def _doubt(study: Study, bonus: Bonus) -> str:
    named = f"A bonus of {money(study, bonus.cents)} on {bonus.submission}"
    if bonus.is_held:
        return (
            f"{named} is due, and an equal one already shows there. If that was for this work, settle it as "
            "paid with 'useevents pay resolve'. If not, say unpaid, and this one is sent."
        )
    return (
        f"{named} was sent {(time.time() - bonus.at) / 60:,.0f} minutes ago, with no answer, and does not "
        "show yet. If it never does, settle it with 'useevents pay resolve'."
    )


def findings(study: Study) -> list[Finding]:
    found = unknown_outcomes(study)
    for listing in listings(study):
        found += _of_listing(study, listing)
    for sitting in all_sittings(study):
        if finding := _of_sitting(study, sitting):
            is_past = sitting.state == "approved" and sitting.withdrawal != "asked"
            found.append(Finding(finding[0], sitting.remote_id, finding[1], is_past))
    return found


def _of_listing(study: Study, listing: Listing) -> Iterator[Finding]:
    if listing.problem:
        yield Finding("sync_failed", listing.stage, listing.problem)
    amounts = amounts_entered_for(study, listing.id)
    # Each entry may be rounded differently there.
    if (excess := listing.charged_cents - sum(amounts)) > len(amounts):
        yield Finding(
            "charged_more",
            listing.stage,
            f"Prolific has charged {money(study, excess)} more than the "
            "ledger holds, as after a bonus or a raise made on its site. Lower budget.cap_cents by as much.",
        )


def _of_sitting(study: Study, sitting: Sitting) -> tuple[str, str] | None:
    work = f"{sitting.done} of its {sitting.items} items"
    days = max(0, math.floor((approves_itself_at(sitting) - time.time()) / DAY))
    clock = f"Prolific pays it in full in {days} days"
    if sitting.withdrawal == "asked":
        return "returned_finished", (
            "It was finished and then returned, which may withdraw it, so its work is kept out of use. "
            "Ask the participant on Prolific, then decide: keep, or withdraw."
        )
    if sitting.state == "missing":
        return "not_on_prolific", f"The study has {work}, and Prolific no longer knows it. Ask its support."
    if sitting.state == "rejected" and sitting.rejected < sitting.done:
        return "unpaid_work", "It was rejected on Prolific's site, but not all of its work is rejected here."
    if sitting.state == "approved" and ledger.entry_state(study, sitting.items_key) in ledger.SENT:
        return "paid_both_ways", "It was approved on Prolific's site after its items were paid as a bonus."
    if sitting.state == "approved" and not sitting.is_finished:
        return "missing_work", f"It has been paid in full, and the study has {work}."
    if sitting.state == "left" and sitting.pending and sitting.outcome is None and not sitting.takes_work:
        return "bonus_waits", f"It was left with {work}, which are paid once you have reviewed them."
    if sitting.state != "awaiting" or sitting.outcome in ("approved", "rejected"):
        return None
    decide = "Its return has been asked for." if sitting.return_requested else "Decide what becomes of it."
    if sitting.rejection_reason and sitting.rejected == sitting.done:
        why = "Prolific refused its rejection" if sitting.problem else "Its rejection was taken back"
        asked = " Its return has been asked for." if sitting.return_requested else ""
        return "rejection_refused", (
            f"{why}, and {clock}.{asked} Decide: return asks them to give it back, approve pays it, and "
            f"reject tries again, as once Prolific's support has raised its limit. {sitting.problem}"
        ).strip()
    if sitting.outcome == "by_item":
        return "paid_by_item", f"It timed out and its items were paid as a bonus, yet {clock}. {decide}"
    if not sitting.is_finished:
        return "missing_work", f"Prolific says that it is done, and the study has {work}. {clock}. {decide}"
    if days < WARNING_DAYS:
        return "nears_approval", f"{clock}. Items that wait for review: {sitting.pending}."
    return None
