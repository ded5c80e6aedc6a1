"""Leaving no trace of a person's name, or of their text, in a study's files."""

import json
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from useevents.collection.store.database import DATABASE_FILE
from useevents.collection.store.erasure import Cell, blank_work, is_purged, rewrite_texts
from useevents.collection.store.workers import Worker
from useevents.collection.study.backup import AUTOMATIC_BACKUPS, delete_automatic_backups
from useevents.collection.study.folder import Study
from useevents.converters.names import words
from useevents.errors import UserError
from useevents.files import atomic_file, read_text

ERASED = "[…]"
REJECTS_FOLDER = "rejects"
SHORTEST_NAME = 6
"""A shorter one may stand in any text by chance."""

_NOTES = re.compile("reason|detail|note|problem|folder")
_PROSE = {"text", "action", "narration"}
_JSON_PROSE = {
    "name",
    "description",
    "phrase",
    "narration",
    "alternate",
    "external",
    "reason",
    "note",
    "before",
    "after",
}
_JSON_LISTS = {"attributes", "primary_required", "secondary_required", "gained", "lost", "repairs"}
_TABLES = (".csv", ".tsv", ".log")


class Name:
    """A name such as Rose is also a word, so it is looked for only where it can mean its bearer."""

    def __init__(self, worker: Worker) -> None:
        self.is_word = worker.name.isalpha() or len(worker.name) < SHORTEST_NAME or worker.name.isdigit()
        self._pseudonym = worker.pseudonym
        spellings = dict.fromkeys([worker.name, json.dumps(worker.name)[1:-1], worker.folded_name])
        if (
            len(compared := " ".join(words(worker.name))) >= SHORTEST_NAME
        ):  # As the search for copies keeps it.
            spellings[compared] = None
        self.whole = _words(*spellings)
        self._any_part = _words(*spellings, *(part for part in worker.name.split() if len(part) > 2))

    def without(self, cell: Cell) -> str:
        if _NOTES.search(cell.column):
            return (self._any_part if cell.is_theirs else self.whole).sub(ERASED, cell.text)
        if (self.is_word and not cell.is_theirs) or not self.whole.search(cell.text.replace('\\"', '"')):
            return cell.text
        if self.is_word or cell.text[0] == "{":
            return _in_prose(cell, lambda text: self.whole.sub(ERASED, text), keep_lists=True)
        return self.whole.sub(self._pseudonym, cell.text)


def require_no_copies(study: Study, worker: Worker) -> None:
    """A file that the researcher put in the study's folder is theirs to change or delete."""
    name = Name(worker)
    for path in _other_files(study):
        if not name.is_word or path.suffix in _TABLES:
            text = path.read_bytes().decode(errors="ignore")
            # In a database, such as a backup's, one cell runs into the next.
            if worker.folded_name in text.casefold() if path.suffix == ".db" else name.whole.search(text):
                raise UserError(f"{path} holds that name, so nothing was erased. Move or delete it first.")


def erase_name(study: Study, worker: Worker) -> None:
    """Everywhere but in the list of workers."""
    name = Name(worker)
    rewrite_texts(study, worker.id, name.without)
    for path in (study.folder / REJECTS_FOLDER).glob("*.jsonl"):
        lines = read_text(path).split("\n")
        with atomic_file(path) as file:
            file.write("\n".join(line for line in lines if not name.whole.search(line)))


def erase_text(study: Study, worker: Worker) -> None:
    """What a withdrawn worker wrote, with the drafts, groundings and edits that retell it."""

    def blank(cell: Cell) -> str:
        is_quoting = cell.column == "detail" or (cell.table, cell.column) == ("hand_backs", "reason")
        return ERASED if is_quoting else _in_prose(cell, lambda _: ERASED, keep_lists=False)

    with study.transaction():
        blank_work(study, worker.id, blank)
    leave_no_trace(study, f"withdraw STUDY {worker.pseudonym} --erase-text")


def leave_no_trace(study: Study, command: str) -> None:
    delete_automatic_backups(study)
    if not is_purged(study):
        raise UserError(
            f"Not wholly erased: {DATABASE_FILE} keeps old pages while another program reads it, or "
            f"the disk is full. See to that, then run 'useevents workers {command}'."
        )


def _words(*texts: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![^\W_])(?:{'|'.join(map(re.escape, texts))})(?![^\W_])", re.IGNORECASE)


def _other_files(study: Study) -> Iterator[Path]:
    for path in filter(Path.is_file, study.folder.rglob("*")):
        top = path.relative_to(study.folder).parts[0]
        is_ours = top in (AUTOMATIC_BACKUPS, REJECTS_FOLDER) or top.startswith(DATABASE_FILE)
        if not is_ours and path.suffix not in (".safetensors", ".bin", ".pt", ".lock"):
            yield path


def _in_prose(cell: Cell, change: Callable[[str], str], *, keep_lists: bool) -> str:
    """Change what people wrote in a cell, and leave its keys and choices, so that the record still loads."""

    def walk(value: Any, key: str) -> Any:
        if isinstance(value, dict):
            return {name: walk(part, name) for name, part in value.items()}
        if isinstance(value, list):
            is_emptied = key in _JSON_LISTS and not keep_lists
            return [] if is_emptied else [walk(part, key) for part in value]
        is_prose = isinstance(value, str) and value and (key in _JSON_PROSE | _JSON_LISTS or " " in value)
        return change(value) if is_prose or (isinstance(value, str) and cell.column == "changes") else value

    try:
        record = json.loads(cell.text) if cell.text[0] == "{" else None
    except ValueError:
        record = None
    if record is not None:
        return json.dumps(walk(record, ""), ensure_ascii=False, separators=(",", ":"))
    return change(cell.text) if cell.column in _PROSE else cell.text
