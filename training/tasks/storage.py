"""How a task folder is stored: JSON lines, with each element and passage written once and cited by number."""

import hashlib
import json
import mmap
import pickle
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import Any, BinaryIO

from pydantic import BaseModel, ValidationError
from pydantic_core import to_json

from useevents.errors import UserError, describe_invalid, require_format
from useevents.files import read_json
from useevents.training.tasks.catalogue import SPLITS, TASKS, Split
from useevents.training.tasks.examples import Element, Passage, Question, Scene
from useevents.training.tasks.scenes import Setting, Step
from useevents.world.triples import Triple
from useevents.world.world_files import read_world, world_to_json

TASK_FORMAT_VERSION = 2
MANIFEST = "tasks.json"
_ELEMENTS = "elements.jsonl"
_PASSAGES = "passages.jsonl"
TASK_FILES = (MANIFEST, _ELEMENTS, _PASSAGES, "examples/*.*.jsonl", "settings/*.jsonl")
_PACKED_TOGETHER = 2000
_MOST_REMEMBERED = 1 << 16


Parts = tuple[Element, ...] | tuple[Passage, ...]
_Texts = tuple[str, ...]
_Row = tuple[str, bool | None, tuple[str, list[int], list[int]], _Texts, _Texts, _Texts]
"""A question, with numbers for the parts of its scene."""


class Manifest(BaseModel):
    format_version: int
    content_hash: str
    sources: dict[str, Any]
    rooms: dict[Split, list[str]]
    counts: dict[Split, dict[str, int]]
    file_sizes: dict[str, int]


def _examples_file(split: Split, task: str) -> str:
    return f"examples/{split}.{task}.jsonl"


def _settings_file(split: Split) -> str:
    return f"settings/{split}.jsonl"


class _Numbering:
    """Elements or passages as JSON, numbered in the order in which they are first cited."""

    def __init__(self) -> None:
        self.lines: dict[bytes, int] = {}
        self._numbers: dict[Element | Passage, int] = {}
        """Only to save writing a part as JSON again."""
        self._last: Parts = ()
        self._last_numbers: list[int] = []

    def number(self, line: bytes) -> int:
        return self.lines.setdefault(line, len(self.lines))

    def cite(self, parts: Parts) -> list[int]:
        if parts is not self._last:  # Examples in a row often share a scene.
            if len(self._numbers) > _MOST_REMEMBERED:
                self._numbers.clear()
            numbers: list[Any] = [*map(self._numbers.get, parts)]
            while None in numbers:
                at = numbers.index(None)
                numbers[at] = self._numbers[parts[at]] = self.number(to_json(parts[at]))
            self._last, self._last_numbers = parts, numbers
        return self._last_numbers


def _row(question: Question, elements: _Numbering, passages: _Numbering) -> _Row:
    room, accepted, scene, named, prompts, labels = question
    cited = scene.player, elements.cite(scene.elements), passages.cite(scene.passages)
    return room, accepted, cited, named, prompts, labels


class Packer:
    """Writes examples with numbers of its own, for the process that has the `TaskWriter`."""

    def __init__(self, file: BinaryIO) -> None:
        self._file = file
        self._elements, self._passages = _Numbering(), _Numbering()
        self._sent = 0, 0
        self._rows: list[tuple[str, _Row]] = []

    def add(self, task: str, question: Question) -> None:
        self._rows.append((task, _row(question, self._elements, self._passages)))
        if len(self._rows) == _PACKED_TOGETHER:
            self.flush()

    def flush(self, settings: Iterable[Setting] = ()) -> None:
        # Unlike triples, a world keeps its file's raw text, which only json can always escape.
        saved = [
            json.dumps((room, world_to_json(world), actor, history)).encode()
            for room, world, actor, history in settings
        ]
        elements, passages = self._elements.lines, self._passages.lines
        new = [*islice(elements, self._sent[0], None)], [*islice(passages, self._sent[1], None)]
        pickle.dump((*new, self._rows, saved), self._file)
        self._sent, self._rows = (len(elements), len(passages)), []


