"""An action on one object as an adapter knows it: an interaction with the actor's bare hands.

The hands are the secondary object. They are held from start to end, and never change.
"""

from useevents.events import FinalObject, Grounding, Location, Narration, Thing, held_roles

_HANDS = Thing(name="bare hands", description="Your own two hands.")
_HELD = Location(place="held")


def narration_with_hands(narration: Narration) -> Narration:
    return narration if narration.secondary else narration.model_copy(update={"secondary": _HANDS})


def grounding_with_hands(grounding: Grounding) -> Grounding:
    hands = FinalObject(key="secondary", location=_HELD, **_HANDS.model_dump())
    return grounding.model_copy(
        update={
            "held": "secondary" if grounding.held == "none" else "both",
            "final": None if grounding.final is None else (*grounding.final, hands),
        }
    )


def grounding_without_hands(grounding: Grounding) -> Grounding:
    """Whatever the model put in or on the hands is held."""
    remaining = tuple(
        final.model_copy(update={"location": _HELD}) if final.location.of == "secondary" else final
        for final in grounding.final or ()
        if final.key != "secondary"
    )
    return grounding.model_copy(
        update={
            "held": "primary" if "primary" in held_roles(grounding) else "none",
            "secondary_required": (),
            "final": None if grounding.final is None else remaining,
        }
    )
