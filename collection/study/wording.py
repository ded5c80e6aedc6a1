"""What a study's workers and its drafter read, from the files in its `wording` folder."""

import hashlib
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Annotated

from pydantic import Field

from useevents.collection.study.built_in_wording import PAPERS_FILES, QUIZ_STAGES
from useevents.collection.study.placeholders import check_placeholders
from useevents.collection.study.settings import Targets
from useevents.collection.study.texts import WORDING_FOLDER, Quiz
from useevents.errors import UserError
from useevents.event_files import load_events
from useevents.events import KINDS, Event, Kind, Narration, Record, Text
from useevents.files import numbered_lines
from useevents.frontends.grounding_instructions import GroundingInstructions
from useevents.frontends.narration_variants import NarrationTasks, OneObjectTasks, Variant
from useevents.grounding.backend import Opening
from useevents.grounding.chat.prompt import read_opening
from useevents.toml_records import read_toml
from useevents.world.simulation import execution_problems

KNOWN_GOOD_FILE = "known_good.jsonl"
MAX_TEXT_BYTES, MAX_KNOWN_GOOD_BYTES = 100_000, 2_000_000


class Instructions(Record):
    """What workers are shown. Each version that was handed out is stored."""

    narration: NarrationTasks
    one_object: OneObjectTasks
    grounding: GroundingInstructions
    quizzes: dict[str, Quiz]

    def variant(self, kind: Kind, one_object: bool) -> Variant:
        return self._variants[kind, one_object]

    @cached_property
    def _variants(self) -> dict[tuple[Kind, bool], Variant]:
        return {(kind, False): self.narration.variant(kind) for kind in KINDS} | {
            (kind, True): self.one_object.variant_beside(self.narration, kind) for kind in KINDS
        }

    def quiz(self, stage: str, targets: Targets) -> Quiz:
        """As a study with these targets shows it."""
        quiz = self.quizzes[stage]
        added = quiz.one_object if targets.one_object_share else ()
        return quiz.model_copy(update={"instructions": (*quiz.instructions, *added)})


class Advert(Record):
    paragraphs: Annotated[tuple[Text, ...], Field(min_length=1)]
    one_object: tuple[Text, ...] = ()


@dataclass(frozen=True)
class Wording:
    instructions: Instructions
    drafter_opening: Opening
    advert: Advert
    known_good: tuple[Event, ...]
    """Those that the researcher gave, to plant errors in."""

    @cached_property
    def digest(self) -> str:
        """Of the instructions alone."""
        return hashlib.sha256(self.instructions.model_dump_json().encode()).hexdigest()

    @cached_property
    def examples(self) -> tuple[Narration, ...]:
        variants = (self.instructions.variant(kind, alone) for alone in (False, True) for kind in KINDS)
        return tuple(example for variant in variants for example in variant.examples)


def read_wording(study_folder: Path, setting: str | None) -> Wording:
    folder = study_folder / WORDING_FOLDER
    for path in (folder / name for name in PAPERS_FILES):
        if not path.is_file():
            raise UserError(f"{path} is missing. 'useevents wording' puts the built-in one back.")
        _require_at_most(path, MAX_TEXT_BYTES)
        check_placeholders(path, setting)
    return Wording(
        Instructions(
            narration=read_toml(folder / "narration.toml", NarrationTasks),
            one_object=read_toml(folder / "one_object.toml", OneObjectTasks),
            grounding=read_toml(folder / "grounding.toml", GroundingInstructions),
            quizzes={stage: read_toml(folder / f"{stage}_quiz.toml", Quiz) for stage in QUIZ_STAGES},
        ),
        read_opening(folder / "drafter.md", folder / "drafter_examples.toml"),
        read_toml(folder / "advert.toml", Advert),
        _known_good(folder / KNOWN_GOOD_FILE),
    )


def wording_stamps(study_folder: Path) -> list[tuple[Path, int, int]]:
    """Cheap to take, and different once a file has changed."""
    paths = (study_folder / WORDING_FOLDER / name for name in (*PAPERS_FILES, KNOWN_GOOD_FILE))
    return [(path, path.stat().st_mtime_ns, path.stat().st_size) for path in paths if path.exists()]


def _known_good(path: Path) -> tuple[Event, ...]:
    if not path.exists():
        return ()
    _require_at_most(path, MAX_KNOWN_GOOD_BYTES)
    events = list(load_events(path))
    for (line, _), event in zip(numbered_lines(path), events, strict=True):
        if problems := execution_problems(event):
            raise UserError(f"{path} line {line}: {problems[0].message}")
    normal = tuple(event for event in events if event.kind == "normal")
    if len(normal) < 2:
        raise UserError(
            f"{path} needs two or more normal events, to plant errors in. Add some, or remove it."
        )
    return normal


def _require_at_most(path: Path, limit: int) -> None:
    if path.stat().st_size > limit:
        raise UserError(f"{path} is over the limit of {limit:,} bytes. Shorten it.")
