"""Copying to a backup what must not go back in time. The study as it last stood is attached as `later`."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from useevents.collection.store.database import DATABASE_FILE, Database
from useevents.collection.store.submissions import ReviewState

# People, money, what Prolific knows, and what has been exported. The totals come after the ledger's triggers.
_WHOLE_TABLES = (
    "workers quiz_tries accepted_rewards barred listings sittings participant_groups ledger ledger_totals "
    "payouts payout_entries sitting_bonuses top_ups splits split_objects releases "
    "consent_texts consents surveyed survey_answers worker_notes"
)
_META = "('dashboard_nonce', 'currency', 'llm_cents', 'url', 'forgot_until')"
_SUBMITTED = "SELECT claim_id FROM main.submissions WHERE claim_id IS NOT NULL"
_LOST = f"later.submissions s JOIN later.claims c ON c.id = s.claim_id WHERE c.id NOT IN ({_SUBMITTED})"


class LaterReview(NamedTuple):
    submission_id: int
    claim_id: int
    verdict: ReviewState
    reason: str


@contextmanager
def attached(db: Database, later: Path) -> Iterator[None]:
    """Tables are replaced whole, which SQLite allows only with the checks off."""
    db.execute("ATTACH ? AS later", str(later / DATABASE_FILE))
    db.execute("PRAGMA foreign_keys = OFF")
    try:
        yield
    finally:
        db.execute("PRAGMA foreign_keys = ON")
        db.execute("DETACH later")


def is_ancestor(db: Database) -> bool:
    """Whether `later` has grown from it, and it has not gone its own way since."""
    return not db.exists(
        "SELECT id, key FROM main.claims EXCEPT SELECT id, key FROM later.claims"
    ) and not db.exists(
        "SELECT id, pseudonym FROM main.workers EXCEPT SELECT id, pseudonym FROM later.workers"
    )


def exports_would_differ(db: Database) -> bool:
    """Whether `later` has withdrawn, erased, edited or exported anything since."""
    return any(
        db.exists(f"{query.format('later')} EXCEPT {query.format('main')}")
        for query in (
            "SELECT id FROM {}.workers WHERE standing = 'withdrawn'",
            "SELECT id FROM {}.workers WHERE name = pseudonym",
            "SELECT id, withdrawal FROM {}.sittings WHERE withdrawal IS NOT NULL",
            "SELECT id, undone_at FROM {}.edits",
            "SELECT version FROM {}.releases",
        )
    )


def lost_submission_count(db: Database) -> int:
    return db.number(f"SELECT count(*) FROM {_LOST}")


def copy_people_and_money(db: Database) -> None:
    for table in _WHOLE_TABLES.split():
        db.execute(f"DELETE FROM main.{table}")
        db.execute(f"INSERT INTO main.{table} SELECT * FROM later.{table}")
    for sql in (
        f"INSERT OR REPLACE INTO main.meta SELECT * FROM later.meta WHERE key IN {_META}",
        # An event's id may have been exported, so it is never given to another.
        "INSERT OR REPLACE INTO main.meta SELECT 'last_item_id', max(coalesce(max(id), 0), "
        "coalesce((SELECT value FROM later.meta WHERE key = 'last_item_id'), 0)) FROM later.items",
        "UPDATE main.claims SET state = 'expired' WHERE state = 'open' "
        "AND id NOT IN (SELECT id FROM later.claims WHERE state = 'open')",
        "DELETE FROM main.late_claims",
        "INSERT INTO main.late_claims SELECT * FROM later.late_claims "
        "WHERE claim_id IN (SELECT id FROM main.claims)",
        "UPDATE main.sittings SET "
        f"lost_items = lost_items + (SELECT count(*) FROM {_LOST} AND c.sitting_id = sittings.id), "
        f"lost_rejected = lost_rejected + (SELECT count(*) FROM {_LOST} AND c.sitting_id = sittings.id "
        "AND s.verdict = 'rejected')",
        # A top-up cannot follow the reviews of work that is lost, so it stays as it is.
        "DELETE FROM main.top_ups WHERE EXISTS (SELECT 1 FROM json_each(covers) WHERE value NOT IN "
        f"(SELECT 'claim:' || claim_id FROM ({_SUBMITTED}) "
        "UNION ALL SELECT 'sitting:' || id FROM main.sittings WHERE NOT lost_items))",
        # Work that is lost is still owed, under a key that no new claim can take.
        "UPDATE main.ledger SET key = 'lost:' || id, state = iif(state = 'reserved', 'owed', state) "
        f"WHERE key IN (SELECT 'claim:' || c.id FROM {_LOST})",
        "UPDATE main.ledger SET key = 'lost:' || id, state = 'void' "
        "WHERE key GLOB 'claim:*' AND key NOT IN (SELECT 'claim:' || id FROM main.claims)",
    ):
        db.execute(sql)


def reviews_since(db: Database) -> list[LaterReview]:
    """Workers' submissions that have another verdict in `later`."""
    return db.records(
        LaterReview,
        "SELECT s.id AS submission_id, claim_id, l.verdict, coalesce((SELECT reason FROM later.reviews "
        "JOIN later.decisions d ON d.id = decision_id WHERE submission_id = l.id AND undone_at IS NULL "
        "ORDER BY d.id DESC), '') AS reason "
        "FROM main.submissions s JOIN later.submissions l USING (claim_id) WHERE s.verdict != l.verdict",
    )


def has_erased_text(db: Database, worker_id: int, mark: str) -> bool:
    sql = "SELECT min(instr(record, ?)) FROM later.submissions WHERE worker_id = ?"
    return db.number(sql, mark, worker_id) > 0
