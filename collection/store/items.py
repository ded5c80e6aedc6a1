"""Items: events in the making."""

from collections import Counter
from dataclasses import dataclass
from typing import Literal, get_args

from useevents.collection.store.database import Database
from useevents.collection.store.redos import KEPT_FOR_AUTHOR
from useevents.errors import UserError
from useevents.events import Kind

ItemState = Literal["narration_review", "drafting", "grounding", "grounding_review", "usable", "dropped"]
ITEM_STATES: tuple[ItemState, ...] = get_args(ItemState)
_FREE = (
    f"kind = ? AND state = ? AND wants_grounding AND +id NOT IN {KEPT_FOR_AUTHOR} "
    "AND NOT EXISTS (SELECT 1 FROM claims WHERE item_id = items.id AND claims.state = 'open')"
)


@dataclass(frozen=True)
class Item:
    id: int
    event_id: str
    kind: Kind
    state: ItemState
    groundings_wanted: int
    wants_grounding: bool
    import_digest: str | None


def item_by_id(db: Database, item_id: int) -> Item:
    item = db.record(Item, "SELECT * FROM items WHERE id = ?", item_id)
    if item is None:
        raise UserError(f"There is no event number {item_id}. Search for it under Events.")
    return item


def item_by_event_id(db: Database, event_id: str) -> Item | None:
    return db.record(Item, "SELECT * FROM items WHERE event_id = ?", event_id)


def event_ids(db: Database) -> set[str]:
    return set(db.column("SELECT event_id FROM items"))


def was_imported(db: Database, digest: str) -> bool:
    return db.exists("SELECT 1 FROM items WHERE import_digest = ?", digest)


def next_item_id(db: Database) -> int:
    return max(db.number("SELECT max(id) FROM items"), db.meta("last_item_id") or 0) + 1


def add_item(
    db: Database, item_id: int, event_id: str, kind: Kind, groundings_wanted: int, import_digest: str | None
) -> None:
    db.insert(
        "items",
        id=item_id,
        event_id=event_id,
        kind=kind,
        groundings_wanted=groundings_wanted,
        import_digest=import_digest,
    )


def save_item_state(db: Database, item_id: int, state: ItemState, groundings: int) -> None:
    """A usable item goes on wanting grounding if it was drawn to be grounded twice."""
    db.execute(
        "UPDATE items SET state = ?1, wants_grounding = "
        "(?1 = 'grounding' OR (?1 = 'usable' AND ?2 BETWEEN 1 AND groundings_wanted - 1)) WHERE id = ?3",
        *(state, groundings, item_id),
    )


def item_counts(db: Database) -> Counter[tuple[str, str]]:
    """How many items there are of each kind and state."""
    return Counter({(kind, state): n for kind, state, n in db.rows("SELECT * FROM item_counts")})


def items_in_state(db: Database, state: ItemState, limit: int = -1) -> list[int]:
    """The oldest first."""
    return db.column("SELECT id FROM items WHERE state = ? ORDER BY id LIMIT ?", state, limit)


def items_to_ground_twice(db: Database) -> list[int]:
    return db.column("SELECT id FROM items WHERE groundings_wanted > 1")


def free_item_count(db: Database, kind: Kind, state: ItemState) -> int:
    """Items that want grounding and that nobody holds."""
    return db.number(f"SELECT count(*) FROM items WHERE {_FREE}", kind, state)


def first_free_item(db: Database, kind: Kind, state: ItemState, worker_id: int) -> int | None:
    """The oldest of those that this worker has neither worked on nor skipped."""
    sql = (
        f"SELECT id FROM items WHERE {_FREE} AND NOT EXISTS "
        "(SELECT 1 FROM submissions WHERE item_id = items.id AND +worker_id = ?) AND NOT EXISTS "
        "(SELECT 1 FROM hand_backs WHERE item_id = items.id AND worker_id = ? AND skipped) "
        "ORDER BY id LIMIT 1"
    )
    return db.number(sql, kind, state, worker_id, worker_id) or None


def free_items_known_to(db: Database, kind: Kind, state: ItemState) -> dict[int, int]:
    """By worker, how many of those they have worked on or skipped."""
    return db.pairs(
        f"WITH free AS (SELECT id FROM items WHERE {_FREE}) SELECT worker_id, count(*) FROM ("
        "SELECT worker_id, item_id FROM submissions WHERE item_id IN free AND +worker_id IS NOT NULL UNION "
        "SELECT worker_id, item_id FROM hand_backs WHERE item_id IN free AND skipped) GROUP BY 1",
        *(kind, state),
    )
