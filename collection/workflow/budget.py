"""The one cap over everything in the ledger."""

from useevents.collection.store.ledger import committed_cents
from useevents.collection.study.folder import Study
from useevents.errors import UserError


def money(study: Study, cents: int) -> str:
    return f"{cents / 100:,.2f} {study.settings.budget.currency}"


def spare_cents(study: Study) -> int:
    """What the budget has left; negative if the cap was lowered below what is committed."""
    return (study.settings.budget.cap_cents or 0) - committed_cents(study)


def can_afford(study: Study, cents: int) -> bool:
    """Ask in the same transaction that enters the cost. With no cap set, nothing that costs is affordable."""
    return cents <= 0 or cents <= spare_cents(study)


def require_room(study: Study, cents: int) -> None:
    if not can_afford(study, cents):
        raise UserError(
            f"That costs {money(study, cents)}, and the budget has "
            f"{money(study, spare_cents(study))} left. Raise budget.cap_cents in study.toml."
        )
