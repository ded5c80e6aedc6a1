"""Whether a grounding will do as a draft."""

from useevents.events import ACTOR, Grounding, Narration, assemble_event
from useevents.world.simulation import execution_problems


def draft_problem(narration: Narration, grounding: Grounding) -> str | None:
    """What to tell the model that wrote it, if anything is wrong."""
    if ACTOR not in grounding.external:
        return f"observer must call the player {ACTOR}."
    problems = execution_problems(assemble_event("draft", narration, grounding))
    return " ".join(problem.message for problem in problems) or None
