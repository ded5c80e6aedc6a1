"""Finding e-mail addresses, phone numbers, links and platforms' ids in what people typed."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from pydantic import BaseModel

_NOT_TYPED = {"id", "narrator", "grounder", "provenance", "repairs", "key", "location"}
_MAIL_HOSTS = "gmail|hotmail|yahoo|outlook|icloud|protonmail"
_PATTERNS = {
    "e-mail address": re.compile(
        r"(?<![\w.+-])[\w.+-]++(?: ?@ ?[\w-]++(?:\.[\w-]++)*\.[a-z]{2,}"
        rf"|(?:@| at )(?:{_MAIL_HOSTS})\b(?:(?:\.| dot )\w+)*"
        r"| ?[\[(]at[\])] ?[\w.-]++(?: ?[\[(]dot[\])] ?\w+)*| at "
        r"[\w-]++(?: dot \w+| ?\.(?:com|org|net|edu)\b)+)",
        re.IGNORECASE,
    ),
    "link": re.compile(r"\b(?:https?://|www\.)\S*\w|\b[a-z]++\.(?:com|me|org|net)/\S*\w", re.IGNORECASE),
    "Prolific id": re.compile(r"(?<![0-9a-z])(?=[a-f]*\d)[0-9a-f]{24}(?![0-9a-z])", re.IGNORECASE),
    "MTurk id": re.compile(r"\bA(?=[A-Z]*\d)(?=\d*[A-Z])[0-9A-Z]{11,20}\b"),
    "handle": re.compile(r"(?<![\w@])@(?!actor\b)[A-Za-z]\w{2,}"),
}
_SIGNS = (*"@/([0123456789", "www.", " dot ", ".com", ".org", ".net", ".edu", *_MAIL_HOSTS.split("|"))
"""Every pattern needs one of these, and most stories have none."""
_MANY_DIGITS = re.compile(r"\d(?:\W{0,3}\d){6}")
_LOCAL_NUMBER = re.compile(r"\d{3}[-. ]\d{4}")
# Between them, these two accept the national form of nearly any country's numbers.
_REGIONS = ("US", "DE")


class Detail(NamedTuple):
    kind: str
    text: str

    def __str__(self) -> str:
        return f"{self.kind} “{self.text}”"


def details_in(record: BaseModel) -> list[Detail]:
    """Those in any text of a narration, a grounding or an event."""
    return personal_details("\n|\n".join(texts_of(record)))


def texts_of(value: Any) -> list[str]:
    texts, pending = [], [value]
    while pending:
        if isinstance(value := pending.pop(), str):
            texts.append(value)
        elif isinstance(value, (tuple, list)):
            pending += value
        elif value is not None and isinstance(value, BaseModel):
            pending += [part for field, part in vars(value).items() if field not in _NOT_TYPED]
    return texts[::-1]


def personal_details(text: str) -> list[Detail]:
    found: list[Detail] = []
    if not any(map(text.lower().__contains__, _SIGNS)):
        return found
    for kind, pattern in _PATTERNS.items():
        found += (Detail(kind, match[0]) for match in pattern.finditer(text))
        text = pattern.sub("|", text)
    if _MANY_DIGITS.search(text):
        found += (Detail("phone number", number) for number in _phone_numbers(text))
    return list(dict.fromkeys(found))


def _phone_numbers(text: str) -> Iterator[str]:
    from phonenumbers import Leniency, PhoneNumberMatcher  # Slow to import, and seldom needed.

    for region in _REGIONS:
        for match in PhoneNumberMatcher(text, region, leniency=Leniency.POSSIBLE):
            digits = re.sub(r"\D", "", match.raw_string)
            is_amount = digits.endswith("00000")
            is_marked = match.raw_string.startswith("+") or _LOCAL_NUMBER.fullmatch(match.raw_string)
            if (len(digits) >= 9 or is_marked) and not is_amount:
                yield match.raw_string
