"""The errors that are the user's to fix."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pydantic import ValidationError


class UserError(Exception):
    """A mistake in a user's input or set-up. The message is one line: the cause, then the fix."""


def describe_invalid(error: "ValidationError") -> str:
    """Say in one line which fields of a record are wrong."""
    return "; ".join(
        f"{'.'.join(map(str, detail['loc']))}: {detail['msg'].removeprefix('Value error, ')}".lstrip(": ")
        for detail in error.errors()
    )


def require_format(where: object, name: str, found: object, supported: int) -> None:
    """Refuse what a later release wrote. A version that is no number is left to the reader, as damage."""
    if type(found) is int and found > supported:
        raise UserError(
            f"{where} has {name} format {found}, and this useevents reads format {supported}. "
            "Upgrade useevents."
        )


def storage_problem(error: Exception) -> str:
    return f"The study's files cannot be used: {error}. Check the disk and its free space, then try again."
