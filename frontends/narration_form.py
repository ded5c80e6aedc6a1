"""The narration task: pick an object, usually invent a second, and say what happens when they are used."""

from collections.abc import Sequence
from dataclasses import dataclass

from useevents.converters.names import name_key
from useevents.events import MAX_NAME, MAX_PHRASE, MAX_TEXT, Kind, Narration, Thing
from useevents.frontends.answers import Answers
from useevents.frontends.forms import Checked, Frame, render_form
from useevents.frontends.narration_variants import ONE_OBJECT_VARIANTS, VARIANTS, Variant
from useevents.frontends.writing import narration_fault, words_in

MIN_DESCRIPTION_WORDS = 3
MIN_PHRASE_WORDS = 2

_FIELDS = ("primary", "secondary_name", "secondary_description", "phrase", "narration")


def answers_for(record: Narration) -> dict[str, object]:
    """What a browser would send for this narration."""
    values = (
        record.primary.name,
        record.secondary.name if record.secondary else "",
        record.secondary.description if record.secondary else "",
        record.phrase,
        record.narration,
    )
    return dict(zip(_FIELDS, values, strict=True))


@dataclass(frozen=True)
class NarrationForm:
    kind: Kind
    offered: Sequence[Thing]
    one_object: bool = False
    variant: Variant | None = None
    """The study's own wording, in place of the paper's."""

    @property
    def _choices(self) -> dict[str, Thing]:
        """By name, so that a saved answer can never point at another object. A name is offered once."""
        return {thing.name: thing for thing in self.offered}

    def task(self) -> dict[str, object]:
        """What the page's script starts from."""
        return {
            "form": "narration",
            "kind": self.kind,
            "one_object": self.one_object,
            "offered": [thing.model_dump(mode="json") for thing in self._choices.values()],
            "answers": dict.fromkeys(_FIELDS, ""),
        }

    def page(self, frame: Frame) -> str:
        variant = self.variant or (ONE_OBJECT_VARIANTS if self.one_object else VARIANTS)[self.kind]
        return render_form("narration.html", frame, self.task(), variant=variant)

    def check(self, answers: object) -> Checked[Narration]:
        given = Answers(answers)
        chosen = given.choice("primary", self._choices, "Pick one of these objects.")
        secondary = None if self.one_object else _read_secondary(given, chosen)

        phrase = given.text("phrase", MAX_PHRASE, "Write what the player would type.")
        if len(words_in(phrase)) < MIN_PHRASE_WORDS:
            given.refuse("phrase", "Name the action and what it is done to.")

        narration = given.text("narration", MAX_TEXT, "Write what happens.")
        if fault := narration_fault(narration, phrase):
            given.refuse("narration", fault)

        if chosen is None or given.problems:
            return Checked(None, given.problems)
        record = Narration(
            kind=self.kind,
            primary=self._choices[chosen],
            secondary=secondary,
            phrase=phrase,
            narration=narration,
        )
        return Checked(record, [])


def _read_secondary(given: Answers, chosen: str | None) -> Thing | None:
    name = given.text("secondary_name", MAX_NAME, "Name your second object.")
    if not words_in(name):
        given.refuse("secondary_name", "Name your second object in words.")
    elif chosen and name_key(name) == name_key(chosen):
        given.refuse("secondary_name", "Give it a name that differs from the first object's.")

    description = given.text("secondary_description", MAX_TEXT, "Describe your second object.")
    if len(words_in(description)) < MIN_DESCRIPTION_WORDS:
        given.refuse("secondary_description", f"Describe it in {MIN_DESCRIPTION_WORDS} words or more.")
    return Thing(name=name, description=description) if name else None
