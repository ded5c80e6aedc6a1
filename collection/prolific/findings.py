"""Where the study and Prolific disagree, or wait for the researcher. It reads what the last sync stored."""

import math
import time
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from useevents.collection.pay import ledger
from useevents.collection.pay.reports import DAY
from useevents.collection.prolific.bonuses import unpaid_bonuses
from useevents.collection.prolific.listings import Listing, listings, vacant_places
from useevents.collection.prolific.sittings import APPROVED, AWAITING, LEFT, MISSING, Sitting, sittings_where
from useevents.collection.study import Study

WARNING_DAYS = 7


@dataclass(frozen=True)
class Finding:
    """`subject` is a Prolific submission's id, a stage or a ledger key."""

    kind: str
    subject: str
    message: str


def listing_summaries(study: Study) -> list[dict[str, object]]:
    summaries = []
    for listing in listings(study):
        counts = Counter(
            study.pairs("SELECT status, count(*) FROM sittings WHERE listing_id = ? GROUP BY 1", listing.id)
        )
        summary: dict[str, object] = {
            "stage": listing.stage,
            "id": listing.remote_id,
            "status": "stopped" if listing.is_over else listing.status.lower(),
            "agreed": listing.most_places,
            "open": vacant_places(study, listing),
            "at_work": counts["RESERVED"] + counts["ACTIVE"],
            "to_review": counts[AWAITING],
            "approved": sum(counts[status] for status in APPROVED),
            "left": sum(counts[status] for status in LEFT),
            "rejected": counts["REJECTED"],
            "note": "You have paused it." if listing.wish == "paused" else listing.hold,
        }
        summaries.append(summary)
    return summaries


def unknown_outcomes(study: Study) -> list[Finding]:
    return [
        Finding(
            "unknown_outcome",
            bonus.key,
            f"A bonus of {ledger.money(study, bonus.cents)} on {bonus.submission} was sent "
            f"{(time.time() - bonus.at) / 60:,.0f} minutes ago, with no answer, and does not show yet. If it "
            "never does, settle it with 'useevents pay resolve'.",
        )
        for bonus in unpaid_bonuses(study)
        if bonus.state == "sending"
    ]


def findings(study: Study) -> list[Finding]:
    found = unknown_outcomes(study)
    for listing in listings(study):
        found += _of_listing(study, listing)
    for sitting in sittings_where(study, "t.status NOT IN ('RESERVED', 'ACTIVE')"):
        if finding := _of_sitting(study, sitting):
            found.append(Finding(finding[0], sitting.remote_id, finding[1]))
    return found


def _of_listing(study: Study, listing: Listing) -> Iterator[Finding]:
    if listing.problem:
        yield Finding("sync_failed", listing.stage, listing.problem)
    [(cents, entries)] = study.rows(
        "WITH keys(key) AS (SELECT 'sitting:' || id FROM sittings WHERE listing_id = ?1 UNION ALL "
        "SELECT key FROM sitting_bonuses JOIN sittings t ON t.id = sitting_id WHERE listing_id = ?1) "
        "SELECT total(cents), count(*) FROM keys "
        "CROSS JOIN ledger e ON e.key IN (keys.key, keys.key || ':fee') WHERE +state != 'void'",
        listing.id,
    )
    # Each entry may be rounded differently there.
    if listing.charged_cents > cents + entries:
        yield Finding(
            "charged_more",
            listing.stage,
            f"Prolific has charged {ledger.money(study, listing.charged_cents - int(cents))} more than the "
            "ledger holds, as after a bonus or a raise made on its site. Lower budget.cap_cents by as much.",
        )


def _of_sitting(study: Study, sitting: Sitting) -> tuple[str, str] | None:
    work = f"{sitting.done} of its {sitting.items} items"
    days = max(0, math.floor((sitting.approves_itself_at - time.time()) / DAY))
    clock = f"Prolific pays it in full in {days} days"
    if sitting.status == MISSING:
        return "not_on_prolific", f"The study has {work}, and Prolific no longer knows it. Ask its support."
    if sitting.status == "REJECTED" and sitting.rejected < sitting.done:
        return "unpaid_work", "It was rejected on Prolific's site, but not all of its work is rejected here."
    if sitting.status in APPROVED and ledger.entry_state(study, sitting.items_key) in ("sending", "paid"):
        return "paid_both_ways", "It was approved on Prolific's site after its items were paid as a bonus."
    if sitting.status in APPROVED and not sitting.is_finished:
        return "missing_work", f"It has been paid in full, and the study has {work}."
    if sitting.status in LEFT and sitting.pending and sitting.outcome is None:
        return "bonus_waits", f"It was left with {work}, which are paid once you have reviewed them."
    if sitting.status != AWAITING or sitting.outcome in ("approved", "rejected"):
        return None
    decide = (
        "Its return has been asked for." if sitting.return_requested else "See 'useevents prolific decide'."
    )
    if sitting.outcome == "by_item":
        return "paid_by_item", f"It timed out and its items were paid as a bonus, yet {clock}. {decide}"
    if not sitting.is_finished:
        return "missing_work", f"Prolific says that it is done, and the study has {work}. {clock}. {decide}"
    if days < WARNING_DAYS:
        return "nears_approval", f"{clock}. Items that wait for review: {sitting.pending}."
    return None
