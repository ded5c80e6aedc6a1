"""Raw events to clean ones: each mistake is repaired and recorded, or the event is refused with a reason."""

import hashlib
import marshal
from collections import deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from pydantic import ValidationError

from useevents.converters.attributes import required_attributes
from useevents.converters.columns import Columns
from useevents.converters.event_rows import EventRows
from useevents.converters.extras import extras_in, without_extras
from useevents.converters.final_objects import final_objects
from useevents.converters.names import is_typo, name_key, words
from useevents.converters.plain_events import wording_problems
from useevents.converters.raw_events import (
    RawObject,
    RepairLog,
    event_fields,
    nested_value,
    raw_finals,
    raw_initials,
    text_of,
    typed_id,
)
from useevents.converters.records import Row
from useevents.converters.refusal import Refusal, Reject
from useevents.converters.repairs import repair_event
from useevents.converters.wording import is_no_answer
from useevents.errors import describe_invalid
from useevents.events import (
    EVENT_FORMAT_VERSION,
    KINDS,
    Event,
    InitialObject,
    Problem,
    Role,
    content_json,
    one_line,
)
from useevents.parallel import Started, head_start, mapped
from useevents.progress import tracked
from useevents.world.simulation import execution_problems

T = TypeVar("T")
Convert = Callable[[Any], T]
_Job = str | tuple[Convert[T], bytes]
"""A row's problem, or its conversion and its marshalled record, which may be too deep to pickle."""
_CHUNK = 200

_KINDS = {kind: kind for kind in KINDS} | {"fail": "failed", "failure": "failed"}
_HELD = {held: held for held in ("primary", "secondary", "either", "both", "none")} | {"nothing": "none"}


class CleanLine(NamedTuple):
    """An event as text, which passes between processes far faster than the record."""

    id: str
    line: str
    repaired: bool


def clean_line(record: Any) -> CleanLine:
    event = clean_record(record)
    return CleanLine(event.id, event.model_dump_json() + "\n", bool(event.repairs))


def clean_file(path: Path) -> tuple[list[Event], list[Reject]]:
    events: list[Event] = []
    rejects: list[Reject] = []
    for _, outcome in convert_records(path, clean_record, Columns()):
        if isinstance(outcome, Reject):
            rejects.append(outcome)
        else:
            events.append(outcome)
    return events, rejects


def convert_records(
    path: Path,
    convert: Convert[T],
    columns: Columns,
    instead: Callable[[str | None], Convert[T] | None] = lambda _: None,
) -> Iterator[tuple[Row, T | Reject]]:
    """What `convert` makes of each row of a file. Of those with one id, the first usable one stays.

    `instead` may choose another conversion by a record's id. Conversions may run in other processes.
    """
    with head_start(convert, path) as started:
        yield from _outcomes(EventRows(path, columns), path.name, convert, instead, started)


def _outcomes(
    rows: EventRows,
    name: str,
    convert: Convert[T],
    instead: Callable[[str | None], Convert[T] | None],
    started: Started,
) -> Iterator[tuple[Row, T | Reject]]:
    under_way: deque[tuple[Row, str | None]] = deque()
    taken: dict[str, str] = {}

    def jobs() -> Iterator[_Job[T]]:
        for row, record in rows:
            identifier = None
            with suppress(Refusal):
                identifier = record_id(record)
            under_way.append((row, identifier))
            yield row.problem or (instead(identifier) or convert, marshal.dumps(record))

    for outcome in tracked(mapped(_converted, jobs(), _CHUNK, started), f"Going through {name}", len(rows)):
        row, identifier = under_way.popleft()
        if not isinstance(outcome, Refusal):
            identifier = getattr(outcome, "id", identifier)
            if identifier and taken.setdefault(identifier, row.where) != row.where:
                outcome = Refusal(f"{taken[identifier]} has the same id; delete one, or give each its own id")
        if isinstance(outcome, Refusal):
            yield row, Reject(identifier, str(outcome), row.where, row.record)
        else:
            yield row, outcome


def _converted(job: _Job[T]) -> T | Refusal:
    if isinstance(job, str):
        return Refusal(job)
    convert, record = job
    try:
        return convert(marshal.loads(record))
    except Refusal as refusal:
        return Refusal(str(refusal))  # Without its traceback, which would keep every value alive.


def clean_record(record: Any) -> Event:
    """A raw event made clean; a clean one as it is. Raises a Refusal that gives the reason."""
    return clean_fields(record, event_fields(record))


def clean_fields(record: Any, fields: Mapping[str, Any]) -> Event:
    """The same, for a caller that has the record's `event_fields` already."""
    is_clean = "format_version" in fields
    with refusing_invalid():
        event = _already_clean(without_extras(record)) if is_clean else repair_event(_from_raw(fields))
        if extras := extras_in(record):
            event = event.model_copy(update={"extras": extras})
    if problems := execution_problems(event) or ([] if is_clean else wording_problems(event)):
        raise Refusal(describe_problems(problems))
    return event