class TaskWriter(ExitStack):
    def __init__(self, path: Path) -> None:
        super().__init__()
        self._path = path
        self._files: dict[str, BinaryIO] = {}
        self._lines: Counter[str] = Counter()
        self._elements, self._passages = _Numbering(), _Numbering()

    def add(self, split: Split, task: str, question: Question) -> None:
        self._append(_examples_file(split, task), to_json(_row(question, self._elements, self._passages)))

    def add_packed(self, split: Split, path: Path) -> None:
        elements: list[int] = []
        passages: list[int] = []
        element, passage = elements.__getitem__, passages.__getitem__
        with path.open("rb") as file:
            while file.peek(1):
                new_elements, new_passages, rows, settings = pickle.load(file)
                elements += map(self._elements.number, new_elements)
                passages += map(self._passages.number, new_passages)
                for task, (room, accepted, scene, named, prompts, labels) in rows:
                    cited = scene[0], [*map(element, scene[1])], [*map(passage, scene[2])]
                    line = to_json((room, accepted, cited, named, prompts, labels))
                    self._append(_examples_file(split, task), line)
                for line in settings:
                    self._append(_settings_file(split), line)

    def finish(self, sources: dict[str, Any], rooms: dict[Split, list[str]]) -> None:
        for name, numbering in ((_ELEMENTS, self._elements), (_PASSAGES, self._passages)):
            for line in numbering.lines:
                self._append(name, line)
        self.close()
        content = hashlib.sha256()
        for name in sorted(self._files):
            with (self._path / name).open("rb") as file:
                content.update(name.encode() + hashlib.file_digest(file, "sha256").digest())
        counts = {
            split: {task: count for task in TASKS if (count := self._lines[_examples_file(split, task)])}
            for split in SPLITS
        }
        manifest = Manifest(
            format_version=TASK_FORMAT_VERSION,
            content_hash=content.hexdigest(),
            sources=sources,
            rooms=rooms,
            counts={split: by_task for split, by_task in counts.items() if by_task},
            file_sizes={name: (self._path / name).stat().st_size for name in sorted(self._files)},
        )
        (self._path / MANIFEST).write_text(manifest.model_dump_json(indent=1) + "\n", encoding="utf-8")

    def _open(self, name: str) -> BinaryIO:
        (self._path / name).parent.mkdir(exist_ok=True)
        self._files[name] = self.enter_context((self._path / name).open("wb"))
        return self._files[name]

    def _append(self, name: str, line: bytes) -> None:
        file = self._files.get(name) or self._open(name)
        file.write(line + b"\n")
        self._lines[name] += 1


class _NumberedLines:
    def __init__(self, path: Path) -> None:
        import numpy as np  # Slow to import, and building has no need of it.

        with path.open("rb") as file:
            self._data = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
        self._ends = np.flatnonzero(np.frombuffer(self._data, np.uint8) == ord("\n"))

    def __len__(self) -> int:
        return len(self._ends)

    def __getitem__(self, number: int) -> Any:
        return json.loads(self._data[self._ends[number - 1] if number else 0 : self._ends[number]])


class TaskReader:
    def __init__(self, path: Path) -> None:
        self._path = path
        self.manifest = _read_manifest(path)
        # Mapped now, so that a rebuild during a long run cannot mix two folders' examples.
        self._files = {name: _NumberedLines(path / name) for name in self.manifest.file_sizes}
        self._element = lru_cache(maxsize=1 << 16)(self._read_element)
        self._passage = lru_cache(maxsize=1 << 16)(self._read_passage)

    def __reduce__(self) -> tuple[type, tuple[Path]]:
        return TaskReader, (self._path,)

    def question(self, split: Split, task: str, number: int) -> Question:
        room, accepted, scene, named, prompts, labels = self._files[_examples_file(split, task)][number]
        player, elements, passages = scene
        scene = Scene(player, tuple(map(self._element, elements)), tuple(map(self._passage, passages)))
        return Question(room, accepted, scene, tuple(named), tuple(prompts), tuple(labels))

    def settings(self, split: Split) -> Iterator[Setting]:
        lines = self._files.get(_settings_file(split))
        if lines is None:
            raise UserError(f"{self._path} keeps no settings of {split}. Choose a held-out split.")
        for number in range(len(lines)):
            room, world, actor, history = lines[number]
            yield Setting(room, read_world(world, str(self._path)), actor, tuple(map(Step._make, history)))

    def _read_element(self, number: int) -> Element:
        name, kind, placement, parent, triples = self._files[_ELEMENTS][number]
        return Element(name, kind, placement, parent, tuple(map(Triple._make, triples)))

    def _read_passage(self, number: int) -> Passage:
        return Passage(*self._files[_PASSAGES][number])


def _read_manifest(path: Path) -> Manifest:
    rebuild = "Make it with 'useevents tasks build'."
    if not (path / MANIFEST).is_file():
        raise UserError(f"{path} is not a task folder: it has no {MANIFEST}. {rebuild}")
    record = read_json(path / MANIFEST)
    if isinstance(record, dict):
        require_format(path, "task", record.get("format_version"), TASK_FORMAT_VERSION)
    try:
        manifest = Manifest.model_validate(record)
    except ValidationError as error:
        raise UserError(f"{path / MANIFEST} is damaged ({describe_invalid(error)}). {rebuild}") from None
    for name, size in manifest.file_sizes.items():
        if not (path / name).is_file() or (path / name).stat().st_size != size:
            raise UserError(f"{path / name} is missing or has changed. Copy or build the folder again.")
    return manifest
