"""Spoiling a good grounding in one plain way, and telling whether a correction mended it."""

from random import Random
from typing import Literal

from useevents.converters.names import name_key
from useevents.events import (
    MAX_ATTRIBUTES,
    ROLES,
    FinalObject,
    Grounding,
    Invalid,
    Narration,
    Record,
    assemble_event,
)
from useevents.world.simulation import execution_problems

# States that a narration would be sure to mention, each with words that would make it arguable.
_STRIKING_STATES = {
    "on fire": ("fire", "flam", "burn", "blaz", "light", "lit", "smoul", "smok", "spark"),
    "frozen": ("froz", "freez", "ice", "icy", "frost", "cold", "snow"),
    "invisible": ("invisible", "vanish", "hid", "disappear"),
    "shattered": ("shatter", "break", "brok", "smash", "crack", "pieces", "shard"),
}


class PlantedError(Record):
    name: Literal["observer", "destroyed", "description", "gained"]
    key: str = ""
    """The final object that it concerns."""
    text: str = ""
    """The wrong text that was put in."""


def plant_error(
    narration: Narration, good: Grounding, unrelated: Grounding, rng: Random
) -> tuple[Grounding, PlantedError]:
    """A draft that still executes. Wrong text is taken from `unrelated`, the grounding of another event."""
    # No drafter writes another wording, so one would give the check away.
    good = good.model_copy(update={"alternate": None, "uses_context": False})
    if good.final:
        # In the drafter's order, which the page's data would otherwise tell it from.
        ordered = sorted(good.final, key=lambda final: (final.key not in ROLES, final.key))
        good = good.model_copy(update={"final": tuple(ordered)})
    options = [
        (
            good.model_copy(update={"external": unrelated.external}),
            PlantedError(name="observer", text=unrelated.external),
        )
    ]
    finals = good.final or ()
    if finals:
        target = rng.choice(finals)

        def with_target(changed: FinalObject | None) -> Grounding:
            replaced = (changed if final is target else final for final in finals)
            return good.model_copy(update={"final": tuple(filter(None, replaced))})

        if target.key in ROLES:
            options.append((with_target(None), PlantedError(name="destroyed", key=target.key)))
        if foreign := [
            f.description for f in unrelated.final or () if name_key(f.name) != name_key(target.name)
        ]:
            wrong = target.model_copy(update={"description": foreign[0]})
            options.append(
                (with_target(wrong), PlantedError(name="description", key=target.key, text=foreign[0]))
            )
        said = f"{narration.model_dump_json()} {good.model_dump_json()}".casefold()
        if states := [
            state for state, hints in _STRIKING_STATES.items() if not any(h in said for h in hints)
        ]:
            state = rng.choice(states)
            wrong = target.model_copy(update={"gained": (*target.gained[: MAX_ATTRIBUTES - 1], state)})
            options.append((with_target(wrong), PlantedError(name="gained", key=target.key, text=state)))
    return rng.choice(
        [o for o in options if not execution_problems(assemble_event("planted", narration, o[0]))]
    )


def is_mended(error: PlantedError, correction: Grounding | Invalid) -> bool:
    """Any repair of the spoilt answer counts. Calling a sound interaction invalid does not."""
    if isinstance(correction, Invalid):
        return False
    if error.name == "observer":
        return correction.external != error.text
    if correction.final is None:
        return True
    target = next((final for final in correction.final if final.key == error.key), None)
    if error.name == "destroyed":
        return target is not None
    return target is None or error.text not in (target.description, *target.gained)
