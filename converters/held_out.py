"""Choosing the objects to hold out."""

import heapq
from collections import Counter, defaultdict
from collections.abc import Mapping

Pair = tuple[str, str]


def choose_held_out(counts: Mapping[Pair, int], barred: set[str], size: int) -> set[str]:
    """Objects that share about `size` events, or fewer if that would cost train half of the data."""
    wanted = size
    while wanted:
        held_out = _peel(counts, barred, wanted)
        inside = sum(count for pair, count in counts.items() if held_out.issuperset(pair))
        touched = sum(count for pair, count in counts.items() if not held_out.isdisjoint(pair))
        if inside <= 3 * size and 2 * touched <= sum(counts.values()):
            return held_out
        wanted //= 2
    return set()


def _peel(counts: Mapping[Pair, int], barred: set[str], wanted: int) -> set[str]:
    """Hold out everything, then release objects until only `wanted` events lie among the rest.

    The next to go is the object with the smallest share of its events among held-out objects, since it puts
    most into partly_unseen for what it gives to unseen. A barred object is never held out.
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
    spare -= sum(release(name) for name in partners if name in barred)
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
