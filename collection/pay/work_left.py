"""The work that the targets will still take, from the shares of it that have been lost so far."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from random import Random

from useevents.collection.store.items import item_counts
from useevents.collection.store.tallies import work_tallies
from useevents.collection.store.yields import second_groundings_wanted, yields
from useevents.collection.study.folder import Study
from useevents.events import KINDS

_TINY = 1e-9
Share = Callable[[int, int], float]
"""The share to expect, given so many of so many."""


@dataclass(frozen=True)
class WorkLeft:
    """Submissions to come in each stage, and how many of them will be paid."""

    items: dict[str, float]
    paid: dict[str, float]
    drafts: float


def as_seen(part: int, whole: int) -> float:
    return part / whole if whole else 0


def by_chance(rng: Random, events_left: int) -> Share:
    """A share that could well come: neither the work so far nor the work to come is a large sample."""

    def draw(part: int, whole: int) -> float:
        if not (whole and events_left):
            return 0
        # First the true share, by Jeffreys' prior, and then what a sample of the work to come makes of it.
        true = rng.betavariate(part + 0.5, max(whole - part, 0) + 0.5)
        return rng.betavariate(true * events_left + _TINY, (1 - true) * events_left + _TINY)

    return draw


class Pipeline:
    """Where the study's items stand, and what has become of its work."""

    def __init__(self, study: Study) -> None:
        self.seen = yields(study)
        self._settings = settings = study.settings
        self._counts = item_counts(study)
        self._wanted = {k: max(0, settings.targets.of(k) - self._counts[k, "usable"]) for k in KINDS}
        self._seconds_wanted = second_groundings_wanted(study)
        self._grounders = len({one.worker_id for one in work_tallies(study) if one.stage == "grounding"})
        self.events_left = sum(self._wanted.values())

    def work_left(self, share: Share) -> WorkLeft:
        seen, counts = self.seen, self._counts

        def kept(lost: int, whole: int) -> float:
            return max(1 - share(lost, whole), 1 / (whole + 1))

        passes = kept(seen.lost_before_grounding, seen.narrations)
        stands = kept(seen.lost_groundings, seen.groundings)
        survives = kept(seen.lost_after_grounding, seen.events + seen.lost_after_grounding)
        narrations = groundings = drafts = 0.0
        for kind, wanted in self._wanted.items():
            to_ground = wanted / survives
            drafted = counts[kind, "grounding"] + counts[kind, "grounding_review"]
            groundings += max(0, to_ground / stands - counts[kind, "grounding_review"])
            drafts += max(0, to_ground - drafted)
            to_pass = to_ground - drafted - counts[kind, "drafting"]
            narrations += max(0, to_pass / passes - counts[kind, "narration_review"])
        groundings += (self.events_left * self._settings.quality.double_share + self._seconds_wanted) / stands
        planted = self._planted(groundings)
        unpaid_narrations = (1 - passes * survives) * share(seen.unpaid_narrations, seen.lost_narrations)
        unpaid_groundings = (1 - stands) * share(seen.unpaid_groundings, seen.lost_groundings)
        return WorkLeft(
            items={"narration": narrations, "grounding": groundings + planted},
            paid={
                "narration": narrations * (1 - unpaid_narrations),
                "grounding": groundings * (1 - unpaid_groundings) + planted,
            },
            drafts=drafts,
        )

    def _planted(self, groundings: float) -> float:
        """At the steady share, not the pilot's, where everyone was new. A newcomer meets about one more."""
        share = self._settings.quality.planted_share
        if not share:
            return 0
        newcomers = math.ceil(groundings / self._settings.grounding.max_per_worker) - self._grounders
        return groundings * share / (1 - share) + max(0, newcomers)
