"""For each drafter, how often it fell back and how much workers had to change."""

from typing import NamedTuple

from useevents.collection.drafting.choice import drafter_settings, learned_drafters
from useevents.collection.reports.field_changes import FieldChanges, field_changes_by_drafter
from useevents.collection.store.drafts import DrafterTally, drafter_tallies
from useevents.collection.study.folder import Study
from useevents.grounding.small.adapters import drafter_name


class DrafterReport(NamedTuple):
    name: str
    in_use: bool
    drafts: int
    fallbacks: int
    changes: FieldChanges


def drafter_reports(study: Study) -> list[DrafterReport]:
    in_use, changes = drafter_name(drafter_settings(study)), field_changes_by_drafter(study)
    tallies = {tally.model: tally for tally in drafter_tallies(study)}
    for name in (in_use, *learned_drafters(study)):
        tallies.setdefault(name, DrafterTally(name, 0, 0))
    return [
        DrafterReport(name, name == in_use, drafts, fallbacks, changes.get(name, FieldChanges()))
        for name, drafts, fallbacks in tallies.values()
    ]
