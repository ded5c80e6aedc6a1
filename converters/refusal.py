"""How cleanup gives up on a record."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from useevents.errors import UserError
from useevents.files import atomic_file


class Refusal(UserError):
    """A record has a mistake that cannot be repaired without guessing. The message is the reason."""


class Reject(NamedTuple):
    """A refused record, kept as it was written."""

    id: str | None
    reason: str
    where: str
    record: Any

    def __str__(self) -> str:
        return f"{self.where}{f' ({self.id})' if self.id else ''}: {self.reason}"


def save_rejects(rejects: Sequence[Reject], path: Path) -> None:
    with atomic_file(path) as file:
        for reject in rejects:
            line = json.dumps(reject._asdict(), ensure_ascii=False)
            # Half a surrogate pair has no UTF-8 form, and goes back to its JSON escape.
            file.write(line.encode(errors="backslashreplace").decode() + "\n")


def nothing_read(path: Path, rejects: Sequence[Reject], saved: Path) -> UserError:
    more = f" {saved} has all {len(rejects):,} reasons." * (len(rejects) > 1)
    return UserError(f"No record of {path} could be used. {str(rejects[0]).rstrip('.')}.{more}")
