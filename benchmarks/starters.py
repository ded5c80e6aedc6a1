"""What the benchmarks' scripted workers know and write."""

import random

from tests.support.large_study import ENDINGS
from useevents.converters.cleanup import clean_file
from useevents.events import split_event
from useevents.training.tasks.sources import STARTER_EVENTS

STARTERS = [
    split_event(event.model_copy(update={"alternate": None, "uses_context": False}))
    for event in clean_file(STARTER_EVENTS)[0]
]
"""Narrations with their right groundings. Like a draft, none has a second wording."""


def own_words(rng: random.Random) -> str:
    """There are few scripts, so each writer adds two sentences."""
    return "".join(f" {' '.join(map(rng.choice, ENDINGS))}." for _ in range(2))
