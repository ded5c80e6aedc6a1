"""A dataset's version, its content hash, and how it differs from the version before."""

import hashlib
from collections.abc import Iterable, Mapping
from datetime import date

from pydantic import BaseModel

Digests = Mapping[str, str]
"""By id, a digest of each event's content and split."""


class Release(BaseModel):
    version: int
    content_hash: str
    date: str
    added: list[str] = []
    changed: list[str] = []
    removed: list[str] = []

    def __str__(self) -> str:
        return f"version {self.version} ({self.content_hash[:12]})"

    @property
    def changes(self) -> str:
        return f"{len(self.added):,} added, {len(self.changed):,} changed, {len(self.removed):,} removed"


def content_hash(splits: Mapping[str, Iterable[bytes]]) -> str:
    """SHA-256 over each split's name and the bytes of its JSON lines."""
    content = hashlib.sha256()
    for name, lines in splits.items():
        content.update(f"{name}\n".encode())
        for line in lines:
            content.update(line)
    return content.hexdigest()


def next_release(last: Release | None, before: Digests, now: Digests, content: str) -> Release:
    """The same content keeps its version."""
    if last and last.content_hash == content:
        return last
    return Release(
        version=last.version + 1 if last else 1,
        content_hash=content,
        date=date.today().isoformat(),
        added=sorted(now.keys() - before.keys()),
        changed=sorted(name for name in now.keys() & before.keys() if now[name] != before[name]),
        removed=sorted(before.keys() - now.keys()),
    )
