"""Reading a record from TOML that people edit, with errors that name the line."""

import tomllib
from collections.abc import Sequence
from pathlib import Path
from typing import Any, TypeVar

import tomlkit
from pydantic import BaseModel, ValidationError
from pydantic_core import InitErrorDetails

from useevents.errors import UserError
from useevents.files import read_text

RecordT = TypeVar("RecordT", bound=BaseModel)
_MARK = "the-line-of-the-fault"
_PLAINER = {
    "missing": "this is missing",
    "extra_forbidden": "unknown key; correct or remove it",
    "tuple_type": "write a list in square brackets",
}


def fault_at(location: tuple[str | int, ...], message: str) -> ValidationError:
    """For a validator to raise, so that the line named is that of a part of what it checks."""
    detail = InitErrorDetails(
        type="value_error", loc=location, input=None, ctx={"error": ValueError(message)}
    )
    return ValidationError.from_exception_data("TOML", [detail])


def read_toml(path: Path, model: type[RecordT]) -> RecordT:
    text = read_text(path).replace("\r\n", "\n").replace("\r", "\n")
    try:
        return model.model_validate(tomllib.loads(text))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise UserError(f"{path} is not valid TOML: {error}. Put each text in straight quotes.") from None
    except ValidationError as error:
        # A misspelt key is also a missing one, and only the former has a line.
        fault = min(error.errors(), key=lambda fault: fault["type"] != "extra_forbidden")
        key = ".".join(part for part in fault["loc"] if isinstance(part, str))
        message = _PLAINER.get(fault["type"], fault["msg"].removeprefix("Value error, ")).rstrip(".")
        where = f"{path} line {_line_of(text, fault['loc'])}"
        raise UserError(": ".join(filter(None, [where, key, message])) + ".") from None


def _line_of(text: str, location: Sequence[int | str]) -> int:
    """Of the first value at or under as much of `location` as exists. Parsers keep no positions."""
    document = tomlkit.parse(text)
    node: Any = document
    parent: Any = None
    wanted = list(location)
    while isinstance(node, dict | list) and node:
        keys = list(node) if isinstance(node, dict) else list(range(len(node)))
        if not wanted or wanted[0] not in keys:
            wanted = keys[:1]
        parent, key = node, wanted.pop(0)
        node = parent[key]
    if parent is None:
        return 1
    parent[key] = _MARK
    return tomlkit.dumps(document).partition(_MARK)[0].count("\n") + 1
