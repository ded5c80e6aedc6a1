"""Model-written raw events for the converters' tests."""

import json

from useevents.events import Event


def left(name, location="in room", changes="", description=""):
    return {"name": name, "description": description, "location": location, "attribute_changes": changes}


def raw_event(primary="brush", secondary="fence", final=None, **fields):
    """An object is 'name' or 'name: attributes'. By default both objects stay, and nothing else changes."""
    objects = {}
    for role, typed in (("primary", primary), ("secondary", secondary)):
        name, _, attributes = typed.partition(": ")
        objects[role] = {"name": name, "description": f"An everyday {role} thing.", "attributes": attributes}
    return {
        "id": "e1",
        "kind": "normal",
        "phrase": "use one with the other",
        "narration": "You bring them together.",
        "alternate": "N/A",
        "external": "{actor} brings them together.",
        **objects,
        "final": [left(thing["name"]) for thing in objects.values()] if final is None else final,
        **fields,
    }


def pair_event(number, primary, secondary, **fields):
    """A clean event that matters only for its objects."""
    texts = {"kind": "boring", "phrase": "tap it", "narration": "You tap it.", "external": "{actor} taps it."}
    objects = {"primary": {"name": primary}, "secondary": {"name": secondary}, "final": None}
    return Event(id=f"e{number}", **(texts | objects | fields))


def write_jsonl(path, records):
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    return path
