"""The least that the forms ask of a worker's prose."""

import re

MIN_NARRATION_WORDS = 6

_SECOND_PERSON = re.compile(r"\byou(rs?|rself)?\b", re.IGNORECASE)
_WORD = re.compile(r"\w[\w'’-]*")


def words_in(text: str) -> list[str]:
    return _WORD.findall(text.casefold())


def narration_fault(text: str, phrase: str) -> str | None:
    """Why this will not do as the narration of an action phrase."""
    words = words_in(text)
    if len(words) < MIN_NARRATION_WORDS:
        return f"Tell a little more: {MIN_NARRATION_WORDS} words at the least."
    if not _SECOND_PERSON.search(text):
        return "Speak to the player as “you”, as in “You lift the…”."
    if words[1:] == words_in(phrase):
        return "This only repeats the action phrase. Say what comes of it."
    return None
