"""The JSON that a model writes, and the grounding that it stands for.

It is shorter than a Grounding and has no keys to cross-reference, which saves tokens and leaves a small
model fewer ways to go wrong.
"""

import json
import re
from contextlib import suppress
from typing import Literal

from pydantic import BaseModel, ConfigDict, ValidationError

from useevents.converters.wording import is_no_answer, normalise_actor, split_attributes
from useevents.errors import describe_invalid
from useevents.events import ROLES, FinalObject, Grounding, Held, Kind, Location, Narration, Role, one_line
from useevents.grounding.backend import Completion, Tokens

CUT_OFF = "The reply was cut off at max_tokens. If the model reasons, raise that or lower reasoning_effort."

NewPlace = Literal[
    "on the ground",
    "held",
    "worn",
    "wielded",
    "in primary",
    "on primary",
    "in secondary",
    "on secondary",
    "where primary was",
    "where secondary was",
]
OldPlace = Literal[
    "not moved",
    "gone",
    "on the ground",
    "held",
    "worn",
    "wielded",
    "in the other",
    "on the other",
    "where the other was",
    "in the new object",
    "on the new object",
]


class _Part(BaseModel):
    model_config = ConfigDict(json_schema_extra={"additionalProperties": False})


class OldObject(_Part):
    name: str
    needs: list[str]
    place: OldPlace
    gains: list[str]
    loses: list[str]
    description: str


class NewObject(_Part):
    name: str
    place: NewPlace
    gains: list[str]
    description: str


class ShortReply(_Part):
    observer: str
    held: Held


class FullReply(ShortReply):
    primary: OldObject
    secondary: OldObject
    created: list[NewObject]


def reply_type(kind: Kind) -> type[ShortReply]:
    return FullReply if kind == "normal" else ShortReply


def read_completion(narration: Narration, text: str, tokens: Tokens) -> Completion:
    if (found := _last_reply(text)) is None:
        return Completion(mistake="The reply held no JSON object with an observer.", tokens=tokens)
    try:
        return Completion(grounding=read_reply(narration, found), tokens=tokens)
    except ValidationError as error:
        return Completion(mistake=f"{describe_invalid(error)}.", tokens=tokens)


def _last_reply(text: str) -> object:
    """Models put thoughts, first tries, greetings and code fences around their answer."""
    for opening in reversed(list(re.finditer(r'\{\s*"', text))):
        with suppress(ValueError, RecursionError):
            found, _ = json.JSONDecoder(strict=False).raw_decode(text, opening.start())
            if "observer" in found:
                return found
    return None


def read_reply(narration: Narration, found: object) -> Grounding:
    """Raises ValidationError if the value is not a reply, or not a well-formed grounding."""
    reply = reply_type(narration.kind).model_validate(found)
    short = Grounding(held=reply.held, external=normalise_actor(reply.observer))
    if not isinstance(reply, FullReply):
        return short
    kept = [_kept(narration, reply, role) for role in ROLES if getattr(reply, role).place != "gone"]
    created = [_created(new, number) for number, new in enumerate(reply.created, 1)]
    return Grounding.model_validate(
        short.model_dump()
        | {
            "primary_required": _required(reply.primary),
            "secondary_required": _required(reply.secondary),
            "final": kept + created,
        }
    )


def _answer(text: str) -> str | None:
    return None if is_no_answer(text) else one_line(text)


def _description(before: str, written: str) -> str:
    """Three dots stand for the old description, so that it need not be copied out."""
    return re.sub(r"^(\.\.\.|…)", lambda _: f"{before} ", _answer(written) or "...")


def _required(old: OldObject) -> tuple[str, ...]:
    """An object can only lose what it had."""
    return split_attributes(old.needs + old.loses)


def _kept(narration: Narration, reply: FullReply, role: Role) -> FinalObject:
    old: OldObject = getattr(reply, role)
    before = getattr(narration, role)
    other = "secondary" if role == "primary" else "primary"
    place = old.place.replace("the other", other).replace("the new object", "new1")
    gained, lost = split_attributes(old.gains), split_attributes(old.loses)
    return FinalObject(
        key=role,
        name=_answer(old.name) or before.name,
        description=_description(before.description, old.description),
        location=Location(place="original", of=role) if place == "not moved" else _location(place),
        gained=tuple(name for name in gained if name not in lost),
        lost=tuple(name for name in lost if name not in gained),
    )


def _created(new: NewObject, number: int) -> FinalObject:
    return FinalObject(
        key=f"new{number}",
        name=new.name,
        description=new.description,
        location=_location(new.place),
        gained=split_attributes(new.gains),
    )


def _location(words: str) -> Location:
    match words.split():
        case ["on", "the", "ground"]:
            return Location(place="room")
        case ["where", role, "was"]:
            return Location(place="original", of=role)
        case [place, key]:
            return Location.model_validate({"place": place, "of": key})
        case _:
            return Location.model_validate({"place": words})
