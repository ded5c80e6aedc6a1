"""Sorting typed actions as the paper's section 4.3.1 does: by their objects, and by their verb."""

import re
from typing import NamedTuple

from useevents.training.tasks.scenes import Setting
from useevents.world.actions import act
from useevents.world.parsing import forgiving_commands
from useevents.world.rules import RULES

_OPENING = re.compile(r"^\s*(i\s+)?((try|attempt|want)\s+to\s+)?", re.IGNORECASE)
_SPEECH = re.compile(r'["“].*')
_NAMED = "_"
# Words that come between or around objects, and name none.
_GAPS = frozenset(
    """a about above across again against along an and apart around aside at away back behind below beneath
    beside between by down for forward from her here him his if in inside into it its me my myself near next
    off on onto out outside over past some that the their them then there this through to together toward
    towards under up upon using with within your yourself""".split()  # noqa: SIM905
)
_MANNER = re.compile(r"\w{3,}ly")


class ActionKind(NamedTuple):
    objects: int
    """0, 1, or 2 for two or more."""
    known_verb: bool
    engine_accepts: bool


def action_kind(setting: Setting, action: str) -> ActionKind:
    action = _OPENING.sub("", action)
    _, world, actor, _ = setting
    verbs = {command.verb for command in forgiving_commands(action, world[actor])}
    objects = 0 if "say" in verbs else min(2, _count_objects(setting, action))
    return ActionKind(objects, not verbs.isdisjoint(RULES), act(world, actor, action).ok)


def _count_objects(setting: Setting, action: str) -> int:
    """By the shape of the sentence, since people also name things that the graph lacks: "knock on door"."""
    _, world, actor, _ = setting
    text = _spaced(_SPEECH.sub("", action))
    # A name may hold a gap of its own, as "ship in a bottle" does.
    names = {_spaced(node.name) for node in world.subtree(world[actor].container)}
    for name in sorted(filter(str.strip, names), key=lambda name: (-len(name), name)):
        text = text.replace(name, f" {_NAMED} ")
    count, before, within_object = 0, "then", False
    for word in text.split():
        if _MANNER.fullmatch(word) and before not in ("the", "a", "my"):
            continue
        is_verb = before == "then" or (before == "and" and word != _NAMED)
        is_object = not is_verb and word not in _GAPS
        count += is_object and (not within_object or before == word == _NAMED)
        # "A bag of the king's gold" is one object.
        within_object = is_object or (within_object and before == "of")
        before = word
    return count


def _spaced(text: str) -> str:
    return " " + " ".join(re.findall(r"[^\W_]+(?:['’-][^\W_]+)*", text.lower())) + " "
