"""Seeded scripted workers, the truth that they are judged by, and a drafter that errs at a given rate."""

import random
from typing import Any

from benchmarks.starters import STARTERS, own_words
from useevents.collection.reports.review_sheet import compare
from useevents.collection.scripted.work import CarefulWork, careless_answers, right_grounding
from useevents.events import Grounding, Invalid, Narration
from useevents.frontends import grounding_answers, narration_form
from useevents.frontends.narration_variants import EXAMPLES
from useevents.grounding.drafter import Draft, unchanged_grounding

ITEM_CENTS = {"narration": 110, "grounding": 300}
POPULATION = {"careful": 40, "accept-everything": 10, "careless": 4, "copying": 3, "vanishing": 3}
# How often each sort hands in a draft unread, and an empty narration.
UNREAD_DRAFTS = {"careful": 0.1, "accept-everything": 1, "careless": 0.6, "copying": 0.1, "vanishing": 0.1}
EMPTY_NARRATIONS = {"careful": 0.02, "careless": 0.5}
VANISHING_SHARE = 0.25

_STARTERS = {told.narration: good for told, good in STARTERS}
_EXAMPLES = [example for example in EXAMPLES if example.secondary]


def truth(narration: Narration) -> Grounding | Invalid:
    """What someone who reads a narration would answer."""
    return _STARTERS.get(narration.narration) or right_grounding(narration)


def is_right(narration: Narration, answer: Grounding | Invalid | None) -> bool:
    right = truth(narration)
    if answer is None:
        return isinstance(right, Grounding)
    if isinstance(right, Invalid) or isinstance(answer, Invalid):
        return type(right) is type(answer)
    return not any(field.changed for field in compare(narration, right, answer))


def draft_for(narration: Narration, *, is_wrong: bool) -> Draft:
    """A mistake is in an attribute or, where nothing changes, in what is held. No flag looks for either."""
    drafted = truth(narration)
    if isinstance(drafted, Invalid):
        drafted, is_wrong = unchanged_grounding(narration), True
    if is_wrong and narration.kind == "normal":
        first, *others = grounding_answers.listed(drafted, narration)
        drafted = drafted.model_copy(
            update={"final": (first.model_copy(update={"gained": ("smudged",)}), *others)}
        )
    elif is_wrong:
        drafted = drafted.model_copy(update={"held": "both"})
    costs = {"attempts": 1, "prompt_tokens": 0, "completion_tokens": 0}
    return Draft(grounding=drafted, fallback=False, model="scripted", **costs)


class Person:
    """To the product, only an id."""

    def __init__(self, sort: str, rng: random.Random, careful: CarefulWork) -> None:
        self.sort, self.rng, self._careful = sort, rng, careful
        self.id = f"{rng.getrandbits(96):024x}"

    def vanishes(self) -> bool:
        return self.sort == "vanishing" and self.rng.random() < VANISHING_SHARE

    def answers(self, task: dict[str, Any]) -> dict[str, Any]:
        rng = self.rng
        if task["form"] == "grounding":
            narration = Narration.model_validate(task["narration"])
            unread = rng.random() < UNREAD_DRAFTS[self.sort]
            return (
                careless_answers(task)
                if unread
                else grounding_answers.answers_for(truth(narration), narration)
            )
        if self.sort == "copying":
            return narration_form.answers_for(rng.choice(_EXAMPLES)) | {
                "primary": task["offered"][0]["name"],
                "secondary_name": "borrowed thing",
            }
        if rng.random() < EMPTY_NARRATIONS.get(self.sort, 0):
            return careless_answers(task)
        answers = self._careful.answers(task)
        return answers | {"narration": answers["narration"] + own_words(rng)}


def crowd(seed: int) -> list[Person]:
    sorts, careful = [sort for sort, count in POPULATION.items() for _ in range(count)], CarefulWork()
    return [Person(sort, random.Random(f"{seed} {number}"), careful) for number, sort in enumerate(sorts)]
