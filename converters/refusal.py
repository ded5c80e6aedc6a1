"""How cleanup gives up on a record."""

import json
from pathlib import Path
from typing import Any, NamedTuple

from useevents.errors import UserError
from useevents.files import atomic_file

REJECTS_SHOWN = 5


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


class Rejects:
    """All are kept as lines, since a whole large file may be refused, and the first few as they are."""

    def __init__(self) -> None:
        self.first: list[Reject] = []
        self._lines: list[bytes] = []

    def __len__(self) -> int:
        return len(self._lines)

    def add(self, reject: Reject) -> None:
        if len(self.first) < REJECTS_SHOWN:
            self.first.append(reject)
        # Half a surrogate pair has no UTF-8 form, and goes back to its JSON escape.
        self._lines.append(json.dumps(reject._asdict(), ensure_ascii=False).encode(errors="backslashreplace"))

    def save(self, path: Path) -> None:
        with atomic_file(path) as file:
            file.writelines(f"{line.decode()}\n" for line in self._lines)

    def nothing_read(self, path: Path, saved: Path) -> UserError:
        more = f" {saved} has all {len(self):,} reasons." * (len(self) > 1)
        return UserError(f"No record of {path} could be used. {str(self.first[0]).rstrip('.')}.{more}")
