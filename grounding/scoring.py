"""How much of a grounding a draft gets right, from 0 to 1."""

import re
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Sequence
from statistics import fmean

from useevents.events import Grounding, Narration, Record, held_roles

Pair = tuple[Narration, Grounding, Grounding]
"""A narration, its draft and the reference."""

_ARTICLES = frozenset({"a", "an", "the", "some"})
_STEM = 4
"""Words are compared by this many letters, so that burnt matches burned."""


class Score(Record):
    """The last three parts are for normal events, and are None where there are none."""

    observer: float
    held: float
    places: float | None
    made_or_gone: float | None
    attributes: float | None

    @property
    def mean(self) -> float:
        return fmean(part for part in self.model_dump().values() if part is not None)

    def with_mean(self) -> dict[str, float | None]:
        return self.model_dump() | {"score": self.mean}


def score_drafts(pairs: Sequence[Pair]) -> Score:
    normal = [pair for pair in pairs if pair[0].kind == "normal"]

    def pooled(facts: Callable[[Narration, Grounding], Iterable[Hashable]]) -> float | None:
        drafted = [(n, fact) for n, (told, draft, _) in enumerate(normal) for fact in facts(told, draft)]
        wanted = [(n, fact) for n, (told, _, known) in enumerate(normal) for fact in facts(told, known)]
        return f1(drafted, wanted) if normal else None

    return Score(
        observer=fmean(f1(words(draft.external), words(wanted.external)) for _, draft, wanted in pairs),
        held=fmean(held_roles(draft) == held_roles(wanted) for _, draft, wanted in pairs),
        places=pooled(places),
        made_or_gone=pooled(made_or_gone),
        attributes=pooled(attribute_changes),
    )


def f1(ours: Iterable[Hashable], theirs: Iterable[Hashable]) -> float:
    first, second = Counter(ours), Counter(theirs)
    total = first.total() + second.total()
    return 2 * (first & second).total() / total if total else 1.0


def words(text: str) -> list[str]:
    return [word for word in re.findall("[a-z]+", text.lower()) if word not in _ARTICLES]


def places(narration: Narration, grounding: Grounding) -> list[tuple[str, str]]:
    """Where the initial objects end up, in words that make two spellings of one place agree."""

    def start(role: str) -> str:
        return "held" if role in held_roles(grounding) else "room"

    if grounding.final is None:
        return [(role, start(role)) for role in narration.objects]
    ends = dict.fromkeys(map(str, narration.objects), "gone")
    for final in grounding.final:
        if final.key in ends:
            same = {"in": "inside", "on": "inside", "wielded": "held"}
            same["original"] = start(final.location.of or final.key)
            ends[final.key] = same.get(final.location.place, final.location.place)
    return list(ends.items())


def made_or_gone(narration: Narration, grounding: Grounding) -> list[tuple[str, str]]:
    """A new object is known by the last word of its name."""
    gone = [("gone", role) for role, place in places(narration, grounding) if place == "gone"]
    made = (final for final in grounding.final or () if final.key not in narration.objects)
    return gone + [("made", "".join(words(final.name)[-1:])[:_STEM]) for final in made]


def attribute_changes(narration: Narration, grounding: Grounding) -> list[tuple[str, str, str]]:
    return [
        (final.key, side, name[:_STEM])
        for final in grounding.final or ()
        if final.key in narration.objects
        for side, names in (("gained", final.gained), ("lost", final.lost))
        for name in names
    ]
