"""Reading typed attributes: those required beforehand, and changes such as '+wet, -dry'."""

import re
from collections.abc import Sequence
from functools import lru_cache

from useevents.converters.names import is_typo
from useevents.converters.plain_attributes import opposite_of
from useevents.converters.refusal import Refusal
from useevents.converters.worded_lists import plain_requirements, signed_changes
from useevents.converters.wording import list_items, split_attributes

Attributes = tuple[str, ...]

# Misspelt, these would fail to set LIGHT's flag. Each maps to real words that are one slip away from it.
_FLAG_WORDS = {
    "container": {"contained"},
    "drinkable": {"drainable", "drivable"},
    "edible": set(),
    "gettable": set(),
    "wearable": {"weavable", "weldable"},
    "wieldable": {"weldable", "windable"},
}
_DASH = "[-−–—‐‑]"
_BULLETED = re.compile(rf"(^|\s){_DASH}\s|\A\s*{_DASH}[^+\n]*(\n\s*{_DASH}[^+\n]*)+\s*\Z")


@lru_cache(maxsize=1 << 12)
def required_attributes(field: str, text: str) -> Attributes:
    attributes = split_attributes(plain_requirements(text))
    if negative := [attribute for attribute in attributes if attribute.startswith("-")]:
        raise Refusal(f"{field} has '{negative[0]}'; list only what the object must have beforehand")
    return tuple(dict.fromkeys(map(_flag_spelling, attributes)))


@lru_cache(maxsize=1 << 12)
def attribute_changes(field: str, text: str, required: Attributes) -> tuple[Attributes, Attributes]:
    """The attributes gained and those lost."""
    gained: list[str] = []
    lost: list[str] = []
    sign = "+"
    for item in list_items(signed_changes(text, required)):
        attribute = _flag_spelling(item.lstrip("+-"))
        negated = re.fullmatch(r"(no longer|not) (.+)", item)
        if attribute[0] in "/±":
            raise Refusal(f"{field}: '{item}' could be gained or lost; give it one sign")
        if item[0] in "+-":
            sign = item[0]
            (gained if sign == "+" else lost).append(attribute)
        elif negated and (negated[1] == "no longer" or negated[2] in required):
            lost.append(negated[2])
        elif sign == "-" and (attribute in required or not opposite_of(attribute, lost)):
            raise Refusal(f"{field}: '{item}' could be gained or lost; write +{item} or -{item}")
        else:
            gained.append(attribute)
    if joined := [attribute for attribute in lost if len(list_items(attribute)) > 1]:
        raise Refusal(f"{field}: it is unclear which of '{joined[0]}' is lost; write as in '+sharp, -dull'")
    lost = [_required_spelling(field, attribute, required, lost) for attribute in lost]
    if _BULLETED.search(text) and (unclear := [attribute for attribute in lost if attribute not in required]):
        raise Refusal(
            f"{field}: the dash before '{unclear[0]}' may not be a minus; write as in '+sharp, -dull'"
        )
    kept = [attribute for attribute in required if attribute not in gained]
    lost += [attribute for attribute in kept if opposite_of(attribute, gained)]
    return tuple(dict.fromkeys(gained)), tuple(dict.fromkeys(lost))


def _flag_spelling(attribute: str) -> str:
    for flag, neighbours in _FLAG_WORDS.items():
        if attribute[:1] == flag[0] and attribute not in neighbours and is_typo(attribute, flag):
            return flag
    return attribute


def _required_spelling(field: str, attribute: str, required: Sequence[str], lost: Sequence[str]) -> str:
    """Misspelt, a lost attribute would stay on the object."""
    near = [] if attribute in required else [name for name in required if name not in lost]
    near = [name for name in near if is_typo(attribute, name)]
    if len(near) > 1:
        raise Refusal(f"{field}: '-{attribute}' could mean {' or '.join(near)}; correct its spelling")
    return near[0] if near else attribute