def describe_problems(problems: Sequence[Problem]) -> str:
    reason = " ".join(f"{problem.field}: {problem.message}" for problem in problems[:2])
    is_change = any(problem.field.endswith((".gained", ".lost")) for problem in problems)
    return reason + " Write changes as in '+sharp, -dull'." * is_change


def record_id(record: Any) -> str | None:
    return one_line(text_of("id", typed_id(record))) or None


def read_kind(fields: Mapping[str, Any], log: RepairLog) -> str:
    return _choice("kind", text_of("kind", fields.get("kind")), _KINDS, log)


def required_text(fields: Mapping[str, Any], field: str, log: RepairLog) -> str:
    text = log.unmarked(field, text_of(field, fields.get(field)))
    if is_no_answer(one_line(text)):
        raise Refusal(f"{field} is missing")
    return text


@contextmanager
def refusing_invalid() -> Iterator[None]:
    try:
        yield
    except ValidationError as error:
        raise Refusal(describe_invalid(error)) from None


def _already_clean(record: dict[str, Any]) -> Event:
    if isinstance(record.get("format_version"), str):  # A table, such as pandas makes of an export.
        record = {field: _from_cell(field, cell) for field, cell in record.items()}
    version = record.get("format_version")
    if version not in range(1, EVENT_FORMAT_VERSION + 1):
        raise Refusal(f"it has event format {version}, not {EVENT_FORMAT_VERSION}; upgrade useevents")
    return Event.model_validate(record)


def _from_cell(field: str, cell: Any) -> Any:
    if field in (
        "id",
        "kind",
        "phrase",
        "narration",
        "alternate",
        "external",
        "held",
        "narrator",
        "grounder",
    ):
        return cell or None
    return nested_value(field, cell) if cell and isinstance(cell, str) else cell or None


def _from_raw(fields: Mapping[str, Any]) -> Event:
    log = RepairLog()
    texts = {field: required_text(fields, field, log) for field in ("phrase", "narration", "external")}
    alternate = log.unmarked("alternate", text_of("alternate", fields.get("alternate")))
    raw = raw_initials(fields)
    initial = {role: _initial(role, thing, log) for role, thing in raw.items()}
    lost = {role: thing.lost for role, thing in raw.items()}
    finals = raw_finals(fields.get("final"))
    if finals and not fields.get("kind"):
        log.note("kind", "", kind := "normal")
    else:
        kind = read_kind(fields, log)
    if kind == "normal" and "final" not in fields:
        raise Refusal("final is missing; list the objects that exist afterwards, or write null")
    if kind != "normal" and finals == []:
        log.note("final", "[]", "null")
        finals = None
    told = set(words(" ".join([*texts.values(), alternate, *(t.description for t in initial.values())])))
    content = {
        **texts,
        "kind": kind,
        "alternate": None if is_no_answer(one_line(alternate)) else alternate,
        "held": _held(text_of("held", fields.get("held")), initial, log),
        "primary": initial["primary"],
        "secondary": initial.get("secondary"),
        "final": None if finals is None else final_objects(finals, initial, lost, told, log),
    }
    identifier = one_line(text_of("id", fields.get("id")))
    if not identifier:
        # From the content, so that cleaning or importing the file again gives the same id.
        unnamed = content_json(Event.model_validate(content | {"id": "-"}), without=())
        identifier = hashlib.sha256(unnamed.encode()).hexdigest()[:12]
        log.note("id", "", identifier)
    return Event.model_validate(content | {"id": identifier, "repairs": log})


def _choice(field: str, typed: str, options: Mapping[Any, str], log: RepairLog) -> str:
    word = " ".join(words(typed)).removesuffix(" object")
    meant = {options[word]} if word in options else {options[key] for key in options if is_typo(word, key)}
    if len(meant) != 1:
        raise Refusal(f"{field} is '{typed}'; write one of {', '.join(dict.fromkeys(options.values()))}")
    log.note(field, typed, choice := meant.pop())
    return choice


def _held(typed: str, initial: Mapping[Role, InitialObject], log: RepairLog) -> str:
    named = [role for role, thing in initial.items() if name_key(thing.name) == name_key(typed)]
    if len(named) == 1 and typed not in _HELD:
        log.note("held", typed, named[0])
        return named[0]
    if typed.strip().upper() in ("", "N/A", "-"):
        return "primary" if "secondary" in initial else "none"
    return _choice("held", typed, _HELD, log)


def _initial(role: Role, raw: RawObject, log: RepairLog) -> InitialObject:
    attributes = required_attributes(f"{role}.attributes", raw.attributes)
    log.note(f"{role}.attributes", raw.attributes, ", ".join(attributes))
    thing = log.thing(role, raw)
    if is_no_answer(thing["description"]):
        log.note(f"{role}.description", thing.pop("description"), "")
    return InitialObject(**thing, attributes=attributes)
