"""The four graph-update tasks and the four narration tasks."""

from collections.abc import Sequence
from random import Random

from useevents.events import Event
from useevents.training.tasks.examples import HISTORY_KINDS, Question, Scene
from useevents.training.tasks.playthroughs import Move
from useevents.training.tasks.scenes import Setting, action_prompt, named_in, scene_of
from useevents.world.actions import act, can_act, play_event
from useevents.world.choices import invalid_actions
from useevents.world.effects import stage_event
from useevents.world.state import plain

OBSERVER_SHARE = 0.2
"""Of the narrations that someone else could see, the share told from that bystander's perspective."""


def invalid_move(setting: Setting, absent: Sequence[str], random: Random) -> Move | None:
    for action in invalid_actions(setting.world, setting.actor, random, absent=absent):
        return Move(setting, action, act(setting.world, setting.actor, action, random))
    return None


def event_move(setting: Setting, event: Event) -> Move:
    staged, keys = stage_event(setting.world, setting.actor, event)
    return Move(setting._replace(world=staged), event.phrase, play_event(staged, setting.actor, event, keys))


def action_questions(
    move: Move, scene: Scene, random: Random, alternate: str | None = None
) -> tuple[Question, Question]:
    """The update question and the narration question. `scene` is the actor's, before the action."""
    (room, world, actor, history), action, outcome = move
    label, named = world[actor].label, named_in(world, actor, action)
    answers = [*outcome.update, outcome.narration, outcome.external]
    scene = _without_repeats(scene, answers)
    prompt = action_prompt("update", label, action, label)
    update = Question(room, outcome.ok, scene, named, (prompt,), ("\n".join(outcome.update),))

    labels = (outcome.narration, plain(alternate)) if alternate else (outcome.narration,)
    if outcome.external and random.random() < OBSERVER_SHARE:
        bystanders = [
            node.id
            for node in world.children(world[actor].container)
            if node.id != actor and node.id not in outcome.targets and can_act(world, node.id)
        ]
        if bystanders:
            scene = _without_repeats(scene_of(world, random.choice(bystanders), history), answers)
            named, labels = (*named, label), (outcome.external,)
    prompt = action_prompt("narration", label, action, scene.player)
    return update, Question(room, outcome.ok, scene, named, (prompt,), labels)


def _without_repeats(scene: Scene, answers: Sequence[str]) -> Scene:
    """Start the history after the last step that did the same thing, from which the label could be copied."""
    for position in reversed(range(len(scene.passages))):
        kind, text, _ = scene.passages[position]
        if kind in HISTORY_KINDS and any(answer and answer in text for answer in answers):
            return scene._replace(passages=scene.passages[position + 1 :])
    return scene
