"""Reading users' text files, and writing outputs whole or not at all."""

import io
import json
import os
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TextIO

from useevents.errors import UserError

MAX_FILE_BYTES = 1 << 30


def read_text(path: Path) -> str:
    _require_within_limit(path)
    data = path.read_bytes()
    try:
        return data.decode(json.detect_encoding(data))
    except UnicodeDecodeError as error:
        raise _not_text(path, error) from None


def _require_within_limit(path: Path) -> None:
    if path.stat().st_size > MAX_FILE_BYTES:
        raise UserError(f"{path} is over the limit of {MAX_FILE_BYTES >> 30} GiB. Split it into parts.")


def _not_text(path: Path, error: UnicodeDecodeError, lines_before: int = 0) -> UserError:
    line = lines_before + error.object.count(b"\n", 0, error.start) + 1
    return UserError(
        f"{path} is not UTF-8 text (line {line}). Save it as UTF-8; in Excel, choose 'CSV UTF-8'."
    )


def parse_json(text: str, where: str) -> Any:
    """Parse JSON; `where` names the file or line in the error."""
    try:
        return json.loads(text, strict=False)
    except json.JSONDecodeError as error:
        position = (
            f"line {error.lineno}, column {error.colno}" if error.lineno > 1 else f"column {error.colno}"
        )
        raise UserError(f"{where} is not valid JSON: {error.msg} ({position}).") from None
    except (RecursionError, ValueError):
        raise UserError(f"{where} is nested too deeply or holds too long a number to read.") from None


def read_json(path: Path) -> Any:
    return parse_json(read_text(path), str(path))


def numbered_lines(path: Path) -> Iterator[tuple[int, str]]:
    """The lines that are not blank, each read when it is wanted."""
    _require_within_limit(path)
    number = 0
    with path.open("rb") as file, io.TextIOWrapper(file, json.detect_encoding(file.peek(4))) as lines:
        try:
            for number, line in enumerate(lines, 1):
                if line.strip():
                    yield number, line.removesuffix("\n")
        except UnicodeDecodeError as error:
            raise _not_text(path, error, number) from None


def read_jsonl(path: Path) -> Iterator[tuple[int, Any]]:
    """Each line's number and value."""
    return ((number, parse_json(line, f"{path} line {number}")) for number, line in numbered_lines(path))


@contextmanager
def staging_folder(target: Path) -> Iterator[Path]:
    """A scratch folder on the target's file system, so that a rename into place is atomic."""
    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=f".{target.name}.", dir=target.parent) as folder:
        yield Path(folder)


def sync_files(folder: Path) -> None:
    for written in filter(Path.is_file, folder.rglob("*")):
        with written.open("r+b") as file:
            os.fsync(file.fileno())


@contextmanager
def atomic_file(path: Path) -> Iterator[TextIO]:
    """A UTF-8 file that replaces `path` only once it is complete."""
    path = path.resolve()
    if path.exists() and not path.is_file():
        raise UserError(f"{path} is not a regular file. Name a file to write.")
    with staging_folder(path) as staging:
        with (staging / "new").open("w", encoding="utf-8", newline="") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        (staging / "new").replace(path)


@contextmanager
def atomic_folder(path: Path, replaces: Sequence[str] = ()) -> Iterator[Path]:
    """A folder that takes the place of `path` once it is complete.

    `replaces` are the patterns of the files in an earlier output, which always has the first. A folder that
    holds anything else is refused, so a user's own files are never deleted.
    """
    path = path.resolve()
    if path == Path.cwd():
        raise UserError(f"{path} is the current folder, which cannot be replaced. Name a folder inside it.")
    _require_replaceable(path, replaces)
    with staging_folder(path) as staging:
        new, old = staging / "new", staging / "old"
        new.mkdir()
        yield new
        sync_files(new)
        _require_replaceable(path, replaces)  # Again, since the work may have taken minutes.
        try:
            if path.exists():
                path.rename(old)
            new.rename(path)
        finally:
            if old.exists() and not path.exists():
                old.rename(path)


def _require_replaceable(folder: Path, patterns: Sequence[str]) -> None:
    if folder.is_file():
        raise UserError(f"{folder} is a file. Name a folder to write.")
    is_earlier_output = patterns and (folder / patterns[0]).is_file()
    ours = {file for pattern in patterns for file in folder.glob(pattern)} if is_earlier_output else set()
    for entry in folder.rglob("*"):
        if entry not in ours and not any(entry in file.parents for file in ours):
            other = entry.relative_to(folder)
            raise UserError(f"{folder} holds other files, such as {other}. Name a new or empty folder.")
