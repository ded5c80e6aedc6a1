"""Reading a form's untrusted JSON, with a message for the worker wherever it falls short."""

from collections.abc import Collection
from typing import TypeVar

from useevents.events import Problem, one_line

ChoiceT = TypeVar("ChoiceT")

# Text this many times over its limit is refused without being tidied first.
_SLACK = 4


class Answers:
    """One JSON object. A value of the wrong type reads as unanswered."""

    def __init__(self, values: object, prefix: str = "", problems: list[Problem] | None = None) -> None:
        self._values = values if isinstance(values, dict) else {}
        self._prefix = prefix
        self.problems = [] if problems is None else problems

    def refuse(self, field: str, message: str) -> None:
        """Record a problem, unless the field has one already."""
        path = self._prefix + field
        if all(problem.field != path for problem in self.problems):
            self.problems.append(Problem(path, message))

    def text(self, field: str, limit: int, if_missing: str = "") -> str:
        """Tidied text. It is optional unless there is a message for its absence."""
        text = self._within(field, self._values.get(field), limit)
        if if_missing and not text:
            self.refuse(field, if_missing)
        return text

    def choice(self, field: str, options: Collection[ChoiceT], if_missing: str) -> ChoiceT | None:
        value = self._values.get(field)
        for option in options:
            if type(option) is type(value) and option == value:
                return option
        self.refuse(field, if_missing)
        return None

    def texts(self, field: str, most: int, limit: int) -> list[str]:
        """A list of tidied texts, without the blank ones."""
        texts = (self._within(field, value, limit) for value in self._list(field, most))
        return [text for text in texts if text]

    def groups(self, field: str, most: int) -> list["Answers"]:
        """A list of JSON objects, whose problems join these."""
        return [
            Answers(values, f"{self._prefix}{field}.{index}.", self.problems)
            for index, values in enumerate(self._list(field, most))
        ]

    def _list(self, field: str, most: int) -> list[object]:
        values = self._values.get(field)
        if not isinstance(values, list):
            return []
        if len(values) > most:
            self.refuse(field, f"List at most {most}.")
        return values[:most]

    def _within(self, field: str, value: object, limit: int) -> str:
        if not isinstance(value, str):
            return ""
        text = value if len(value) > _SLACK * limit else one_line(value)
        if len(text) > limit:
            self.refuse(field, f"Shorten this to {limit:,} characters; it has {len(text):,}.")
            return ""
        return text
