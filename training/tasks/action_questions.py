"""The four graph-update tasks and the four narration tasks."""

from collections.abc import Sequence
from random import Random

from useevents.training.tasks.examples import HISTORY_KINDS, Question, Scene
from useevents.training.tasks.playthroughs import Move
from useevents.training.tasks.scenes import Setting, action_prompt, named_in, scene_of, with_details
from useevents.world.actions import act, can_act
from useevents.world.choices import invalid_actions
from useevents.world.state import plain
from useevents.world.updates import parse_update
from useevents.world.wording import is_many

OBSERVER_SHARE = 0.2
"""Of the narrations that someone else could see, the share told from that bystander's perspective."""


def invalid_move(setting: Setting, absent: Sequence[str], random: Random) -> Move | None:
    for action in invalid_actions(setting.world, setting.actor, random, absent=absent):
        return Move(setting, action, act(setting.world, setting.actor, action, random))
    return None


def is_knowable(move: Move) -> bool:
    """Whether the input shows all the prose that the update deletes. A death takes a persona with it."""
    text = "\n".join(move.outcome.update)
    update = parse_update(text) if "HAS_PERSONA" in text else None
    return not update or all(triple.edge != "HAS_PERSONA" for triple in update.deleted)


def action_questions(
    move: Move, scene: Scene, random: Random, alternate: str | None = None, wordings: Sequence[str] = ()
) -> tuple[Question, Question]:
    """The update question and the narration question. `scene` is the actor's, before the action."""
    (room, world, actor, history), action, outcome = move
    label, named = world[actor].label, named_in(world, actor, action)
    answers = [*outcome.update, outcome.narration, outcome.external]
    scene = with_details(_without_repeats(scene, answers), world, actor, named)
    prompts = tuple(action_prompt("update", label, text, label) for text in wordings or [action])
    update = Question(room, outcome.ok, scene, named, prompts, ("\n".join(outcome.update),))

    labels = (outcome.narration, plain(alternate)) if alternate else (outcome.narration,)
    # An event's words for a bystander are about one actor, and would read "the rats picks up".
    agrees = not (world.events and is_many(world[actor]))
    if outcome.external and agrees and random.random() < OBSERVER_SHARE:
        bystanders = [
            node.id
            for node in world.children(world[actor].container)
            if node.id != actor and node.id not in outcome.targets and can_act(world, node.id)
        ]
        if bystanders:
            observer, named, labels = random.choice(bystanders), (*named, label), (outcome.external,)
            scene = _without_repeats(scene_of(world, observer, history), answers)
            scene = with_details(scene, world, observer, named)
    prompts = tuple(action_prompt("narration", label, text, scene.player) for text in wordings or [action])
    return update, Question(room, outcome.ok, scene, named, prompts, labels)


def _without_repeats(scene: Scene, answers: Sequence[str]) -> Scene:
    """Start the history after the last step that did the same thing, from which the label could be copied."""
    repeats = [
        position
        for position, (kind, text, _) in enumerate(scene.passages)
        if kind in HISTORY_KINDS
        for answer in answers
        if answer and answer in text
    ]
    return scene._replace(passages=scene.passages[repeats[-1] + 1 :]) if repeats else scene
