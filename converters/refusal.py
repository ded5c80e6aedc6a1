"""How cleanup gives up on a record."""

from typing import Any, NamedTuple

from useevents.errors import UserError


class Refusal(UserError):
    """A record has a mistake that cannot be repaired without guessing. The message is the reason."""


class Reject(NamedTuple):
    """A refused record, kept as it was written."""

    id: str | None
    reason: str
    where: str
    record: Any
