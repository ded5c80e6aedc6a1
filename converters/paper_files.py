"""The records of the paper's own scripts, events.json and results.json, as raw events."""

from collections.abc import Mapping
from typing import Any

from useevents.converters.refusal import Refusal

_HELD = {"obj1": "primary", "obj2": "secondary"}
_EVENT_KEYS = {
    "obj1", "obj2", "primary_type", "objects_afterwards", "final_locations", "before_attributes",
    "after_attributes",
}  # fmt: skip
# The rest of a result is the language model's draft, which `edit_data` corrects.
_RESULT_KEYS = {"id", "primary", "primary_desc", "secondary", "secondary_desc", "raw_action", "action_desc"}

Attributes = list[tuple[str, bool]]
"""Each with whether the event removes it."""


def from_paper(record: dict[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
    """The record with fields that cleanup knows, and what is left out. Any other record stays as it is."""
    try:
        if "objects_afterwards" in record and "obj1" in record:
            return _event(record)
        if "edit_data" in record:
            return _result(record)
    except (LookupError, TypeError, AttributeError, ValueError) as error:
        raise Refusal(f"it is not a whole record in the paper's format ({error!r})") from None
    return record, {}


def _event(record: dict[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
    before, after = (
        {name: [(a["name"], a["removed"]) for a in listed] for name, listed in record[key].items()}
        for key in ("before_attributes", "after_attributes")
    )
    places = {
        name: {"at": "original location of", "in": "in", "on": "on"}.get(how, f"{how} by") + f" {where}"
        for name, (how, where) in record["final_locations"].items()
    }
    initial, final = (
        [(thing["name"], thing["desc"]) for thing in things]
        for things in ([record["obj1"], record["obj2"]], record["objects_afterwards"])
    )
    fields = {key: value for key, value in record.items() if key not in _EVENT_KEYS}
    fields["held"] = _HELD.get(record["primary_type"], record["primary_type"])
    flags = {key: value for key, value in record["obj1"].items() if key not in ("name", "desc", "change")}
    return fields | _objects(initial, final, places, before, after), flags


def _result(record: dict[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
    fields = {key: value for key, value in record.items() if key in _RESULT_KEYS}
    drafted = {key: value for key, value in record.items() if key not in {*fields, "edit_data"}}
    if not (edit := record["edit_data"]):
        return fields, drafted
    if not edit["interactionValid"]:
        raise Refusal("its grounder found the interaction not valid")
    fields["action_desc" if edit["usesExternalContext"] else "alternate"] = edit["updatedNarration"]
    fields |= {"external": edit["externalPerspective"], "held": edit.get("primaryItem")}
    initial = [(fields.pop(role), fields.pop(f"{role}_desc")) for role in _HELD.values()]
    descriptions = _by_name(edit["finalDescriptions"])
    final = [(name, descriptions.get(_key(name))) for name in edit["remainingObjects"]]
    before, after = (
        {name: _reasoned(reasons) for name, reasons in edit[key].items()}
        for key in ("beforeAttributes", "afterAttributes")
    )
    return fields | _objects(initial, final, edit["finalLocations"], before, after), drafted


def _reasoned(reasons: dict[str, str]) -> Attributes:
    """The form gave each drafted attribute a reason to overwrite, and had a box for more."""
    typed = [(name.strip(), reason) for name, reason in reasons.items() if name != "EXTRAS"]
    typed += [
        (extra.partition("REMOVED")[0].strip(), extra) for extra in reasons.get("EXTRAS", "").split(",")
    ]
    return [(name, "REMOVED" in why) for name, why in typed if name and "not required" not in why.lower()]


def _objects(
    initial: list[tuple[str, Any]],
    final: list[tuple[str, Any]],
    places: Mapping[str, str],
    before: Mapping[str, Attributes],
    after: Mapping[str, Attributes],
) -> dict[str, Any]:
    places, before, after = _by_name(places), _by_name(before), _by_name(after)
    known = {_key(name) for name, _ in [*initial, *final]}
    if strays := [name for table in (before, after) for name in table if table[name] and name not in known]:
        raise Refusal(f"it has attributes for '{strays[0]}', which is not one of its objects")

    def listed(table: Mapping[str, Attributes], name: str, *removed: bool) -> list[str]:
        return [attribute for attribute, is_removed in table.get(_key(name), []) if is_removed in removed]

    fields: dict[str, Any] = {
        role: {"name": name, "description": description, "attributes": listed(before, name, True, False)}
        | {"lost": listed(before, name, True)}
        for role, (name, description) in zip(_HELD.values(), initial, strict=True)
    }
    fields["final"] = [
        {"name": name, "description": description, "location": places.get(_key(name))}
        | {"gained": listed(after, name, False), "lost": listed(after, name, True)}
        for name, description in final
    ]
    return fields


def _key(name: str) -> str:
    return name.strip().casefold()


def _by_name(table: Mapping[str, Any]) -> dict[str, Any]:
    return {_key(name): value for name, value in table.items()}
