"""The events that planted errors are made of. They are always from the study's own setting."""

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import chain
from random import Random

from useevents.collection.store.events import usable_event
from useevents.collection.store.planted import known_good_items, planted_sources_seen_by
from useevents.collection.store.workers import Worker
from useevents.collection.study.folder import Study
from useevents.converters.names import name_key
from useevents.events import Event

RECENT_SOURCES = 300
FEWEST_OWN_SOURCES = 20


def known_good_pair(study: Study, worker: Worker, rng: Random) -> tuple[Event, Event] | None:
    """One that the worker has not seen, to spoil, and one about other objects, to take wrong text from.

    The study's own were grounded by an allowlisted worker and approved by a person. Given ones fill in.
    """
    seen = set(planted_sources_seen_by(study, worker.id))
    approved = known_good_items(study, worker.id, RECENT_SOURCES)
    own = [item_id for event_id, item_id in approved.items() if event_id not in seen]
    given = study.wording.known_good or (() if study.setting else _starters())
    unseen = [event for event in given if event.id not in seen]
    is_too_few = unseen and len(own) < FEWEST_OWN_SOURCES
    source = rng.choice(unseen) if is_too_few else next(_shuffled_events(study, own, rng), None)
    if source is None:
        return None
    others = chain(rng.sample(given, len(given)), _shuffled_events(study, list(approved.values()), rng))
    names = _names(source)
    return next(((source, other) for other in others if names.isdisjoint(_names(other))), None)


def _shuffled_events(study: Study, item_ids: Sequence[int], rng: Random) -> Iterator[Event]:
    return filter(None, (usable_event(study, item_id) for item_id in rng.sample(item_ids, len(item_ids))))


def _names(event: Event) -> set[str]:
    return {name_key(thing.name) for thing in event.objects.values()}


@cache
def _starters() -> tuple[Event, ...]:
    # Imported here because they are slow to load, and counting a stage's work does without them.
    from useevents.converters.cleanup import clean_file
    from useevents.training.tasks.sources import STARTER_EVENTS

    return tuple(event for event in clean_file(STARTER_EVENTS)[0] if event.kind == "normal")
