"""The instructions on the grounding form. A study has its own; these are the paper's."""

from useevents.events import Record, Text
from useevents.frontends.narration_variants import DATA_FOLDER
from useevents.toml_records import read_toml


class _ByKind(Record):
    normal: Text
    boring: Text
    failed: Text


class GroundingInstructions(Record):
    rules: tuple[Text, ...]
    two_objects: _ByKind
    one_object: _ByKind


PAPERS_INSTRUCTIONS = read_toml(DATA_FOLDER / "grounding.toml", GroundingInstructions)
