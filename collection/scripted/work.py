"""What scripted workers write, and the right grounding for it."""

import tomllib
from collections import Counter
from typing import Any

from useevents.collection.study.texts import DATA_FOLDER
from useevents.events import FinalObject, Grounding, Invalid, Kind, Location, Narration, Record, Role, Thing
from useevents.frontends import grounding_answers, narration_form
from useevents.world.grammar import has_determiner, split_article


class Script(Record):
    kind: Kind
    tool: str = ""
    """Empty for an action on one object."""
    about: str = ""
    phrase: str
    narration: str
    external: str
    tool_after: tuple[str, ...] = ("held",)
    thing_after: tuple[str, ...] = ("original",)


SCRIPTS = tuple(
    Script(**row) for row in tomllib.loads((DATA_FOLDER / "scripts.toml").read_text("utf-8"))["scripts"]
)


class CarefulWork:
    """Takes each kind's scripts in turn, so share one among workers who should not repeat each other."""

    def __init__(self) -> None:
        self._written: Counter[str] = Counter()

    def answers(self, task: dict[str, Any]) -> dict[str, Any]:
        if task["form"] == "grounding":
            narration = Narration.model_validate(task["narration"])
            return grounding_answers.answers_for(right_grounding(narration), narration)
        thing = Thing.model_validate(task["offered"][0])
        scripts = [s for s in SCRIPTS if s.kind == task["kind"] and s.tool != _bare(thing).casefold()]
        scripts = [s for s in scripts if bool(s.tool) != task.get("one_object", False)]
        script = scripts[self._written[task["kind"]] % len(scripts)]
        self._written[task["kind"]] += 1
        return narration_form.answers_for(
            Narration(
                kind=script.kind,
                primary=thing,
                secondary=Thing(name=script.tool, description=script.about) if script.tool else None,
                phrase=_about(script.phrase, thing),
                narration=_about(script.narration, thing),
            )
        )


def careless_answers(task: dict[str, Any]) -> dict[str, Any]:
    """The least that a form accepts: an empty sentence, or the draft as it stands."""
    if task["form"] == "grounding":
        return {**task["answers"], "valid": True}
    return narration_form.answers_for(
        Narration(
            kind=task["kind"],
            primary=Thing.model_validate(task["offered"][0]),
            secondary=Thing(name="some stuff", description="It is stuff."),
            phrase="use stuff",
            narration="You use it and then something happens I guess.",
        )
    )


def right_grounding(narration: Narration) -> Grounding | Invalid:
    script = next((script for script in SCRIPTS if _is_from(script, narration)), None)
    if script is None:
        return Invalid(reason="It does not say what is done with the objects.")
    after = {"primary": script.thing_after, "secondary": script.tool_after}
    finals = [_final(role, thing, *after[role]) for role, thing in narration.objects.items()]
    return Grounding(
        held="secondary" if script.tool else "none",
        external=_about(script.external, narration.primary),
        secondary_required=_signed("-", script.tool_after),
        final=tuple(filter(None, finals)) if narration.kind == "normal" else None,
    )


def _bare(thing: Thing) -> str:
    return split_article(thing.name.rstrip(". ") or thing.name)[1]


def _about(text: str, thing: Thing) -> str:
    """Scripts say "the THING", and a name may bring its own "a" or "his"."""
    name = _bare(thing)
    return text.replace("the THING" if has_determiner(name) else "THING", name)


def _is_from(script: Script, narration: Narration) -> bool:
    if narration.secondary:
        return script.tool == narration.secondary.name
    return narration.phrase == _about(script.phrase, narration.primary)


def _final(role: Role, thing: Thing, place: str, *changes: str) -> FinalObject | None:
    if place == "gone":
        return None
    gained = _signed("+", changes)
    return FinalObject(
        key=role,
        name=thing.name,
        description=(thing.description or _about("It is the THING.", thing))
        + (f" It is {' and '.join(gained)}." if gained else ""),
        location=Location.model_validate(
            {"place": place, "of": {"on": "primary", "original": role}.get(place)}
        ),
        gained=gained,
        lost=_signed("-", changes),
    )


def _signed(sign: str, changes: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(change[1:] for change in changes if change.startswith(sign))
