"""How the engine names things, and what it says when an action is done or refused."""

import re
from collections.abc import Sequence
from functools import lru_cache

from useevents.world.state import Node, plain

_ARTICLE = re.compile(r"(?:the|an?|some) ", re.IGNORECASE)

DONE = {
    "get": ("You pick up {0}.", "{actor} picks up {0}."),
    "get from": ("You take {0} from {1}.", "{actor} takes {0} from {1}."),
    "drop": ("You set down {0}.", "{actor} sets down {0}."),
    "put in": ("You place {0} in {1}.", "{actor} places {0} in {1}."),
    "put on": ("You place {0} on {1}.", "{actor} places {0} on {1}."),
    "give": ("You hand {0} to {1}.", "{actor} hands {0} to {1}."),
    "steal": ("You slip {0} away from {1}.", "{actor} slips {0} away from {1}."),
    "caught": (
        "You reach for {0}, but {1} pulls away.",
        "{actor} reaches for {0}, but {1} pulls away.",
    ),
    "wear": ("You put on {0}.", "{actor} puts on {0}."),
    "wield": ("You take a firm grip on {0}.", "{actor} takes a firm grip on {0}."),
    "take off": ("You take off {0}.", "{actor} takes off {0}."),
    "lower": ("You lower {0}.", "{actor} lowers {0}."),
    "eat": ("You eat {0}.", "{actor} eats {0}."),
    "drink": ("You drink {0}.", "{actor} drinks {0}."),
    "hit": ("You land a blow on {0}.", "{actor} lands a blow on {0}."),
    "miss": ("You swing at {0} and do no harm.", "{actor} swings at {0} and does no harm."),
    "pacifist": ("You cannot bring yourself to strike {0}.", ""),
    "hug": ("You wrap your arms around {0}.", "{actor} embraces {0}."),
    "examine": ("You look closely at {0}.", "{actor} looks closely at {0}."),
    "go": ("You make your way to {0}.", "{actor} heads off to {0}."),
    "tired": ("You are too worn out to reach {0}.", ""),
    "use": ("You try {0} on {1}, to no effect.", "{actor} tries {0} on {1}, to no effect."),
    "used": ("You use {0} on {1}.", "{actor} uses {0} on {1}."),
    "wait": ("You let a moment pass.", "{actor} lets a moment pass."),
    "dies": ("{0} falls dead.", "{0} falls dead."),
    "die": ("You fall dead.", "{actor} falls dead."),
}
"""What the actor and an observer read. {0} and {1} are the action's targets."""

REFUSED = {
    "unknown": "You do not know how to do that.",
    "incomplete": "You need to say what or whom you mean.",
    "dead": "The dead can do nothing.",
    "missing": "There is no {text} within reach.",
    "not_held": "You are not holding any {text}.",
    "not_inside": "You find no {text} there.",
    "no_path": "No way leads to {text} from here.",
    "already_here": "You are in {0} now.",
    "locked": "The way to {0} is locked.",
    "not_gettable": "You cannot lift {0}.",
    "not_container": "Nothing can be kept in or on {0}.",
    "not_character": "{0} is not a living being.",
    "not_wearable": "{0} cannot be worn.",
    "not_wieldable": "{0} would make no weapon.",
    "not_food": "{0} is not fit to eat.",
    "not_drink": "{0} is not fit to drink.",
    "equipped": "{0} cannot change hands while worn or wielded.",
    "already_equipped": "{0} is already worn or wielded.",
    "not_equipped": "You are neither wearing nor wielding {0}.",
    "slots_full": "You must put something else away before you can use {0}.",
    "itself": "{0} cannot hold itself.",
    "no_space": "There is no space for {0}.",
    "no_use": "You can think of no way to use {0} like that.",
    "broken_rule": "{0} does not work: its on_use rule is malformed.",
    "unmet": "{text}",
}


class Refusal(Exception):
    """An action cannot be done. `reason` is a key of REFUSED."""

    def __init__(self, reason: str, node: Node | None = None, text: str = "") -> None:
        self.reason, self.node, self.text = reason, node, text

    def __str__(self) -> str:
        name = definite(self.node) if self.node else ""
        return sentence(REFUSED[self.reason].format(name, text=plain(self.text)))


def definite(node: Node) -> str:
    """“the lantern”, but “Agnes” and “banjo the blacksmith”."""
    return _definite(node.name, node.kind)


@lru_cache(maxsize=1 << 14)
def _definite(name: str, kind: str) -> str:
    name = plain(name)
    is_proper = kind == "character" and (name[:1].isupper() or " the " in name)
    return name if is_proper or _ARTICLE.match(name) else f"the {name}"


def indefinite(node: Node) -> str:
    name = plain(node.name)
    if node.kind != "object" or _ARTICLE.match(name):
        return definite(node)
    head = name.partition(" of ")[0]
    is_plural = head.endswith("s") and not head.endswith(("ss", "us"))
    guess = "some" if is_plural else "an" if name.lower().startswith(tuple("aeiou")) else "a"
    return f"{plain(node.prefix) or guess} {name}"


def sentence(text: str) -> str:
    return text[:1].upper() + text[1:]


def listed(names: Sequence[str]) -> str:
    return " and ".join(names) if len(names) < 3 else f"{', '.join(names[:-1])} and {names[-1]}"


def third_person(verb: str) -> str:
    if verb.endswith("sh"):
        return f"{verb}es"
    return f"{verb[:-1]}ies" if verb.endswith("y") else f"{verb}s"
