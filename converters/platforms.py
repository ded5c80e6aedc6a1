"""Exports of MTurk and Prolific: who was approved, and where the answers are."""

from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from typing import Any

from useevents.converters.columns import Columns, column_key
from useevents.errors import UserError
from useevents.files import parse_json

APPROVED = "approved"

_STATUS_COLUMNS = ("assignment_status", "submission_status", "status", "review_status")
_STATUSES = {
    "approved": APPROVED, "accepted": APPROVED, "rejected": "rejected", "soft_rejected": "rejected",
    "returned": "returned", "timed_out": "timed out", "screened_out": "screened out",
    "submitted": "awaiting review", "awaiting_review": "awaiting review",
}  # fmt: skip


def status_column(records: Iterable[Any], columns: Columns) -> str | None:
    """The title of the column that holds a platform's verdicts, if there is one."""
    is_status = cache(lambda title: columns.key(title) in _STATUS_COLUMNS)
    for record in records:
        for title in filter(is_status, record) if isinstance(record, dict) else ():
            if isinstance(value := record[title], str) and column_key(value) in _STATUSES:
                return str(title)
    return None


def status_of(record: dict[str, Any], title: str) -> str:
    typed = column_key(str(record.get(title) or "blank"))
    status = _STATUSES.get(typed, typed.replace("_", " "))
    if status == "awaiting review":  # MTurk's reviewers mark their verdicts in the batch file itself.
        return "rejected" if record.get("Reject") else APPROVED if record.get("Approve") else status
    return status


def answers_of(record: dict[str, Any], columns: Columns) -> dict[str, Any]:
    """Of a row of an MTurk batch file, the task's inputs and answers; any other record as it is."""
    if "AssignmentId" not in record or "HITId" not in record:
        return record
    answers: dict[str, Any] = {}
    for title, value in record.items():
        if title == "Answer.taskAnswers":  # Crowd HTML Elements put every answer in this one cell.
            with suppress(UserError, LookupError, TypeError, AttributeError):
                answers |= {f"Answer.{name}": cell for name, cell in parse_json(value, title)[0].items()}
        elif title.startswith(("Input.", "Answer.")):
            answers[title] = "" if value == "{}" else value  # MTurk writes {} for a blank answer.
        else:
            columns.ignore(title, value)
    return answers
