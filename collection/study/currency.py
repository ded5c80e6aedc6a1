"""A study's currency, which is fixed from the first amount that it records."""

from useevents.collection.store.database import Database
from useevents.collection.store.ledger import holds_money
from useevents.errors import UserError


def hold_currency(db: Database, currency: str, earlier: str | None = None) -> None:
    """Record it, or refuse it. `earlier` is what study.toml said before, for a study that has no record."""
    if db.meta("currency") == currency:
        return
    with db.transaction():
        recorded = db.meta("currency") or earlier or currency
        if recorded != currency and holds_money(db):
            raise UserError(
                f"This study has recorded money in {recorded}, which cannot be relabelled as {currency}. "
                f'Keep budget.currency = "{recorded}" in study.toml, or make a new study.'
            )
        db.set_meta("currency", currency)
