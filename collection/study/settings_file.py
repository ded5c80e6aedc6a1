"""Reading, writing and editing study.toml."""

import difflib
import inspect
import re
import textwrap
from collections.abc import Mapping
from decimal import Decimal
from pathlib import Path
from typing import Any

import tomlkit
from pydantic import BaseModel, ValidationError
from tomlkit.exceptions import TOMLKitError

from useevents.collection.store.database import DATABASE_FILE, Database
from useevents.collection.study.currency import hold_currency
from useevents.collection.study.questions import questions_as_toml
from useevents.collection.study.sections import Section
from useevents.collection.study.settings import Budget, Settings
from useevents.errors import UserError, describe_invalid, require_format
from useevents.files import atomic_file, read_text
from useevents.frontends.questions import OwnQuestion

SETTINGS_FILE, SETTINGS_LOCK = "study.toml", "settings.lock"
SETTINGS_FORMAT_VERSION = 1
MAX_SETTINGS_BYTES = 100_000


def read_settings(path: Path) -> Settings:
    return _validate(_parse(path).unwrap(), path)


def write_settings(path: Path, settings: Settings) -> None:
    lines = ["# A running study takes up changes to this file within a second.", *_table_lines(settings)]
    path.write_text("\n".join(lines) + "\n", encoding="utf-8")


def edit_settings(path: Path, changes: Mapping[str, Any]) -> None:
    """Set dotted keys such as `targets.normal`, keeping the user's comments. Editors take turns."""
    from filelock import FileLock  # Slow to import, and most commands only read the settings.

    path.stat()  # A mistyped folder fails here, before the lock would create it.
    with FileLock(path.with_name(SETTINGS_LOCK)):
        document = _parse(path)
        budget = document.unwrap().get("budget")
        earlier = budget.get("currency") if isinstance(budget, dict) else None
        for dotted, value in changes.items():
            table, _, key = dotted.rpartition(".")
            container = document.setdefault(table, tomlkit.table()) if table else document
            if not isinstance(container, dict):
                raise UserError(f"{path}: '{table}' is not a table, so '{dotted}' cannot be set.")
            container[key] = value
        settings = _validate(document.unwrap(), path)
        if path.with_name(DATABASE_FILE).is_file():
            with Database(path.parent) as db:
                hold_currency(db, settings.budget.currency, str(earlier or Budget().currency))
        with atomic_file(path) as file:
            file.write(tomlkit.dumps(document))


def read_change(text: str) -> tuple[str, Any]:
    """A KEY=VALUE from the command line. A value that is no TOML number or boolean is text."""
    key, equals, value = text.partition("=")
    if not equals:
        raise UserError(f"'{text}' is not KEY=VALUE. Write it like narration.max_per_worker=50.")
    try:
        return key.strip(), tomlkit.value(value.strip())
    except TOMLKitError:
        return key.strip(), value


def _parse(path: Path) -> tomlkit.TOMLDocument:
    if path.stat().st_size > MAX_SETTINGS_BYTES:
        raise UserError(f"{path} is over the limit of {MAX_SETTINGS_BYTES:,} bytes.")
    try:
        return tomlkit.parse(read_text(path).replace("\r\n", "\n").replace("\r", "\n"))
    except (TOMLKitError, RecursionError) as error:
        raise UserError(
            f"{path} is not valid TOML: {error}. Use straight quotes, and numbers like 1000 or 0.5."
        ) from None


def _validate(values: dict[str, Any], path: Path) -> Settings:
    # An editor that is half-way through saving leaves an empty file, which must not mean "all defaults".
    if not isinstance(values.get("format_version"), int):
        raise UserError(f"{path} has no format_version number. Begin it with 'format_version = 1'.")
    require_format(path, "settings", values["format_version"], SETTINGS_FORMAT_VERSION)
    try:
        return Settings.model_validate(values)
    except ValidationError as error:
        for detail in error.errors():
            if detail["type"] == "extra_forbidden":
                raise UserError(f"{path}: {_unknown_key('.'.join(map(str, detail['loc'])))}") from None
        raise UserError(f"{path}: {describe_invalid(error)}.") from None


def _unknown_key(dotted: str) -> str:
    known = []
    for name, value in Settings():
        known += [name, *(f"{name}.{key}" for key, _ in value)] if isinstance(value, BaseModel) else [name]
    if number := re.match(r"questions\.\d+\.", dotted):
        known = [number[0] + key for key in OwnQuestion.model_fields]
    close = difflib.get_close_matches(dotted.lower(), known, n=1)
    return f"unknown key '{dotted}'. " + (f"Did you mean '{close[0]}'?" if close else "Remove it.")


def _table_lines(table: BaseModel) -> list[str]:
    lines = []
    for name, value in table:
        field = type(table).model_fields[name]
        if name == "questions":
            lines += ["", questions_as_toml(value)]
            continue
        if isinstance(value, BaseModel):
            lines += ["", *_comment(inspect.getdoc(value)), f"[{name}]", *_table_lines(value)]
            continue
        shown = field.examples[0] if value is None and field.examples else value
        line = f"{name} = {'' if shown is None else tomlkit.item(_plain(shown)).as_string()}".rstrip()
        # The drafter's defaults are comments, since a paid endpoint's model and prices must be chosen.
        is_set = value is not None and (isinstance(table, Section) or name in table.model_fields_set)
        lines += [*_comment(field.description), line if is_set else f"# {line}"]
    return lines


def _plain(value: Any) -> Any:
    return float(value) if isinstance(value, Decimal) else value


def _comment(text: str | None) -> list[str]:
    return textwrap.wrap(text or "", 100, initial_indent="# ", subsequent_indent="# ")
