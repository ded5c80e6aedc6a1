"""The instructions and model-written examples of the three narration tasks."""

import tomllib
from pathlib import Path

from useevents.events import KINDS, Grounding, Kind, Narration, Record
from useevents.files import read_text


class Variant(Record):
    title: str
    goal: str
    rules: tuple[str, ...]
    outcome: str
    """The hint beside the narration field."""
    examples: tuple[Narration, ...]
    draft: Grounding
    """Of the first example, for a preview of the grounding form."""


def _read_variants(name: str) -> dict[Kind, Variant]:
    data = tomllib.loads(read_text(Path(__file__).parent / "data" / name))
    return {
        kind: Variant(
            title=data[kind]["title"],
            goal=data[kind]["goal"],
            rules=(data[kind]["rule"], *data["rules"]),
            outcome=data[kind]["outcome"],
            examples=tuple(Narration(kind=kind, **example) for example in data[kind]["examples"]),
            draft=data[kind]["draft"],
        )
        for kind in KINDS
    }


VARIANTS = _read_variants("narration_variants.toml")
_ONE_OBJECT = _read_variants("one_object_variants.toml")
EXAMPLES = tuple(
    example for variant in (*VARIANTS.values(), *_ONE_OBJECT.values()) for example in variant.examples
)


def for_one_object(variant: Variant) -> Variant:
    """The task of the same kind for one object. The general rules, such as the setting, carry over."""
    alone = _ONE_OBJECT[variant.examples[0].kind]
    general = (rule.replace("two objects", "one object") for rule in variant.rules[1:])
    return alone.model_copy(update={"rules": (*alone.rules, *general)})
