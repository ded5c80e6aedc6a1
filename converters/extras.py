"""A record's extra fields: a list named extras, or columns named extra_NAME."""

from collections.abc import Mapping
from typing import Any

from useevents.converters.raw_events import nested_value, text_of
from useevents.converters.refusal import Refusal
from useevents.events import MAX_EXTRAS, Extra, one_line

EXTRAS, EXTRA_PREFIX = "extras", "extra_"


def is_extra_column(key: str) -> bool:
    return key == EXTRAS or key.startswith(EXTRA_PREFIX)


def extras_in(record: Mapping[str, Any]) -> tuple[Extra, ...]:
    """Blank ones are left out. `extras` may also be an object of names and values."""
    listed = record.get(EXTRAS)
    if isinstance(listed, str):
        listed = nested_value(EXTRAS, listed) if listed.strip() else None
    if isinstance(listed, list | tuple) and all(_is_pair(one) for one in listed):
        listed = {one["name"]: one["value"] for one in listed}
    if not isinstance(listed, dict | None):
        raise Refusal('extras is not like [{"name": "mood", "value": "calm"}] or {"mood": "calm"}')
    values = (listed or {}) | {
        key.removeprefix(EXTRA_PREFIX): value for key, value in record.items() if key.startswith(EXTRA_PREFIX)
    }
    texts = {
        name: one_line(text_of(f"{EXTRA_PREFIX}{name}", str(value) if isinstance(value, bool) else value))
        for name, value in values.items()
    }
    if len(extras := [Extra(name=name, value=text) for name, text in texts.items() if text]) > MAX_EXTRAS:
        raise Refusal(f"it is over the limit of {MAX_EXTRAS} extra fields")
    return tuple(extras)


def without_extras(record: Mapping[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in record.items() if not is_extra_column(key)}


def _is_pair(one: object) -> bool:
    return isinstance(one, dict) and one.keys() == {"name", "value"} and isinstance(one["name"], str)
