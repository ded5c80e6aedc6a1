"""What every worker form has in common: it shows a page, and it checks the answers that come back."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import ClassVar, Generic, Protocol, TypeVar

from useevents.events import Extra, Problem
from useevents.frontends.header import Header
from useevents.frontends.pages import render
from useevents.frontends.questions import OwnQuestion

RecordT_co = TypeVar("RecordT_co", covariant=True)


@dataclass(frozen=True)
class Leaving:
    """How a worker may hand an item back: by a POST to `url` and then /skip or /finish."""

    url: str
    if_finished: str
    may_skip: bool = True
    longest_reason: ClassVar[int] = 500


@dataclass(frozen=True)
class Frame:
    """What the server tells a form about one piece of work."""

    key: str
    """Names this piece of work in the browser's storage. With none, nothing is kept there."""
    check_url: str
    submit_url: str
    seconds_left: float | None
    header: Header = field(default_factory=Header)
    leaving: Leaving | None = None
    if_late: str = "Late work is still taken, so finish and submit as usual."
    """Shown once the time limit has passed."""
    questions: Sequence[OwnQuestion] = ()
    hint: str = ""


@dataclass(frozen=True)
class Checked(Generic[RecordT_co]):
    record: RecordT_co | None
    """None unless there are no problems."""
    problems: list[Problem]
    """Each `field` is a dotted path into the answers."""
    preview: str = ""
    """HTML that shows what the answers mean."""
    extras: tuple[Extra, ...] = ()
    """The answers to the researcher's own questions."""


class Form(Protocol[RecordT_co]):
    def page(self, frame: Frame) -> str: ...

    def check(self, answers: object) -> Checked[RecordT_co]:
        """The only validation. Takes untrusted JSON of any shape, and never raises."""
        ...


def render_form(template: str, frame: Frame, task: Mapping[str, object], **context: object) -> str:
    """A page that extends form.html. `task` is embedded as JSON, and holds the starting `answers`."""
    embedded = {
        **task,
        "key": frame.key,
        "check_url": frame.check_url,
        "submit_url": frame.submit_url,
        "seconds_left": frame.seconds_left,
    }
    if isinstance(answers := task["answers"], dict):
        embedded["answers"] = answers | {question.field: "" for question in frame.questions}
    return render(template, frame=frame, task=embedded, **context)
