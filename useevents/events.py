"""The records that an interaction passes through: narration, grounding and event.

These check shape only. Whether an event makes sense in a world is decided by
`useevents.world.simulation.execution_problems`.
"""

import re
import unicodedata
from collections.abc import Iterable
from typing import Annotated, Any, Literal, NamedTuple, TypeVar, get_args

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, StringConstraints

EVENT_FORMAT_VERSION = 2
ACTOR = "{actor}"
"""Stands for whoever acts, in the observer's narration. Substitute it with str.replace, never format."""

MAX_NAME = 200
MAX_PHRASE = 300
MAX_TEXT = 3000
MAX_ATTRIBUTE = 80
MAX_ATTRIBUTES = 30
MAX_FINAL_OBJECTS = 12
MAX_EXTRAS = 200

Kind = Literal["normal", "boring", "failed"]
Held = Literal["primary", "secondary", "either", "both", "none"]
Role = Literal["primary", "secondary"]
Place = Literal["room", "held", "worn", "wielded", "in", "on", "original"]
Source = Literal["worker", "draft", "researcher", "imported", "pool", "scripted"]
KINDS: tuple[Kind, ...] = get_args(Kind)
ROLES: tuple[Role, ...] = get_args(Role)

_INVISIBLE = re.compile("[\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\u200b\ufeff\ud800-\udfff]")


def one_line(text: str) -> str:
    """Text on one line with single spaces, so that it can never start a triple or a prompt of its own."""
    if not (text.isascii() and text.isprintable()):
        text = unicodedata.normalize("NFC", _INVISIBLE.sub("", text))
    return " ".join(text.split())


def _tidy(value: Any) -> Any:
    if not isinstance(value, str):
        return value
    # Every stored text passes here each time that it is read, and is tidy already.
    return value.strip() if value.isascii() and value.isprintable() and "  " not in value else one_line(value)


Name = Annotated[str, StringConstraints(min_length=1, max_length=MAX_NAME), BeforeValidator(_tidy)]
Phrase = Annotated[str, StringConstraints(min_length=1, max_length=MAX_PHRASE), BeforeValidator(_tidy)]
Text = Annotated[str, StringConstraints(min_length=1, max_length=MAX_TEXT), BeforeValidator(_tidy)]
Description = Annotated[str, StringConstraints(max_length=MAX_TEXT), BeforeValidator(_tidy)]
Attribute = Annotated[
    str, StringConstraints(min_length=1, max_length=MAX_ATTRIBUTE, to_lower=True), BeforeValidator(_tidy)
]
Attributes = Annotated[tuple[Attribute, ...], Field(max_length=MAX_ATTRIBUTES)]


class Problem(NamedTuple):
    """Why a record cannot be used. `field` is a dotted path into it, such as `final.0.location`."""

    field: str
    message: str


