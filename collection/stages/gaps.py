"""Steering narrators towards what the dataset lacks, or what a model has not learned."""

from collections import Counter

from useevents.collection.store.items import item_counts
from useevents.collection.store.outcome_kinds import latest_outcomes
from useevents.collection.study.folder import Study
from useevents.collection.workflow.weak_spots import weak_spots
from useevents.frontends.hints import HINTS

RARE_SHARE = 0.2
EVENTS_COUNTED = 2000
RECOUNT_AFTER = 0.02
"""The change in the number of usable events after which their outcomes are counted again."""


class Gaps:
    def __init__(self, study: Study) -> None:
        self._study = study
        self._counted_at: int | None = None
        self._shares: dict[str, float] = {}

    def hint(self, worker_id: int, one_object: bool) -> str | None:
        """The rarer an outcome, the likelier its hint. Those that a model is weak on are likelier still."""
        study = self._study
        if not study.settings.narration.hints:
            return None
        weights = {name: RARE_SHARE - share for name, share in self._outcome_shares().items()}
        weights |= dict.fromkeys(weak_spots(study).outcomes, 2 * RARE_SHARE)
        names = [name for name in HINTS if weights[name] > 0 and not (one_object and name == "put_inside")]
        random = study.random("hint", worker_id, item_counts(study).total())
        return random.choices(names, [weights[name] for name in names])[0] if names else None

    def spared(self, claim_id: int, names: list[str]) -> set[str]:
        """The objects whose exposure is not counted this time, so that weak ones come up twice as often."""
        weak = weak_spots(self._study).objects
        if not weak or self._study.random("spared", claim_id).random() < 0.5:
            return set()
        return {name for name in names if name.casefold() in weak}

    def _outcome_shares(self) -> dict[str, float]:
        usable = item_counts(self._study)["normal", "usable"]
        if self._counted_at is None or abs(usable - self._counted_at) > RECOUNT_AFTER * usable:
            events = latest_outcomes(self._study, EVENTS_COUNTED)
            counts = Counter(outcome for event in events for outcome in event.outcomes)
            self._counted_at = usable
            self._shares = {name: counts[name] / max(len(events), 1) for name in HINTS}
        return self._shares
