"""How often each kind of outcome comes about, with its hint and without."""

from typing import NamedTuple

from useevents.collection.stages.gaps import EVENTS_COUNTED
from useevents.collection.store.outcome_kinds import latest_outcomes
from useevents.collection.study.folder import Study
from useevents.frontends.hints import HINTS


class HintTally(NamedTuple):
    outcome: str
    followed: int
    hinted: int
    unprompted: int
    others: int


def hint_tallies(study: Study) -> list[HintTally]:
    events, tallies = latest_outcomes(study, EVENTS_COUNTED), []
    for name in HINTS if events else ():
        hinted = [name in event.outcomes for event in events if event.hint == name]
        others = [name in event.outcomes for event in events if event.hint != name]
        tallies.append(HintTally(name.replace("_", " "), sum(hinted), len(hinted), sum(others), len(others)))
    return tallies
