"""The JSON that a model writes, and the grounding that it stands for.

It is shorter than a Grounding and has no keys to cross-reference, which saves tokens and leaves a small
model fewer ways to go wrong.
"""

import json
import re
from contextlib import suppress
from functools import cache
from typing import Literal

from pydantic import BaseModel, ConfigDict, ValidationError

from useevents.converters.wording import is_no_answer, normalise_actor, split_attributes
from useevents.errors import describe_invalid
from useevents.events import FinalObject, Grounding, Held, Location, Narration, Role, one_line
from useevents.grounding.backend import Completion, Tokens

CUT_OFF = "The reply was cut off at max_tokens. If the model reasons, raise that or lower reasoning_effort."

_OwnPlace = Literal["on the ground", "held", "worn", "wielded"]
NewPlaceWithOne = Literal[_OwnPlace, "in primary", "on primary", "where primary was"]
OldPlaceWithOne = Literal["not moved", "gone", _OwnPlace, "in the new object", "on the new object"]
NewPlace = Literal[NewPlaceWithOne, "in secondary", "on secondary", "where secondary was"]
OldPlace = Literal[OldPlaceWithOne, "in the other", "on the other", "where the other was"]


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


class OnlyOldObject(OldObject):
    place: OldPlaceWithOne


class NewObjectWithOne(NewObject):
    place: NewPlaceWithOne


class ShortReplyWithOne(ShortReply):
    held: Literal["primary", "none"]


class FullReplyWithOne(ShortReplyWithOne):
    primary: OnlyOldObject
    created: list[NewObjectWithOne]


def reply_type(narration: Narration) -> type[ShortReply]:
    """The reply about one object has no way to speak of a second."""
    if narration.kind == "normal":
        return FullReply if narration.secondary else FullReplyWithOne
    return ShortReply if narration.secondary else ShortReplyWithOne


@cache
def schema_of(reply: type[ShortReply]) -> str:
    return json.dumps(reply.model_json_schema())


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
    reply = reply_type(narration).model_validate(found)
    short = Grounding(held=reply.held, external=normalise_actor(reply.observer))
    if not isinstance(reply, FullReply | FullReplyWithOne):
        return short
    olds: dict[Role, OldObject] = {role: getattr(reply, role) for role in narration.objects}
    kept = [_kept(narration, old, role) for role, old in olds.items() if old.place != "gone"]
    created = [_created(new, number) for number, new in enumerate(reply.created, 1)]
    required = {f"{role}_required": _required(old) for role, old in olds.items()}
    return Grounding.model_validate(short.model_dump() | required | {"final": kept + created})


def _answer(text: str) -> str | None:
    return None if is_no_answer(text) else one_line(text)


def _description(before: str, written: str) -> str:
    """Three dots stand for the old description, so that it need not be copied out."""
    return re.sub(r"^(\.\.\.|…)", lambda _: f"{before} ", _answer(written) or "...")


def _required(old: OldObject) -> tuple[str, ...]:
    """An object can only lose what it had."""
    return split_attributes(old.needs + old.loses)


def _kept(narration: Narration, old: OldObject, role: Role) -> FinalObject:
    before = narration.objects[role]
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
