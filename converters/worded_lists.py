"""Lists of attributes that use numbers, arrows or words where commas and signs were asked for.

What has no single reading is left as it is, and so is refused as not plainly an attribute.
"""

import re
from collections.abc import Collection

from useevents.converters.plain_attributes import is_plain_attribute, opposite_of

# A dash is no bullet here, since it may be a minus.
_MARKED_LIST = re.compile(r"\s*(1[.)]|[*•])\s")
_MARK = re.compile(r"(?:^|\s)(?:\d{1,2}[.)]|[*•])\s")
_ITEM = re.compile(r"[^,;\n]+")
_NEEDED = re.compile(r"(?:it )?(?:must|needs to|has to) be (.+)")
_TURNED = re.compile(r"(?:from )?(.+?) ?(?:--?>|=>|→) ?(.+)|from (.+) to (.+)")
_ENDED = re.compile(r"(?:it )?(?:is )?(?:no longer (.+)|not (.+) any ?more)")
_REMOVED = re.compile(r"(?:remove|loses?) (.+)")
_ADDED = re.compile(r"(?:add|gains?|(?:it )?(?:is )?now) (.+)")


def plain_requirements(text: str) -> str:
    """'must be lit' is 'lit'."""
    return _ITEM.sub(lambda item: _named(_NEEDED, item[0]) or item[0], _unmarked(text))


def signed_changes(text: str, required: Collection[str]) -> str:
    """'dull -> sharp' is '-dull, +sharp'."""
    return _ITEM.sub(lambda item: _signed(item[0], required), _unmarked(text))


def _unmarked(text: str) -> str:
    return _MARK.sub(",", text) if _MARKED_LIST.match(text) else text


def _signed(item: str, required: Collection[str]) -> str:
    if turned := _TURNED.fullmatch(_bare(item)):
        old, new = filter(None, turned.groups())
        # In 'colour -> red', what comes first is not lost.
        if is_plain_attribute(new) and (old in required or opposite_of(new, [old])):
            return f"-{old}, +{new}"
    if ended := _named(_ENDED, item):
        return f"no longer {ended}"
    # In 'loses a leg', no attribute is.
    if (removed := _named(_REMOVED, item)) in required:
        return f"-{removed}"
    return f"+{added}" if (added := _named(_ADDED, item)) else item


def _named(pattern: re.Pattern[str], item: str) -> str:
    """The one attribute that the item names in this way, or nothing."""
    match = pattern.fullmatch(_bare(item))
    name = next(filter(None, match.groups())) if match else ""
    return name if name and is_plain_attribute(name) else ""


def _bare(item: str) -> str:
    return " ".join(item.lower().split()).rstrip(".")
