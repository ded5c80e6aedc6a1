"""Training a drafter on a study's approved corrections, and switching to it if it is better."""

import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from useevents.collection.drafting.choice import choose_drafter, chosen_name, drafter_settings
from useevents.collection.drafting.lessons import (
    LESSONS_FILE,
    Lessons,
    delete_what_withdrawn_workers_taught,
    read_lessons,
)
from useevents.collection.store.drafts import draft_of, withdrawn_items
from useevents.collection.store.events import usable_items
from useevents.collection.study.backup import DRAFTERS_FOLDER
from useevents.collection.study.folder import Study
from useevents.errors import UserError
from useevents.events import Event
from useevents.files import atomic_file, atomic_folder
from useevents.grounding.drafter import Drafter
from useevents.grounding.scoring import Score
from useevents.grounding.settings import DrafterSettings
from useevents.grounding.small.built_in import adapt_built_in
from useevents.grounding.trials import run_trial, score_against
from useevents.progress import note

FEWEST_EVENTS = 20
MOST_EVENTS = 5000
_ONE_IN = 5
_FEWEST_HELD_BACK, _MOST_HELD_BACK = 3, 200


@dataclass(frozen=True)
class Learned:
    name: str
    taught: int
    held_back: int
    score: Score
    rival: str
    rival_score: Score | None
    """None if only paid calls could tell."""

    @property
    def is_better(self) -> bool:
        return self.rival_score is not None and self.score.mean > self.rival_score.mean


def learn_from_study(study: Study) -> Learned:
    home = study.folder / DRAFTERS_FOLDER
    home.mkdir(exist_ok=True)
    with study.lock(f"{DRAFTERS_FOLDER}/training.lock", "A drafter is already being trained on this study."):
        delete_what_withdrawn_workers_taught(study)
        events = dict(usable_items(study))
        unfinished = home / "unfinished"
        lessons = _lessons(study, events, unfinished / LESSONS_FILE)
        number = int(study.meta("drafters_learned") or 0) + 1
        name = f"learned-{number}"
        note(f"Learning from {len(lessons.taught):,} events, with {len(lessons.held_back):,} held back.")
        with atomic_folder(home / name) as new:
            adapt_built_in([events[item] for item in lessons.taught], name, unfinished / "progress.pt", new)
            shutil.copy(unfinished / LESSONS_FILE, new)
            rival = chosen_name(study)
            judged_on, rival_score = _try_rival(study, rival, {i: events[i] for i in lessons.held_back})
            score = run_trial(judged_on, Drafter(DrafterSettings(model=str(new)))).score
            study.set_meta("drafters_learned", number)
        shutil.rmtree(unfinished)
        learned = Learned(name, len(lessons.taught), len(judged_on), score, rival, rival_score)
        if learned.is_better:
            choose_drafter(study, name)
        return learned


def _lessons(study: Study, events: dict[int, Event], path: Path) -> Lessons:
    """Those of a run that was stopped, if they all still count, so that it can carry on."""
    if path.exists() and events.keys() >= {*(old := read_lessons(path)).taught, *old.held_back}:
        return old
    withdrawn = withdrawn_items(study)
    items = [item for item in events if item not in withdrawn]
    # An item is held back for good, so no earlier drafter has seen what a later one is compared on.
    is_held_back = {
        i: i % _ONE_IN == study.random("held back", i // _ONE_IN).randrange(_ONE_IN) for i in items
    }
    lessons = Lessons(
        taught=[item for item in items if not is_held_back[item]][-MOST_EVENTS:],
        held_back=[item for item in items if is_held_back[item]][-_MOST_HELD_BACK:],
    )
    if len(items) < FEWEST_EVENTS or len(lessons.held_back) < _FEWEST_HELD_BACK:
        raise UserError(
            f"The study has {len(items)} approved events, too few to learn from and be judged on. "
            f"Approve more groundings first: it takes {FEWEST_EVENTS} or so."
        )
    with atomic_file(path) as file:
        file.write(lessons.model_dump_json())
    return lessons


def _try_rival(study: Study, name: str, held_back: dict[int, Event]) -> tuple[Sequence[Event], Score | None]:
    """A paid endpoint is judged by the drafts that it wrote at the time, so that nothing is spent."""
    settings, events = drafter_settings(study, name), list(held_back.values())
    if not settings.cost(1, 1):
        return events, run_trial(events, Drafter(settings, study.wording.drafter_opening)).score
    drafts = {i: d.grounding for i in held_back if (d := draft_of(study, i)) and d.model == settings.model}
    if len(drafts) < _FEWEST_HELD_BACK:
        return events, None
    events = [held_back[item] for item in drafts]
    return events, score_against(events, list(drafts.values()))
