"""Lists with one entry on each line."""

import re
from pathlib import Path

from useevents.converters.columns import column_key
from useevents.converters.records import Row
from useevents.converters.tables import NoHeader, read_cells

_COMMENT = re.compile(r"^[ \t]*#.*|[ \t](#(?!\d)|//).*", re.MULTILINE)
_BULLET = re.compile(r"^([-*•]|\d{1,6}[.)]) +")
_ASIDE = re.compile(r"\w( [-–—] |: )")
_TITLE_WORDS = {
    "address", "addresses", "allowed", "amazon", "annotator", "annotators", "blocked", "code", "contact", "e",
    "email", "emails", "full", "id", "ids", "invite", "item", "items", "label", "list", "login", "mail",
    "mturk", "my", "name", "names", "noun", "nouns", "object", "objects", "of", "our", "participant",
    "participants", "people", "person", "pid", "prolific", "subject", "term", "thing", "things", "title",
    "to", "user", "users", "word", "words", "worker", "workers",
}  # fmt: skip


def read_list(path: Path, no_header: NoHeader) -> list[Row]:
    """The entries of a list that has one on each line and no header, without # comments and bullets."""
    entries = [(where, [*filter(None, cells)]) for where, cells in read_cells(path, _COMMENT)]
    entries = [(where, cells) for where, cells in entries if not cells[0].startswith("#")]
    if entries and (len(first := entries[0][1]) > 1 or _is_title(first[0])):
        raise no_header
    problem = "the line holds more than a name; write one on each line, with # before a comment"
    return [
        Row(where, _BULLET.sub("", cells[0]), problem if cells[1:] or _ASIDE.search(cells[0]) else None)
        for where, cells in entries
    ]


def _is_title(text: str) -> bool:
    return text.endswith(":") or set(column_key(text).split("_")) <= _TITLE_WORDS
