"""The instructions and examples of the narration tasks. A study has its own; these are the paper's."""

from pathlib import Path
from typing import Annotated, ClassVar

from pydantic import Field, ValidationInfo, field_validator

from useevents.events import KINDS, Grounding, Kind, Narration, Phrase, Record, Text, Thing, assemble_event
from useevents.toml_records import fault_at, read_toml
from useevents.world.simulation import execution_problems

DATA_FOLDER = Path(__file__).parent / "data"


class Variant(Record):
    title: str
    goal: str
    rules: tuple[str, ...]
    outcome: str
    """The hint beside the narration field."""
    examples: tuple[Narration, ...]
    draft: Grounding
    """Of the first example, for a preview of the grounding form."""


class _Example(Record):
    primary: Thing
    secondary: Thing | None = None
    phrase: Phrase
    narration: Text


class _Task(Record):
    title: Text
    goal: Text
    rule: Text
    outcome: Text
    examples: Annotated[tuple[_Example, ...], Field(min_length=1)]
    draft: Grounding

    def examples_as(self, kind: Kind) -> tuple[Narration, ...]:
        return tuple(Narration(kind=kind, **dict(example)) for example in self.examples)


class NarrationTasks(Record):
    """One file of them."""

    has_secondary: ClassVar[bool] = True
    rules: tuple[Text, ...]
    normal: _Task
    boring: _Task
    failed: _Task

    @field_validator(*KINDS)
    @classmethod
    def _has_sound_examples(cls, task: _Task, info: ValidationInfo) -> _Task:
        examples = task.examples_as(next(kind for kind in KINDS if kind == info.field_name))
        for number, example in enumerate(examples):
            if bool(example.secondary) != cls.has_secondary:
                wanted = "a" if cls.has_secondary else "no"
                raise fault_at(("examples", number), f"“{example.phrase}” must have {wanted} secondary")
        if problems := execution_problems(assemble_event("example", examples[0], task.draft)):
            path = (int(part) if part.isdigit() else part for part in problems[0].field.split("."))
            raise fault_at(("draft", *path), f"this does not fit the first example. {problems[0].message}")
        return task

    def variant(self, kind: Kind) -> Variant:
        task: _Task = getattr(self, kind)
        return Variant(
            title=task.title,
            goal=task.goal,
            rules=(task.rule, *self.rules),
            outcome=task.outcome,
            examples=task.examples_as(kind),
            draft=task.draft,
        )


class OneObjectTasks(NarrationTasks):
    has_secondary = False

    def variant_beside(self, general: NarrationTasks, kind: Kind) -> Variant:
        """The general rules, such as the setting, carry over."""
        alone = self.variant(kind)
        carried = (rule.replace("two objects", "one object") for rule in general.rules)
        return alone.model_copy(update={"rules": (*alone.rules, *carried)})


_GENERAL = read_toml(DATA_FOLDER / "narration_variants.toml", NarrationTasks)
_ALONE = read_toml(DATA_FOLDER / "one_object_variants.toml", OneObjectTasks)
VARIANTS = {kind: _GENERAL.variant(kind) for kind in KINDS}
ONE_OBJECT_VARIANTS = {kind: _ALONE.variant_beside(_GENERAL, kind) for kind in KINDS}
EXAMPLES = tuple(
    example for variant in (*VARIANTS.values(), *ONE_OBJECT_VARIANTS.values()) for example in variant.examples
)
