"""Seeded splits in which the objects of `unseen` are nowhere in `train`."""

import heapq
import random
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from useevents.converters.names import name_key
from useevents.errors import UserError
from useevents.events import Event

SPLITS = ("train", "valid", "test", "unseen", "partly_unseen")
FULL_SIZE = 500
"""Events in each of valid, test and unseen, from 10,000 events up."""

Pair = tuple[str, str]


class Cast(NamedTuple):
    """All that splitting needs of an event: its two objects, and the other names in its outcome."""

    id: str
    pair: Pair
    made: tuple[str, ...]

    @classmethod
    def of(cls, event: Event) -> "Cast":
        first, second = sorted([name_key(event.primary.name), name_key(event.secondary.name)])
        made = {name_key(thing.name) for thing in event.final or ()} - {first, second}
        return cls(event.id, (first, second), tuple(made))


def split_events(events: Iterable[Event], seed: int) -> dict[str, list[Event]]:
    """The five splits. They depend on the events and the seed, not on the events' order."""
    listed = list(events)
    splits = split_indices([Cast.of(event) for event in listed], seed)
    return {name: [listed[index] for index in indices] for name, indices in splits.items()}


def split_indices(casts: list[Cast], seed: int) -> dict[str, list[int]]:
    """Each split as positions in `casts`, in order of id."""
    if repeated := [name for name, count in Counter(cast.id for cast in casts).items() if count > 1]:
        raise UserError(f"Two events have the id '{repeated[0]}'. Run 'useevents clean' on the file first.")
    order = sorted(range(len(casts)), key=lambda index: casts[index].id)
    random.Random(str(seed)).shuffle(order)
    groups: dict[Pair, list[int]] = defaultdict(list)
    for index in order:
        groups[casts[index].pair].append(index)

    size = min(FULL_SIZE, (len(casts) + 10) // 20)
    counts = {pair: len(indices) for pair, indices in groups.items()}
    held_out = _held_out(counts, {name for cast in casts for name in cast.made}, size)
    seen, partly, unseen = (
        [pair for pair in groups if sum(name in held_out for name in pair) == count] for count in range(3)
    )
    both = [index for pair in unseen for index in groups[pair]]
    splits = {
        "valid": both[2 * size :],  # Whole objects are held out, so there may be a few events too many.
        "test": both[size : 2 * size],
        "unseen": both[:size],
        "partly_unseen": [index for pair in partly for index in groups[pair]],
    }
    # One pair for each object that partly_unseen counts on being seen is the last to leave train.
    needed = {name for pair in partly for name in pair}
    anchors = set({name: pair for pair in seen for name in pair if name in needed}.values())
    remaining = [groups[pair] for pair in sorted(seen, key=anchors.__contains__)]
    for name in ("valid", "test"):
        splits[name] += _take(remaining, size - len(splits[name]))
    splits["train"] = [index for group in remaining for index in group]
    return {name: sorted(splits[name], key=lambda index: casts[index].id) for name in SPLITS}


def _take(groups: list[list[int]], count: int) -> list[int]:
    """Remove `count` events from `groups`, dividing a pair's events only if whole pairs do not add up."""
    taken: list[int] = []
    for group in groups:
        if len(taken) + len(group) <= count:
            taken += group
            group.clear()
    for group in groups:
        while group and len(taken) < count:
            taken.append(group.pop())
    return taken


def _held_out(counts: Mapping[Pair, int], made: set[str], size: int) -> set[str]:
    """Objects that share about `size` events, or fewer if that would cost train half of the data."""
    wanted = size
    while wanted:
        held_out = _peel(counts, made, wanted)
        inside = sum(count for pair, count in counts.items() if held_out.issuperset(pair))
        touched = sum(count for pair, count in counts.items() if not held_out.isdisjoint(pair))
        if inside <= 3 * size and 2 * touched <= sum(counts.values()):
            return held_out
        wanted //= 2
    return set()


def _peel(counts: Mapping[Pair, int], made: set[str], wanted: int) -> set[str]:
    """Hold out everything, then release objects until only `wanted` events lie among the rest.

    The next to go is the object with the smallest share of its events among held-out objects, since it puts
    most into partly_unseen for what it gives to unseen. An object that some event makes is never held out,
    as that event may be in train.
    """
    partners: dict[str, Counter[str]] = defaultdict(Counter)
    for (first, second), count in counts.items():
        partners[first][second] = partners[second][first] = count
    total = {name: others.total() for name, others in partners.items()}
    rank = {name: position for position, name in enumerate(partners)}
    inside = dict(total)  # For each held-out object, its events with held-out objects.
    spare = sum(counts.values()) - wanted

    def entry(name: str) -> tuple[float, int, int, str]:
        return inside[name] / total[name], -total[name], rank[name], name

    def release(name: str) -> int:
        lost = inside.pop(name)
        for other, count in partners[name].items():
            if other in inside:
                inside[other] -= count
                heapq.heappush(queue, entry(other))
        return lost

    queue = sorted(map(entry, partners))
    spare -= sum(release(name) for name in partners if name in made)
    while queue:
        *_, name = popped = heapq.heappop(queue)
        if name not in inside or popped != entry(name):
            continue
        leaving, cost = [name], inside[name]
        if cost == total[name] and name not in partners[name]:
            # Released alone, it would have no event in train, and so would not be seen either.
            partner = min(partners[name], key=inside.__getitem__)
            leaving.append(partner)
            cost += inside[partner] - partners[name][partner]
        if cost <= max(spare, 0):
            spare -= sum(map(release, leaving))
    return set(inside)
