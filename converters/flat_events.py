"""A clean event as one row of text cells, as a spreadsheet shows it and as an edit names its fields."""

from useevents.converters.locations import Scene
from useevents.events import ROLES, Event

TEXT_COLUMNS = ("kind", "phrase", "narration", "alternate", "external", "held")
INITIAL_PARTS = ("name", "description", "attributes")
FINAL_PARTS = ("key", "name", "description", "location", "gained", "lost")
NARRATION_COLUMNS = (*TEXT_COLUMNS[:3], *(f"{role}_{part}" for role in ROLES for part in INITIAL_PARTS[:2]))
NOTHING_LEFT = "[]"


def flat_columns(finals: int) -> list[str]:
    return [
        *TEXT_COLUMNS,
        *(f"{role}_{part}" for role in ROLES for part in INITIAL_PARTS),
        "final",
        *(f"final_{number}_{part}" for number in range(1, finals + 1) for part in FINAL_PARTS),
    ]


def flat_event(event: Event) -> dict[str, str]:
    """The cells of `flat_columns`. `final` tells nothing left from nothing changed; both list no object."""
    cells = [getattr(event, column) or "" for column in TEXT_COLUMNS]
    for thing in (event.primary, event.secondary):
        cells += [thing.name, thing.description, ", ".join(thing.attributes)] if thing else ["", "", ""]
    cells.append(NOTHING_LEFT if event.final == () else "")
    scene = Scene.of(event)
    for final in event.final or ():
        cells += [final.key, final.name, final.description, scene.describe(final.location, final.key)]
        cells += [", ".join(final.gained), ", ".join(final.lost)]
    return dict(zip(flat_columns(len(event.final or ())), cells, strict=True))
