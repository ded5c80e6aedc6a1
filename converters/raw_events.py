"""The fields of a raw event, from a JSON record or a table's row, however they were titled."""

import ast
import re
from collections import defaultdict
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from useevents.converters.columns import column_key, holds_data, is_bookkeeping
from useevents.converters.names import is_typo
from useevents.converters.refusal import Refusal
from useevents.converters.wording import is_no_answer, without_markup
from useevents.errors import UserError
from useevents.events import MAX_FINAL_OBJECTS, MAX_TEXT, ROLES, Repair, Role, one_line
from useevents.files import parse_json

MAX_CELL = 100_000
ONLY_BLANKS = "final has only blank objects; write null if nothing changes, [] if nothing is left"

_TITLES = {
    "id": ("event_id",),
    "format_version": (),
    "kind": ("type", "interaction_type", "event_type"),
    "phrase": ("action", "action_phrase", "raw_action"),
    "narration": ("action_desc", "action_description"),
    "alternate": ("alternative", "alternate_narration", "action_desc_alternate"),
    "external": ("external_narration", "observer", "observer_narration", "action_desc_external"),
    "held": (),
    "primary": ("primary_object",),
    "secondary": ("secondary_object",),
    "final": ("final_objects",),
    "name": (),
    "description": ("desc",),
    "location": (),
    "key": (),
    "gained": (),
    "lost": (),
    "attributes": ("attribute_changes", "changes", "required", "required_attributes"),
}
_FIELDS = {title: field for field, titles in _TITLES.items() for title in (field, *titles)}
_NOT_TYPOS = {"narrator", "internal", "internal_narration", "phase"}
_FLAT = re.compile(r"(primary|secondary|final)(?:_object)?(?:_(\d{1,3}))?_(.+)")
_OBJECT_FIELDS = ("name", "description", "location", "attributes", "key", "gained", "lost")
_LISTS = ("attributes", "gained", "lost")
_NO_OBJECT = ("", "N/A", "NA", "-", "{}", "NONE", "NULL", "NOTHING")
_USES_TWO = re.compile(r"\s*use .+ (with|on) (?!(my|your)self\b|me\b)", re.IGNORECASE)
_SPREADSHEET_ERROR = re.compile(r"#(NAME\?|REF!|VALUE!|ERROR!)|Err:5\d\d")


@dataclass(frozen=True)
class RawObject:
    name: str
    description: str
    location: str
    attributes: str
    """Required beforehand for an initial object, changes for a final one."""
    key: str = ""
    gained: str = ""
    lost: str = ""


class RepairLog(list[Repair]):
    def note(self, field: str, before: str, after: str) -> None:
        if before != after:
            self.append(Repair(field=field, before=before, after=after))

    def unmarked(self, field: str, text: str) -> str:
        self.note(field, text, plain := without_markup(text))
        return plain

    def thing(self, field: str, raw: RawObject) -> dict[str, str]:
        return {
            part: self.unmarked(f"{field}.{part}", getattr(raw, part)) for part in ("name", "description")
        }


def is_event_column(key: str) -> bool:
    return field_path(key) is not None


def event_fields(record: Any) -> dict[str, Any]:
    """A record under our own field names, with a table's flat columns gathered into objects."""
    if not isinstance(record, dict):
        raise Refusal("the record is not a JSON object with an event's fields")
    fields: dict[str, Any] = {}
    parts: dict[tuple[str, int], dict[str, Any]] = defaultdict(dict)
    for title, owner, key in _layout(tuple(record)):
        value = record[title]
        if (parts[owner] if owner else fields).setdefault(key, value) != value:
            raise Refusal(f"{title} is given twice, under different spellings")
    for role in ROLES:
        if (role, 0) in parts:
            fields[role] = _unpacked(role, fields.get(role)) | parts[role, 0]
    rows = [parts[key] for key in sorted(parts) if key[0] == "final"]
    if rows and not fields.get("final"):
        fields["final"] = [row for row in rows if any(row.values())] or None
    return fields


def typed_id(record: Any) -> Any:
    """What `event_fields` would give as the id, without the work on the rest."""
    titles = _id_titles(tuple(record)) if isinstance(record, dict) else ()
    return record[titles[0]] if titles else None


@lru_cache(maxsize=256)
def _layout(titles: tuple[Any, ...]) -> list[tuple[Any, tuple[str, int] | None, str]]:
    """Each title that is read, the object that it is a part of, if any, and its field."""
    paths = ((title, *path) for title in titles if (path := field_path(column_key(str(title)))))
    return [(title, (field, number) if part else None, part or field) for title, field, number, part in paths]


@lru_cache(maxsize=256)
def _id_titles(titles: tuple[Any, ...]) -> list[Any]:
    return [title for title, owner, key in _layout(titles) if not owner and key == "id"]


