"""Judging a generated answer. Each metric is a numerator and a denominator, to be summed over examples."""

import re
from collections import Counter

from useevents.training.tasks.catalogue import TASKS
from useevents.training.tasks.examples import Example
from useevents.world.triples import Triple
from useevents.world.updates import apply_update, parse_update
from useevents.world.vocabulary import NO_MUTATION

Ratios = dict[str, tuple[float, float]]

_ARTICLES = {"a", "an", "the"}


def judge(example: Example, answer: str) -> Ratios:
    if TASKS[example.task].group == "narration":
        return {"f1": (word_f1(answer, example.label), 1)}
    if TASKS[example.task].group == "environment":
        exact = _changes(answer) == _changes(example.label)
        return {"exact_match": (exact, 1), "f1": (word_f1(answer, example.label), 1)}
    verdict = apply_update(example.graph, answer)
    wanted, given = _changes(example.label), _changes(answer)
    exact = verdict.parses and given == wanted
    return {
        "exact_match": (exact, 1),
        "triple_f1": (2 * len(given & wanted), len(given) + len(wanted)),
        "parses": (verdict.parses, 1),
        "executes": (verdict.executes, 1),
        "accepted_accuracy" if example.accepted else "refused_accuracy": (exact, 1),
    }


def word_f1(answer: str, label: str) -> float:
    """Word overlap without case, punctuation or articles, like the F1 of ParlAI, which the paper used."""
    given, wanted = (
        Counter(word for word in re.findall(r"[^\W_]+", text.lower()) if word not in _ARTICLES)
        for text in (answer, label)
    )
    shared = (given & wanted).total()
    return 2 * shared / (given.total() + wanted.total()) if shared else 0.0


def trivial_answer(example: Example) -> str:
    """What can be said without learning anything."""
    return NO_MUTATION if TASKS[example.task].group == "update" else f"You {_action(example)}."


def cluster_of(example: Example) -> str:
    """What an example shares with others: its room, or its event, which is staged in many rooms."""
    return _action(example) if TASKS[example.task].source == "use_event" else example.room


def _action(example: Example) -> str:
    """The prompt's action without its actor. For an event, that is its phrase."""
    deed = example.input.rpartition("\n")[2].partition(": ")[2]
    characters = (name for name, edge, kind in example.graph if (edge, kind) == ("IS_TYPE", "character"))
    return min((deed.removeprefix(f"{name} ") for name in characters), key=len, default=deed)


def _changes(text: str) -> set[tuple[bool, Triple]]:
    """An update's lines, in any order. Text that does not parse has none."""
    update = parse_update(text)
    if update is None:
        return set()
    return {(True, triple) for triple in update.added} | {(False, triple) for triple in update.deleted}
