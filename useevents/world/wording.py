"""How the engine names things, and what it says when an action is done or refused."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from useevents.world.grammar import has_determiner, indefinite_article, is_plural, plural_verb, split_article
from useevents.world.state import Node, plain

_SOMEONE = re.compile(r"(?:Lady|Lord|Mrs?\.|Sir) [A-Z]")
"""Even as an object: a body keeps its name."""
_FROM_A_PLACE = re.compile(r"[A-Z][a-z]+ [a-z]+")
"""As in "Highridge villager", which needs its article."""

DONE = {
    "get": ("You pick up {0}.", "{actor:picks} up {0}."),
    "get from": ("You take {0} from {1}.", "{actor:takes} {0} from {1}."),
    "drop": ("You set down {0}.", "{actor:sets} down {0}."),
    "put in": ("You place {0} in {1}.", "{actor:places} {0} in {1}."),
    "put on": ("You place {0} on {1}.", "{actor:places} {0} on {1}."),
    "give": ("You hand {0} to {1}.", "{actor:hands} {0} to {1}."),
    "steal": ("You slip {0} away from {1}.", "{actor:slips} {0} away from {1}."),
    "caught": (
        "You reach for {0}, but {1:pulls} away.",
        "{actor:reaches} for {0}, but {1:pulls} away.",
    ),
    "wear": ("You put on {0}.", "{actor:puts} on {0}."),
    "wield": ("You take a firm grip on {0}.", "{actor:takes} a firm grip on {0}."),
    "take off": ("You take off {0}.", "{actor:takes} off {0}."),
    "lower": ("You lower {0}.", "{actor:lowers} {0}."),
    "eat": ("You eat {0}.", "{actor:eats} {0}."),
    "drink": ("You drink {0}.", "{actor:drinks} {0}."),
    "hit": ("You land a blow on {0}.", "{actor:lands} a blow on {0}."),
    "miss": ("You swing at {0} and do no harm.", "{actor:swings} at {0}, doing no harm."),
    "pacifist": ("You cannot bring yourself to strike {0}.", ""),
    "hug": ("You wrap your arms around {0}.", "{actor:embraces} {0}."),
    "examine": ("You look closely at {0}.", "{actor:looks} closely at {0}."),
    "go": ("You make your way to {0}.", "{actor:heads} off to {0}."),
    "tired": ("You are too worn out to reach {0}.", ""),
    "use": ("You try {0} on {1}, to no effect.", "{actor:tries} {0} on {1}, to no effect."),
    "used": ("You use {0} on {1}.", "{actor:uses} {0} on {1}."),
    "wait": ("You let a moment pass.", "{actor:lets} a moment pass."),
    "dies": ("{0:falls} dead.", "{0:falls} dead."),
    "die": ("You fall dead.", "{actor:falls} dead."),
}
"""What the actor and an observer read. {0} and {1} are the action's targets, each a `Subject`."""

REFUSED = {
    "unknown": "You do not know how to do that.",
    "incomplete": "You need to say what or whom you mean.",
    "dead": "The dead can do nothing.",
    "missing": "You see no {text} within reach.",
    "not_held": "You are not holding any {text}.",
    "not_inside": "You find no {text} there.",
    "no_path": "No way leads to {text} from here.",
    "already_here": "You are in {0} now.",
    "locked": "The way to {0:is} locked.",
    "not_gettable": "You cannot lift {0}.",
    "not_container": "Nothing can be kept in or on {0}.",
    "not_character": "{0:is} not alive.",
    "not_wearable": "{0} cannot be worn.",
    "not_wieldable": "{0} would make no weapon.",
    "not_food": "{0:is} not fit to eat.",
    "not_drink": "{0:is} not fit to drink.",
    "equipped": "{0} cannot change hands while worn or wielded.",
    "already_equipped": "{0:is} already worn or wielded.",
    "not_equipped": "You are neither wearing nor wielding {0}.",
    "slots_full": "You must put something else away before you can use {0}.",
    "itself": "Nothing can hold itself, not even {0}.",
    "no_space": "There is no space for {0}.",
    "no_use": "You can think of no way to use {0} like that.",
    "broken_rule": "The on_use rule of {0} is malformed.",
    "unmet": "{text}",
}


class Refusal(Exception):
    """An action cannot be done. `reason` is a key of REFUSED."""

    def __init__(self, reason: str, node: Node | None = None, text: str = "") -> None:
        self.reason, self.node, self.text = reason, node, text

    def __str__(self) -> str:
        name = Subject(self.node) if self.node else ""
        return sentence(REFUSED[self.reason].format(name, text=plain(self.text)))


class Subject(NamedTuple):
    """A node in a template. "{0:picks}" gives "the maid picks" or "the rats pick"."""

    node: Node

    def __format__(self, verb: str) -> str:
        name = definite(self.node)
        return f"{name} {plural_verb(verb) if is_many(self.node) else verb}" if verb else name


def is_many(node: Node) -> bool:
    return is_plural(node.name) and not _is_proper(node.name, node.kind, node.prefix)


def definite(node: Node) -> str:
    """“the lantern”, but “Agnes”, “his wife” and “banjo the blacksmith”."""
    return _definite(node.name, node.kind, node.prefix)


@lru_cache(maxsize=1 << 14)
def _definite(name: str, kind: str, prefix: str) -> str:
    bare = _bare(name)
    return bare if _is_proper(name, kind, prefix) or has_determiner(bare) else f"the {bare}"


def _is_proper(name: str, kind: str, prefix: str) -> bool:
    if split_article(name)[0] or kind == "room":
        return False
    if name.partition(" ")[2].startswith("the "):
        return kind == "character" or name[:1].isupper()
    if _SOMEONE.match(name):
        return True
    if _FROM_A_PLACE.fullmatch(name):
        return False
    return kind == "character" and name[:1].isupper() and not prefix.strip()


@lru_cache(maxsize=1 << 14)
def _bare(name: str) -> str:
    return split_article(plain(name).rstrip(". ") or plain(name))[1]


def indefinite(node: Node) -> str:
    """A file's "a" is not trusted, since LIGHT's editor gives it to hay and trousers too."""
    return _indefinite(node.name, node.kind, node.prefix)


@lru_cache(maxsize=1 << 14)
def _indefinite(name: str, kind: str, prefix: str) -> str:
    given, bare = split_article(name)[0] or plain(prefix).lower(), _bare(name)
    if kind != "object" or given == "the" or _is_proper(name, kind, prefix):
        return _definite(name, kind, prefix)
    article = indefinite_article(bare)
    return f"{'some' if given == 'some' and article != 'the' else article} {bare}" if article else bare


def sentence(text: str) -> str:
    return text[:1].upper() + text[1:]


def listed(names: Sequence[str]) -> str:
    if len(names) > 1 and any(", " in name for name in names):
        return f"{'; '.join(names[:-1])}; and {names[-1]}"
    return " and ".join(names) if len(names) < 3 else f"{', '.join(names[:-1])} and {names[-1]}"