def text_of(field: str, value: Any) -> str:
    """A field as text. A list of texts is what a comma-separated field was meant to be."""
    if type(value) is str and value.isascii() and len(value) <= MAX_TEXT and value[:1] not in ("#", "E"):
        return value
    if isinstance(value, list) and field.endswith(_LISTS) and all(isinstance(v, str) for v in value):
        value = ", ".join(value)
    if value is None or value != value:  # pandas writes an empty cell as NaN.
        return ""
    if type(value) not in (str, int, float):
        raise Refusal(f"{field} must be text")
    text = str(value).encode(errors="ignore").decode()  # JSON can hold half a surrogate pair.
    if len(text) > 2 * MAX_TEXT:
        raise Refusal(f"{field} is over the limit of {MAX_TEXT:,} characters")
    if _SPREADSHEET_ERROR.fullmatch(text):
        raise Refusal(f"{field} is {text}: a spreadsheet took it for a formula; format the column as text")
    return text


def raw_initials(fields: Mapping[str, Any]) -> dict[Role, RawObject]:
    """The objects beforehand. A secondary that is left out, or blank in every part, is none."""
    primary = raw_object("primary", fields.get("primary"))
    parts = _unpacked("secondary", fields.get("secondary"))
    texts = (text_of(f"secondary.{part}", parts.get(part)) for part in _OBJECT_FIELDS)
    if any(one_line(text).upper() not in _NO_OBJECT for text in texts):
        return {"primary": primary, "secondary": raw_object("secondary", fields["secondary"])}
    if _USES_TWO.match(text_of("phrase", fields.get("phrase"))):
        raise Refusal("secondary has no name, but the phrase uses two objects")
    return {"primary": primary}


def raw_object(field: str, value: Any) -> RawObject:
    parts = _unpacked(field, value)
    thing = RawObject(
        *[text_of(f"{field}.{part}", parts[part]) if part in parts else "" for part in _OBJECT_FIELDS]
    )
    if one_line(thing.name).upper() in (("", "N/A", "-", "{}") if field in ROLES else ("",)):
        raise Refusal(f"{field} has no name")
    if field in ROLES and (thing.location or thing.key or thing.gained):
        raise Refusal(f"{field} is the object beforehand; say what becomes of it in final")
    return thing


def raw_finals(value: Any) -> list[RawObject] | None:
    """The final objects, or None if the record says that nothing changes."""
    if isinstance(value, str):
        value = None if value.strip() != "[]" and is_no_answer(value) else nested_value("final", value)
    if value is None or value != value:
        return None
    listed = value if isinstance(value, list) else [value]
    if len(listed) > MAX_FINAL_OBJECTS:
        raise Refusal(f"final is over the limit of {MAX_FINAL_OBJECTS} objects")
    filled = [thing for thing in listed if (any(thing.values()) if isinstance(thing, dict) else thing)]
    if listed and not filled:
        raise Refusal(ONLY_BLANKS)
    return [raw_object(f"final.{index}", thing) for index, thing in enumerate(filled)]


def _unpacked(field: str, value: Any) -> dict[str, Any]:
    """An object's fields, from a JSON object, a cell that holds one, or just a name."""
    if isinstance(value, str) and re.match(r"""\s*\{\s*["']""", value):
        value = nested_value(field, value)
    if not isinstance(value, dict):
        return {"name": value}
    parts: dict[str, Any] = {}
    for title, part in value.items():
        key = field_named(column_key(str(title)))
        if key not in _OBJECT_FIELDS and holds_data(part) and not is_bookkeeping(column_key(str(title))):
            raise Refusal(f"{field}.{title} would not be read; use {', '.join(_OBJECT_FIELDS[:4])}")
        if key and parts.setdefault(key, part) != part:
            raise Refusal(f"{field}.{title} is given twice, under different spellings")
    return parts


def nested_value(field: str, cell: str) -> Any:
    """A nested value in one cell: JSON, or Python's notation as pandas writes it."""
    if len(cell) <= MAX_CELL:
        with suppress(UserError):
            return parse_json(cell, field)
        with suppress(ValueError, TypeError, SyntaxError, RecursionError, MemoryError):
            return ast.literal_eval(cell)
    raise Refusal(
        f"{field} is not JSON of at most {MAX_CELL:,} characters; or use columns such as final_1_name"
    )


@lru_cache(maxsize=4096)
def field_path(key: str) -> tuple[str, int, str] | None:
    """The field, the number of the final object and the part of the object that a column holds."""
    if field := field_named(key):
        return None if field in _OBJECT_FIELDS else (field, 0, "")
    if (flat := _FLAT.fullmatch(key)) and (part := field_named(flat[3])) in _OBJECT_FIELDS:
        return flat[1], int(flat[2] or 0), part
    return None


@lru_cache(maxsize=4096)
def field_named(key: str) -> str | None:
    """A misspelt title would otherwise lose its value without a word."""
    if key in _FIELDS:
        return _FIELDS[key]
    near = {field for title, field in _FIELDS.items() if len(title) > 4 and is_typo(key, title)}
    return near.pop() if len(near) == 1 and key not in _NOT_TYPOS and not key[-1].isdigit() else None
