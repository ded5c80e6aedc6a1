"""Which of a file's columns are read, as what, and which are left out."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from typing import Any

from useevents.errors import UserError

IsColumn = Callable[[str], bool]
MAX_TITLES_SHOWN = 25

_MTURK_PREFIX = re.compile(r"^(input|answer)\.", re.IGNORECASE)
# Columns about the record, and not part of it.
_BOOKKEEPING = {
    "age", "annotator", "at", "author", "batch", "by", "comment", "comments", "count", "created", "date",
    "duration", "feedback", "fields", "flag", "id", "ids", "index", "length", "note", "notes", "participant",
    "rating", "reason", "remark", "remarks", "review", "reviewer", "score", "seconds", "source", "split",
    "status", "time", "timestamp", "unnamed", "url", "version", "worker",
}  # fmt: skip


@lru_cache(maxsize=4096)
def column_key(title: str) -> str:
    """The one spelling of 'Primary Name', 'primaryName', 'Answer.primary.name' and 'Primary name (short)'."""
    title = _MTURK_PREFIX.sub("", unicodedata.normalize("NFKC", title[:300]))
    bare = re.sub(r"(?<=\w)\s+\(\D.*\)\W*$|(?<=\w)\s+\(\d+\W.*\)\W*$", "", title)
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z][a-z]|ID\b|\d)", " ", bare)
    return "_".join(re.findall(r"[^\W_]+", spaced.casefold()))


def is_bookkeeping(key: str) -> bool:
    return not key or not _BOOKKEEPING.isdisjoint(key.split("_"))


def holds_data(value: Any) -> bool:
    return value == value and value not in (None, "", [], {})


def is_prose(value: Any) -> bool:
    return isinstance(value, str) and len(value.split(maxsplit=2)) == 3


def listing(titles: Iterable[str]) -> str:
    titles = [title[:60] for title in titles]
    more = len(titles) - MAX_TITLES_SHOWN
    return ", ".join(titles[:MAX_TITLES_SHOWN]) + (f" and {more:,} more" if more > 0 else "")


def unread(title: str, example: str = "FIELD") -> str:
    """Why a record with data in a column that may matter is refused."""
    return (
        f"'{title}' holds data that would not be read; name its field, as in --column '{title}={example}', "
        f"or leave it out with --column '{title}='"
    )


class Columns:
    """The user's --column THEIRS=OURS options for one file, and then what became of its columns."""

    def __init__(self, options: Iterable[str] = ()) -> None:
        self._mapped: dict[str, str] = {}
        for option in options:
            theirs, equals, ours = option.rpartition("=")
            if not equals or not theirs.strip():
                raise UserError(f"--column '{option}' is not THEIRS=OURS. Write, say, --column 'Word=name'.")
            self._mapped[_exact(theirs)] = column_key(ours)
        self._unmet = set(self._mapped)
        self._cell_keys: dict[str, str] = {}
        self._read: dict[str, None] = {}
        self._ignored: dict[str, None] = {}
        self.remarks: list[str] = []

    def key(self, title: str) -> str:
        """Our spelling of a column; empty for one that is to be left out."""
        return self._mapped.get(self._as_mapped(title), column_key(title))

    def _as_mapped(self, title: str) -> str:
        return _exact(title) if _exact(title) in self._mapped else column_key(title)

    def is_chosen(self, key: str) -> bool:
        return key in self._mapped.values()

    def require_fields(self, is_column: IsColumn, expected: str) -> None:
        if unknown := [ours for ours in self._mapped.values() if ours and not is_column(ours)]:
            raise UserError(f"--column names the field '{unknown[0]}', which is not one of {expected}.")

    @property
    def are_met(self) -> bool:
        return not self._unmet

    def require_met(self, where: object) -> None:
        if self._unmet:
            found = listing(self._read | self._ignored)
            raise UserError(f"{where} has no column '{min(self._unmet)}'. It has: {found}.")

    def cells(self, record: dict[str, Any]) -> Iterator[tuple[str, str, Any]]:
        """The title, key and value of each cell but those that the user left out or chose another for."""
        for title, value in record.items():
            if title not in self._cell_keys:
                self._unmet.discard(mapped := self._as_mapped(title))
                is_taken = mapped not in self._mapped and self.is_chosen(self.key(title))
                self._cell_keys[title] = "" if is_taken else self.key(title)
            if key := self._cell_keys[title]:
                yield title, key, value
            else:
                self.ignore(title, value)

    def read(self, title: str) -> None:
        self._read[title] = None

    def ignore(self, title: str, value: Any) -> None:
        if holds_data(value):
            self._ignored[title] = None

    def summary(self) -> str:
        ignored = [title for title in self._ignored if title not in self._read]
        lines = [f"Read: {listing(self._read)}."] * bool(self._read)
        lines += [f"Ignored: {listing(ignored)}."] * bool(ignored)
        return " ".join([*lines, *self.remarks]) or "Read a plain list, with no header."


@lru_cache(maxsize=4096)
def _exact(title: str) -> str:
    """Unlike a key, this tells Input.name from Answer.name."""
    return " ".join(title.casefold().split())
