"""A before-and-after picture of what an event does to the world. A page that shows one links picture.css."""

from dataclasses import dataclass
from functools import lru_cache

from markupsafe import Markup

from useevents.events import ACTOR, Event
from useevents.frontends.pages import keep_quoted, macro
from useevents.world.simulation import Simulation, execution_problems, simulate
from useevents.world.state import Node
from useevents.world.vocabulary import NO_MUTATION

_EQUIPPED: dict[object, str] = {"wear": "worn", "wield": "wielded"}
_NO_PROSE = {"narration": "", "alternate": None, "external": ""}

Tag = tuple[str, str]
"""A word, and what happens to it: gained, lost, or "" for nothing."""


@dataclass(frozen=True)
class Figure:
    """One object, and whatever is in or on it."""

    key: str
    name: str
    place: str
    changes: tuple[str, ...]
    attributes: tuple[Tag, ...]
    contents: tuple["Figure", ...]


def picture(event: Event) -> Markup:
    """The picture as HTML; for an event that does not execute, the reason why there is none."""
    executes, drawn = _drawn(event.model_copy(update=_NO_PROSE))
    return macro("picture.html", "picture")(drawn, event.external.split(ACTOR)) if executes else drawn


def no_picture(reason: str) -> Markup:
    return Markup('<p class="banner warn">No picture yet. {}</p>').format(keep_quoted(reason))


@lru_cache(maxsize=1024)
def _drawn(event: Event) -> tuple[bool, Markup]:
    """Whether it executes, and its panels or why not. Typing in the prose leaves both as they were."""
    if problems := execution_problems(event):
        return False, no_picture(problems[0].message)
    run = simulate(event)
    before = tuple(_before(event, run, holder) for holder in (run.actor, run.room))
    after = tuple(_after(event, run, holder) for holder in (run.actor, run.room))
    return True, macro("picture.html", "panels")(before, after, run.update == [NO_MUTATION])


def _starting_attributes(event: Event, key: str) -> list[str]:
    if key not in event.objects:
        return []
    lost = [name for final in event.final or () if final.key == key for name in final.lost]
    return list(dict.fromkeys([*getattr(event, key).attributes, *lost]))


def _before(event: Event, run: Simulation, holder: str) -> tuple[Figure, ...]:
    return tuple(
        Figure(
            key=role,
            name=thing.name,
            place="held" if holder == run.actor else "",
            changes=() if run.keys[role] in run.world_after else ("destroyed",),
            attributes=tuple((name, "") for name in _starting_attributes(event, role)),
            contents=(),
        )
        for role, thing in event.objects.items()
        if run.world_before[run.keys[role]].container == holder
    )


def _after(event: Event, run: Simulation, holder: str) -> tuple[Figure, ...]:
    finals = {final.key: final for final in event.final or ()}
    figures = []
    for key, node_id in run.keys.items():
        if node_id not in run.world_after or (node := run.world_after[node_id]).container != holder:
            continue
        gained, lost = (finals[key].gained, finals[key].lost) if finals else ((), ())
        had = _starting_attributes(event, key)
        attributes = [(name, "lost" if name in lost else "") for name in had]
        attributes += [(name, "gained") for name in gained if name not in had]
        if holder == run.actor:
            place = _EQUIPPED.get(node.equipped, "held")
        else:
            place = "" if holder == run.room else finals[key].location.place + " it"
        changes = _changes(run.world_before[node_id], node) if key in event.objects else ("new",)
        figures.append(Figure(key, node.name, place, changes, tuple(attributes), _after(event, run, node_id)))
    return tuple(figures)


def _changes(old: Node, new: Node) -> tuple[str, ...]:
    differences = {
        "renamed": old.name != new.name,
        "moved": old.container != new.container,
        "looks different": old.description != new.description,
    }
    return tuple(change for change, happened in differences.items() if happened)
