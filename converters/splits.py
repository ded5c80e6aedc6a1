"""Seeded splits in which an event never moves, and the objects of `unseen` are nowhere in `train`."""

import hashlib
import random
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from pydantic import BaseModel, field_serializer

from useevents.converters.held_out import Pair, choose_held_out
from useevents.converters.names import name_key
from useevents.errors import UserError
from useevents.events import Event

SPLITS = ("train", "valid", "test", "unseen", "partly_unseen")
FULL_SIZE = 500
"""Events in each of valid, test and unseen, from 10,000 events up."""


class Cast(NamedTuple):
    """All that splitting needs of an event: its objects, and the other names in its outcome.

    An only object is paired with itself, so its event is unseen exactly when it is held out.
    """

    id: str
    pair: Pair
    made: tuple[str, ...]

    @classmethod
    def of(cls, event: Event) -> "Cast":
        first, second = sorted(
            name_key(thing.name) for thing in (event.primary, event.secondary or event.primary)
        )
        made = {name_key(thing.name) for thing in event.final or ()} - {first, second}
        return cls(event.id, (first, second), tuple(made))

    @property
    def names(self) -> tuple[str, ...]:
        return (*self.pair, *self.made)


class Placement(BaseModel):
    """What has been settled for good. It outlasts the events, which may be withdrawn and come back."""

    splits: dict[str, str] = {}
    """By event id."""
    held_out: set[str] = set()
    seen: set[str] = set()
    """Objects that can no longer be held out. Both sets hold digests, so that they keep nobody's words."""

    @field_serializer("held_out", "seen")
    def _in_order(self, digests: set[str]) -> list[str]:
        return sorted(digests)

    @classmethod
    def of(cls, splits: Mapping[str, Sequence[Cast]]) -> "Placement":
        """As far as the splits themselves show it."""
        trained = {name for cast in splits["train"] for name in cast.names}
        apart = {
            name for split in ("unseen", "partly_unseen") for cast in splits[split] for name in cast.pair
        }
        everything = {name for casts in splits.values() for cast in casts for name in cast.names}
        return cls(
            splits={cast.id: split for split, casts in splits.items() for cast in casts},
            held_out=set(map(_digest, apart - trained)),
            seen=set(map(_digest, everything - (apart - trained))),
        )

    def leaks(self, cast: Cast) -> bool:
        """Whether an event has been given objects that do not belong in its split."""
        split = self.splits.get(cast.id)
        if split == "unseen":
            return not self.seen.isdisjoint(map(_digest, cast.pair))
        return split == "train" and not self.held_out.isdisjoint(map(_digest, cast.names))


@lru_cache(maxsize=1 << 16)
def _digest(name: str) -> str:
    return hashlib.sha256(name.encode()).hexdigest()[:16]


def split_events(events: Iterable[Event], seed: int) -> dict[str, list[Event]]:
    """The five splits, made afresh. They depend on the events and the seed, not on the events' order."""
    listed = sorted(events, key=lambda event: event.id)
    homes = place([Cast.of(event) for event in listed], seed, Placement()).splits
    return {name: [event for event in listed if homes[event.id] == name] for name in SPLITS}


def place(casts: Sequence[Cast], seed: int, kept: Placement) -> Placement:
    """`kept`, and a split for each event that it lacks."""
    if repeated := [name for name, count in Counter(cast.id for cast in casts).items() if count > 1]:
        raise UserError(f"Two events have the id '{repeated[0]}'. Run 'useevents clean' on the file first.")
    old = [cast for cast in casts if cast.id in kept.splits and not kept.leaks(cast)]
    new = sorted(cast for cast in casts if cast.id not in kept.splits)
    random.Random(str(seed)).shuffle(new)
    groups: dict[Pair, list[Cast]] = defaultdict(list)
    for cast in new:
        groups[cast.pair].append(cast)

    size = min(FULL_SIZE, (len(casts) + 10) // 20)
    have = Counter(kept.splits[cast.id] for cast in old)
    names = {name for cast in casts for name in cast.names}
    trained = {name for cast in old if kept.splits[cast.id] == "train" for name in cast.names}
    held_out = {name for name in names if _digest(name) in kept.held_out}
    held_out |= {name for cast in old if kept.splits[cast.id] == "unseen" for name in cast.pair} - trained
    # An object that some event makes is barred too, as that event may be in train.
    barred = {name for name in names if _digest(name) in kept.seen} | trained
    barred |= {name for cast in casts for name in cast.made}
    counts = {pair: len(group) for pair, group in groups.items() if held_out.isdisjoint(pair)}
    held_out |= choose_held_out(counts, barred, max(size - have["unseen"], 0))

    free, partly, unseen = (
        [pair for pair in groups if sum(name in held_out for name in pair) == count] for count in range(3)
    )
    both = [cast for pair in unseen for cast in groups[pair]]
    # Whole objects are held out, so the first time there may be a few events too many for unseen.
    room = len(both) if kept.splits else size
    splits = {
        "train": [],
        "valid": both[2 * room :],
        "test": both[room : 2 * room],
        "unseen": both[:room],
        "partly_unseen": [cast for pair in partly for cast in groups[pair]],
    }
    homes = {cast.pair: kept.splits[cast.id] for cast in sorted(old)}
    for pair in free:
        splits["partly_unseen"] += [cast for cast in groups[pair] if not held_out.isdisjoint(cast.made)]
        groups[pair] = [cast for cast in groups[pair] if held_out.isdisjoint(cast.made)]
        if homes.get(pair) in ("train", "valid", "test"):
            splits[homes[pair]] += groups[pair]
            groups[pair] = []
    # One pair for each object that partly_unseen counts on being seen is the last to leave train.
    needed = {name for pair in partly for name in pair} - trained
    anchors = set({name: pair for pair in free for name in pair if name in needed}.values())
    remaining = [groups[pair] for pair in sorted(free, key=anchors.__contains__)]
    for name in ("valid", "test"):
        splits[name] += _take(remaining, size - have[name] - len(splits[name]))
    splits["train"] += [cast for group in remaining for cast in group]
    return Placement(
        splits=kept.splits | {cast.id: name for name in SPLITS for cast in splits[name]},
        held_out=kept.held_out | set(map(_digest, held_out)),
        seen=kept.seen | set(map(_digest, names - held_out)),
    )


def _take(groups: list[list[Cast]], count: int) -> list[Cast]:
    """Remove `count` events from `groups`, dividing a pair's events only if whole pairs do not add up."""
    taken: list[Cast] = []
    for group in groups:
        if len(taken) + len(group) <= count:
            taken += group
            group.clear()
    for group in groups:
        while group and len(taken) < count:
            taken.append(group.pop())
    return taken
