"""How varied the objects and verbs are, over every narration that has not been dropped."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field

from useevents.collection.store.items import item_counts
from useevents.collection.store.tallies import objects_and_phrases
from useevents.collection.study.folder import Study

CURVE_POINTS = 60
_ARTICLE = re.compile(r"^(?:an?|the|some) ")
_VERB = re.compile(r"(?:(?:i|you|try to|\w{3,}(?<!p)ly) )*(\w[\w'-]*)")


@dataclass
class Diversity:
    """`growth` has, for each counter, how many different ones the first so many narrations used."""

    narrations: int = 0
    counts: dict[str, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))
    growth: dict[str, list[tuple[float, float]]] = field(
        default_factory=lambda: defaultdict(lambda: [(0, 0)])
    )
    pairs: int = 0


def verb_of(phrase: str) -> str:
    """The first word of an action phrase, after any 'I', 'try to' or adverb."""
    found = _VERB.search(phrase.casefold())
    return found[1] if found else phrase


def object_name(name: str) -> str:
    return _ARTICLE.sub("", name.casefold())


def diversity(study: Study) -> Diversity:
    result, pairs = Diversity(), set()
    kept = sum(count for (_, state), count in item_counts(study).items() if state != "dropped")
    every = max(1, kept // CURVE_POINTS)
    picked, invented, verbs = (
        result.counts[name] for name in ("picked objects", "invented objects", "verbs")
    )

    def add_points() -> None:
        for name, counter in result.counts.items():
            result.growth[name].append((result.narrations, len(counter)))

    for primary, secondary, phrase in objects_and_phrases(study):
        picked[first := object_name(primary)] += 1
        verbs[verb_of(phrase)] += 1
        if secondary is not None:
            invented[second := object_name(secondary)] += 1
            pairs.add((first, second) if first < second else (second, first))
        result.narrations += 1
        if result.narrations % every == 0:
            add_points()
    add_points()
    result.pairs = len(pairs)
    return result
