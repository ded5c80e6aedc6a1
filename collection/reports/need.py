"""One thing that stops the study, or costs money if it is left."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Need:
    """`command` has STUDY for the folder. `link` is a page of the dashboard and its label."""

    kind: str
    message: str
    command: str = ""
    link: tuple[str, str] | None = None
    stalls: bool = False
    """Whether the targets cannot be reached until it is seen to."""
