"""The events that may leave a study, each with its provenance."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

from useevents.collection.store.extras import extras_of_event, has_extras
from useevents.collection.store.origins import Origin, usable_origins
from useevents.collection.study.folder import Study
from useevents.collection.workflow.events import event_of
from useevents.collection.workflow.personal_details import open_details
from useevents.converters.personal_details import details_in, personal_details
from useevents.converters.provenance import provenance_of
from useevents.errors import UserError
from useevents.events import Event, Grounding, Source
from useevents.grounding.backend import Draft

NO_DRAFTER = "objects unchanged"
"""Stands for the drafter when it gave nothing usable."""


@dataclass
class Outgoing:
    """Go through `events()` once. The rest is filled as it goes, since a running study may gain more."""

    study: Study
    items: dict[str, int] = field(default_factory=dict)
    """By event id."""
    held_back: list[str] = field(default_factory=list)
    drafters: Counter[str] = field(default_factory=Counter)
    narrators: set[str] = field(default_factory=set)
    grounders: set[str] = field(default_factory=set)
    extras: Counter[str] = field(default_factory=Counter)
    """How many events have each."""
    extras_held_back: int = 0
    untouched: int = 0
    edited: int = 0
    imported: int = 0

    def events(self) -> Iterator[Event]:
        worker: Source = "scripted" if self.study.meta("scripted") else "worker"
        setting = self.study.setting
        for origin in usable_origins(self.study):
            event = Event.model_validate_json(origin.event)
            if open_details(self.study, origin.item_id, event):
                self.held_back.append(event.id)
            else:
                yield self._credited(event, origin, worker, setting)
        if not self.items:
            nothing = (
                f"{self.study.folder} has no usable events yet. 'useevents status' shows where work waits."
            )
            raise UserError(
                f"Nothing is left to export. {self.held_back_note}" if self.held_back else nothing
            )

    @cached_property
    def _has_extras(self) -> bool:
        return has_extras(self.study)

    @property
    def held_back_note(self) -> str:
        extras = f"Left out {self.extras_held_back:,} extra fields that may hold personal details."
        events = (
            f"Held back {len(self.held_back):,} that may hold personal details. 'useevents events list "
            "STUDY --flag personal_details' shows them; edit each, or mark it with 'events false-alarm'."
        ) * bool(self.held_back)
        return f"{events} {extras * bool(self.extras_held_back)}".strip()

    def _credited(self, event: Event, origin: Origin, worker: Source, setting: str | None) -> Event:
        grounding = Grounding.model_validate_json(origin.grounding) if origin.grounding else None
        draft = Draft.model_validate_json(origin.draft) if origin.draft and grounding else None
        drafter = (NO_DRAFTER if draft.fallback else draft.model) if draft else None
        provenance = provenance_of(
            event,
            event_of(self.study, origin.item_id, origin.grounding_id, []) if origin.is_edited else event,
            worker=worker,
            is_narrated_here=origin.is_narrated_here,
            grounding=grounding,
            draft=draft.grounding if draft else None,
            drafter=drafter,
            setting=setting,
        )
        self.items[event.id] = origin.item_id
        self.drafters.update(filter(None, [drafter]))
        self.narrators.update(filter(None, [event.narrator]))
        self.grounders.update(filter(None, [event.grounder]))
        self.untouched += draft is not None and draft.grounding == grounding
        self.edited += origin.is_edited
        self.imported += not origin.is_narrated_here
        # A repair quotes what was typed, which may be a detail that the event no longer has.
        repairs = tuple(repair for repair in event.repairs if not details_in(repair))
        given = extras_of_event(self.study, origin.item_id, origin.grounding_id) if self._has_extras else ()
        extras = tuple(extra for extra in given if not personal_details(extra.value))
        self.extras.update(extra.name for extra in extras)
        self.extras_held_back += len(given) - len(extras)
        return event.model_copy(update={"provenance": provenance, "repairs": repairs, "extras": extras})
