"""What events give to ask: their outcome, their requirements, and the facts that they state."""

from collections.abc import Iterator, Sequence
from random import Random
from typing import NamedTuple

from useevents.events import Event, Role
from useevents.training.tasks.action_questions import action_questions
from useevents.training.tasks.environment_questions import element_question, fact_question, is_answer
from useevents.training.tasks.examples import Question
from useevents.training.tasks.mentions import mentions
from useevents.training.tasks.playthroughs import Move
from useevents.training.tasks.scenes import Setting, scene_of
from useevents.world.actions import play_event
from useevents.world.effects import apply_event, stage_event
from useevents.world.nodes import split_attributes
from useevents.world.state import plain
from useevents.world.triples import Triple

OWN_PHRASE_ODDS = 2
"""In training an event is asked for by its phrase this many times for each "use x with y"."""


class Staging(NamedTuple):
    event: Event
    missing: tuple[Role, str] | None = None
    """A required attribute that is withheld, so that the event is refused."""


def stagings(events: Sequence[Event]) -> Iterator[Staging]:
    """Each event as it is, and again without one of its requirements if it has any."""
    for event in events:
        yield Staging(event)
        if requirements := _requirements(event):
            yield Staging(event, Random(event.id).choice(requirements))


def _requirements(event: Event) -> list[tuple[Role, str]]:
    """Those whose absence a scene can show: GameText has no flags, and a "sharp knife" is never blunt."""
    return [
        (role, attribute)
        for role, thing in event.objects.items()
        for attribute in split_attributes(thing.attributes)[1]
        if not mentions(f"{thing.name} {thing.description}", attribute)
    ]


def event_questions(
    setting: Setting, staging: Staging, random: Random, *, training: bool
) -> tuple[Question, Question]:
    """The update question and the narration question."""
    event = staging.event
    world, keys = stage_event(setting.world, setting.actor, event)
    if staging.missing:
        role, attribute = staging.missing
        others = tuple(other for other in world[keys[role]].attributes if other != attribute)
        world.change(keys[role], attributes=others)
    outcome = play_event(world, setting.actor, event, keys)
    plainly = "use " + " with ".join(world[node_id].label for node_id in keys.values())
    # "Use door" does not say whether it is kicked or opened, so an action on one object goes by its phrase.
    wordings = (*[event.phrase] * OWN_PHRASE_ODDS, plainly) if training and event.secondary else ()
    return action_questions(
        Move(setting._replace(world=world), event.phrase, outcome),
        scene_of(world, setting.actor, setting.history),
        random,
        alternate=_alternate(event) if outcome.ok else None,
        wordings=wordings,
    )


def _alternate(event: Event) -> str | None:
    """Not one that a machine drafted and nobody touched."""
    return None if event.provenance and event.provenance.alternate == "draft" else event.alternate


def event_fact(task: str, setting: Setting, event: Event, random: Random) -> Question | None:
    """For AddObjectContains, what the event leaves in what. For ObjectsAttributes, an attribute it names."""
    staged, keys = stage_event(setting.world, setting.actor, event)
    after = staged.copy()
    keys = apply_event(after, setting.actor, event, keys)
    facts = [
        (world, world[node_id]) for world in (staged, after) for node_id in keys.values() if node_id in world
    ]
    for world, node in random.sample(facts, len(facts)):
        if node.attributes if task == "ObjectsAttributes" else is_answer(task, world, node):
            there, scene = setting._replace(world=world), scene_of(world, setting.actor, setting.history)
            if task != "ObjectsAttributes":
                return element_question(task, node, there, scene)
            answer = Triple(node.label, "HAS_ATTRIBUTE", plain(random.choice(node.attributes)))
            return fact_question(answer, there, scene)
    return None
