"""The objects and outcomes on which a trained model does worst."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from statistics import fmean

from pydantic import Field

from useevents.collection.store.outcome_kinds import latest_outcomes
from useevents.collection.study.folder import Study
from useevents.converters.names import words
from useevents.errors import UserError
from useevents.events import Record

MOST_OBJECTS = 200
_KEY = "weak_spots"


class WeakSpots(Record):
    """Mean losses, the worst first."""

    events: int = 0
    mean: float = 0
    objects: dict[str, float] = Field(default_factory=dict)
    outcomes: dict[str, float] = Field(default_factory=dict)


def weak_spots(study: Study) -> WeakSpots:
    return WeakSpots.model_validate_json(study.meta(_KEY) or "{}")


def save_weak_spots(study: Study, spots: WeakSpots) -> None:
    study.set_meta(_KEY, spots.model_dump_json())


def find_weak_spots(study: Study, losses: Mapping[str, float]) -> WeakSpots:
    """Those above the mean. `losses` are by the events' phrases."""
    by_words = {words(phrase): loss for phrase, loss in losses.items()}
    objects, outcomes, every = defaultdict(list), defaultdict(list), []
    for event in latest_outcomes(study):
        if (loss := by_words.get(words(event.phrase))) is not None:
            every.append(loss)
            objects[event.picked.casefold()].append(loss)
            for outcome in event.outcomes:
                outcomes[outcome].append(loss)
    if not every:
        raise UserError("None of the tasks' valid events is this study's. Build the tasks from its export.")
    mean = fmean(every)
    return WeakSpots(
        events=len(every), mean=mean, objects=_above(mean, objects), outcomes=_above(mean, outcomes)
    )


def _above(mean: float, losses: Mapping[str, Sequence[float]]) -> dict[str, float]:
    worst = sorted(((fmean(each), name) for name, each in losses.items()), reverse=True)
    return {name: loss for loss, name in worst[:MOST_OBJECTS] if loss > mean}
