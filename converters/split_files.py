"""Events divided among the splits, and a folder of them as JSON lines."""

import hashlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from useevents.converters.export_folder import Manifest, export_folder, file_hash, read_manifest
from useevents.converters.releases import Digests, Release, content_hash, next_release
from useevents.converters.splits import SPLITS, Cast, Placement, place
from useevents.errors import UserError
from useevents.event_files import load_events
from useevents.events import Event, content_json


class Entry(NamedTuple):
    """An event in a fraction of the memory that the record takes."""

    cast: Cast
    kind: str
    repaired: bool
    finals: int
    digest: str
    head: bytes
    tail: bytes
    """The line from its provenance on, which many events have in common."""
    extras: tuple[str, ...]

    @classmethod
    def of(cls, event: Event) -> "Entry":
        digest = hashlib.sha256(content_json(event).encode()).hexdigest()[:16]
        line = f"{event.model_dump_json()}\n".encode()
        cut = line.rindex(b',"provenance":')
        head, tail = line[:cut], _one_copy(line[cut:])
        finals, extras = len(event.final or ()), tuple(extra.name for extra in event.extras)
        return cls(Cast.of(event), event.kind, bool(event.repairs), finals, digest, head, tail, extras)

    @property
    def line(self) -> bytes:
        return self.head + self.tail


@lru_cache(maxsize=1 << 12)
def _one_copy(text: bytes) -> bytes:
    return text


@dataclass(frozen=True)
class Divided:
    splits: dict[str, list[Entry]]
    placement: Placement
    seed: int
    leaking: list[str]
    """The ids of the events left out because their objects no longer suit their split."""

    @property
    def digests(self) -> Digests:
        return {entry.cast.id: f"{name} {entry.digest}" for name in SPLITS for entry in self.splits[name]}

    @property
    def sizes(self) -> str:
        return ", ".join(f"{name} {len(entries):,}" for name, entries in self.splits.items())

    def release_after(self, last: Release | None, before: Digests) -> Release:
        lines = {name: (entry.line for entry in entries) for name, entries in self.splits.items()}
        return next_release(last, before, self.digests, content_hash(lines))

    def write_lines(self, folder: Path) -> None:
        for name, entries in self.splits.items():
            with (folder / f"{name}.jsonl").open("wb") as file:
                file.writelines(entry.line for entry in entries)


def divide(events: Iterable[Event], seed: int, kept: Placement) -> Divided:
    entries = sorted(map(Entry.of, events))
    if not entries:
        raise UserError("There are no events to write. Collect, import or clean some first.")
    placement = place([entry.cast for entry in entries], seed, kept)
    splits: dict[str, list[Entry]] = {name: [] for name in SPLITS}
    leaking = []
    for entry in entries:
        if placement.leaks(entry.cast):
            leaking.append(entry.cast.id)
        else:
            splits[placement.splits[entry.cast.id]].append(entry)
    return Divided(splits, placement, seed, leaking)


def has_splits(folder: Path) -> bool:
    return all(path.is_file() for _, path in _files(folder))


def read_splits(folder: Path) -> Divided:
    """What `split` or `export` wrote, in any release."""
    if not (folder / "train.jsonl").is_file():
        raise UserError(f"{folder} has no train.jsonl. Name a folder made by 'useevents export' or 'split'.")
    splits = {
        name: [*map(Entry.of, load_events(path))] if path.is_file() else [] for name, path in _files(folder)
    }
    placement = Placement.of({name: [entry.cast for entry in splits[name]] for name in SPLITS})
    manifest = read_manifest(folder) or Manifest(kind="splits")
    if stored := manifest.placement:
        placement = stored.model_copy(update={"splits": stored.splits | placement.splits})
    return Divided(splits, placement, manifest.seed or 0, [])


def write_splits(
    events: Iterable[Event], folder: Path, *, seed: int, keep: Path | None = None
) -> tuple[Divided, Release]:
    """Write the five splits as JSON lines. Events that the folder `keep` has stay in their splits."""
    old = read_splits(keep) if keep else None
    divided = divide(events, seed, old.placement if old else Placement())
    if divided.leaking:
        raise UserError(
            f"Event {divided.leaking[0]} has other objects than in {keep}, and would put a held-out object "
            "in train. Give it a new id, or use --afresh."
        )
    earlier = read_manifest(keep or folder)
    if earlier and not old and has_splits(folder):
        old = read_splits(folder)
    release = divided.release_after(earlier.release if earlier else None, old.digests if old else {})
    manifest = Manifest(kind="splits", release=release, seed=seed, placement=divided.placement)
    written = {entry.line for entries in divided.splits.values() for entry in entries}

    def is_written_again(path: Path, _: Path) -> bool:
        try:
            return all(Entry.of(event).line in written for event in load_events(path))
        except UserError:
            return False

    with export_folder(folder, manifest, is_written_again) as new:
        divided.write_lines(new)
    return divided, release


def dataset_version(path: Path) -> dict[str, Any]:
    """What to record of the events in a file or folder. They have no version if changed since the export."""
    if path.is_file():
        return {"version": None, "content_hash": file_hash(path)}
    content = content_hash(
        {name: [file.read_bytes()] if file.is_file() else [] for name, file in _files(path)}
    )
    manifest = read_manifest(path)
    release = manifest.release if manifest else None
    version = release.version if release and release.content_hash == content else None
    return {"version": version, "content_hash": content}


def _files(folder: Path) -> Iterator[tuple[str, Path]]:
    return ((name, folder / f"{name}.jsonl") for name in SPLITS)
