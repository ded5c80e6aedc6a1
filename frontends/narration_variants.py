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


def _read_variants() -> dict[Kind, Variant]:
    data = tomllib.loads(read_text(Path(__file__).parent / "data" / "narration_variants.toml"))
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


VARIANTS = _read_variants()
EXAMPLES = tuple(example for variant in VARIANTS.values() for example in variant.examples)