class Record(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


class Thing(Record):
    """An object as a narrator sees it."""

    name: Name
    description: Description = ""


class InitialObject(Thing):
    """An object that the event acts on or with, as it is beforehand."""

    attributes: Attributes = Field((), description="Attributes that the object must have beforehand.")


class Location(Record):
    """Where an object ends up."""

    place: Place = Field(description="held, worn and wielded are by the actor; original is where `of` began.")
    of: Name | None = Field(
        None, description="For in and on, a final object's key. For original, primary or secondary."
    )


class FinalObject(Thing):
    """An object that exists after the event."""

    key: Name = Field(
        description="primary or secondary for a kept or renamed object; new1, new2… if created."
    )
    location: Location
    gained: Attributes = ()
    lost: Attributes = ()


FinalObjects = Annotated[tuple[FinalObject, ...], Field(max_length=MAX_FINAL_OBJECTS)]


ThingT = TypeVar("ThingT", bound=Thing)


def _by_role(primary: ThingT, secondary: ThingT | None) -> dict[Role, ThingT]:
    return {"primary": primary} if secondary is None else {"primary": primary, "secondary": secondary}


class Narration(Record):
    """What a narrator writes."""

    kind: Kind
    primary: Thing
    secondary: Thing | None = None
    phrase: Phrase
    narration: Text

    @property
    def objects(self) -> dict[Role, Thing]:
        return _by_role(self.primary, self.secondary)


class Grounding(Record):
    """Answers to the grounding questions about a valid narration: an LLM's draft or a worker's correction."""

    held: Held = "primary"
    uses_context: bool = False
    alternate: Text | None = None
    external: Text
    primary_required: Attributes = ()
    secondary_required: Attributes = ()
    final: FinalObjects | None = None


class Invalid(Record):
    """A grounder's verdict that a narration is not a sensible use of its objects."""

    reason: Text


class Repair(Record):
    """One data-entry mistake that cleanup mended."""

    field: str
    before: str
    after: str


class Extra(Record):
    """An answer to a researcher's own question, or a field that an imported event brought."""

    name: Name
    value: Text


class InitialSources(Record):
    name: Source
    description: Source
    attributes: Source


class FinalSources(Record):
    name: Source
    description: Source
    location: Source
    gained: Source
    lost: Source


class Provenance(Record):
    """Where each field of an event came from. `draft` is a model's answer that a worker left as it was."""

    setting: str | None = Field(None, description="The study's own. Null is the paper's, medieval fantasy.")
    drafter: str | None
    kind: Source
    phrase: Source
    narration: Source
    alternate: Source
    external: Source
    held: Source
    primary: InitialSources
    secondary: InitialSources | None
    outcome: Source = Field(description="Of which objects exist afterwards.")
    final: tuple[FinalSources, ...]


class Event(Record):
    """An action on one object, or "use x with y", narrated and grounded as a change to a world graph."""

    format_version: Annotated[Literal[1, 2], AfterValidator(lambda _: EVENT_FORMAT_VERSION)] = 2
    id: Name
    kind: Kind
    phrase: Phrase = Field(description="What a player would type.")
    narration: Text = Field(description="What the actor reads, in the second person.")
    alternate: Text | None = Field(None, description="Another wording with the same outcome.")
    external: Text = Field(description="What an observer reads; {actor} stands for the actor's name.")
    held: Held = Field("primary", description="What the actor must be holding.")
    primary: InitialObject
    secondary: InitialObject | None = Field(description="Null for an action on one object, from format 2.")
    final: FinalObjects | None = Field(
        description="The objects that exist afterwards; an initial one not listed is destroyed. "
        "Null if nothing changes."
    )
    repairs: tuple[Repair, ...] = ()
    narrator: Name | None = Field(None, description="A per-study pseudonym.")
    grounder: Name | None = Field(None, description="A per-study pseudonym.")
    provenance: Provenance | None = Field(None, description="Given by a study's export. New in format 2.")
    extras: tuple[Extra, ...] = Field((), max_length=MAX_EXTRAS, description="New in format 2.")

    @property
    def objects(self) -> dict[Role, InitialObject]:
        """The one or two that exist beforehand."""
        return _by_role(self.primary, self.secondary)


def held_roles(record: Event | Grounding) -> tuple[Role, ...]:
    """The objects that the actor holds when the event is staged."""
    held = "primary" if record.held == "either" else record.held
    return tuple(role for role in ROLES if held in (role, "both"))


def held_choices(record: Narration | Event) -> tuple[Held, ...]:
    return get_args(Held) if record.secondary else ("primary", "none")


def content_json(event: Event, without: Iterable[str] = ("id", "repairs", "narrator", "grounder")) -> str:
    """What an event says, as format 1 wrote it: stored digests and ids were made from this text."""
    left_out = {*without, "provenance", "extras"}
    return event.model_copy(update={"format_version": 1}).model_dump_json(exclude=left_out)


def unchanged_objects(record: Narration | Event) -> tuple[FinalObject, ...]:
    """The final objects of an event in which nothing changes, spelt out."""
    return tuple(
        FinalObject(
            key=role,
            name=thing.name,
            description=thing.description,
            location=Location(place="original", of=role),
        )
        for role, thing in record.objects.items()
    )


def assemble_event(event_id: str, narration: Narration, grounding: Grounding) -> Event:
    """Join the two stages. A narration that leaned on outside context gives way to its rewrite."""
    rewrite = grounding.alternate if grounding.uses_context else None
    objects = {
        role: InitialObject(**thing.model_dump(), attributes=getattr(grounding, f"{role}_required"))
        for role, thing in narration.objects.items()
    }
    return Event(
        id=event_id,
        kind=narration.kind,
        phrase=narration.phrase,
        narration=rewrite or narration.narration,
        alternate=None if rewrite else grounding.alternate,
        external=grounding.external,
        held=grounding.held,
        primary=objects["primary"],
        secondary=objects.get("secondary"),
        final=grounding.final,
    )


def narration_of_event(event: Event) -> Narration:
    things = {role: Thing(name=o.name, description=o.description) for role, o in event.objects.items()}
    return Narration(
        kind=event.kind,
        primary=things["primary"],
        secondary=things.get("secondary"),
        phrase=event.phrase,
        narration=event.narration,
    )


def split_event(event: Event) -> tuple[Narration, Grounding]:
    """The two stages' records that would assemble to this event."""
    return narration_of_event(event), Grounding(
        held=event.held,
        alternate=event.alternate,
        external=event.external,
        primary_required=event.primary.attributes,
        secondary_required=event.secondary.attributes if event.secondary else (),
        final=event.final,
    )
