"""Whether each typed field is plainly what it should be. Cleanup, edits and the forms all ask this."""

import re
from collections.abc import Iterator

from useevents.converters.names import name_key, nouns, stems, words
from useevents.converters.plain_attributes import (
    GRAMMAR,
    is_plain_attribute,
    opposite_of,
    run_together,
    says_destroyed,
)
from useevents.converters.wording import normalise_actor, says_nothing_new
from useevents.events import ACTOR, Event, FinalObject, Problem

_SECOND_PERSON = re.compile(r"\byou(rs?|rself)?\b", re.IGNORECASE)
_SOMEONE_ELSE = re.compile(
    r"(i|he|she|we|(the )?(player|character|user|person|adventurer|hero))\b", re.IGNORECASE
)
_REFERS_BACK = re.compile(
    r"\W*(the )?(same (as|but|except|only|,)|same,|same \w+ but"
    r"|(as|see|like)( it was)? (above|before|described)|tbd$)",
    re.I,
)
_ABOUT_THE_TASK = re.compile(r"\b(i|narration|original|context|rewrite|rephrase|wording)\b", re.IGNORECASE)
_TOLD_TO_THE_ACTOR = re.compile(r"you (?!see|watch|hear|notice|spot|observe|catch|glimpse)", re.IGNORECASE)
_GARBLED = re.compile("â€|Ã[\xa0-\xbf]|\ufffd")
_NOT_IN_NAMES = re.compile(
    r"[,;:/|+=<>&?!→{}\[\]]|\.$|\bx\d| - |^[-*•]|^\d+[.)] |\((?:destroyed|gone|consumed|eaten)\)"
)
_SENTENCE_WORDS = {
    "all", "are", "became", "becomes", "both", "breaks", "burns", "but", "destroyed", "disappears",
    "everything", "has", "have", "is", "it", "itself", "lies", "melts", "neither", "no", "none", "not",
    "nothing", "now", "or", "remains", "same", "shatters", "sits", "stays", "them", "unchanged", "vanishes",
    "was", "you",
}  # fmt: skip
_REFERENCE = re.compile(
    r"(primary|secondary|first|second|other|original)( object| item| one)?|(obj|object|item) ?\d"
)


def wording_problems(event: Event) -> list[Problem]:
    """The fields that could be misread, in words for the person who typed them."""
    problems = [Problem(field, message) for field, message in _prose(event)]
    for role, thing in event.objects.items():
        required = thing.attributes
        problems += [Problem(f"{role}.attributes", message) for message in _attributes(required, required)]
    for index, final in enumerate(event.final or ()):
        problems += [Problem(f"final.{index}.{field}", message) for field, message in _final(event, final)]
    return problems


def new_wording_problems(before: Event, after: Event) -> list[Problem]:
    """Only those that a change brought, since nobody should be held up by another's wording."""
    problems = wording_problems(after)
    old = {problem.message for problem in wording_problems(before)} if problems else set()
    return [problem for problem in problems if problem.message not in old]


def _prose(event: Event) -> Iterator[tuple[str, str]]:
    for field in ("phrase", "narration", "alternate", "external"):
        text = getattr(event, field) or ""
        if garbled := _GARBLED.search(text):
            yield field, f"“{garbled[0]}” is a letter saved in the wrong encoding. Type it again."
        speaks_of_another = _SOMEONE_ELSE.match(text) and not _SECOND_PERSON.search(text)
        if field in ("narration", "alternate") and (ACTOR in normalise_actor(text)[:20] or speaks_of_another):
            yield field, "Speak to the player as “you”, as in “You lift the…”."
    if event.alternate and not _retells(event.alternate, event):
        yield "alternate", "This does not retell the narration. Put it in other words, or leave it empty."
    if (
        ACTOR not in event.external
        or len(words(event.external)) < 2
        or _TOLD_TO_THE_ACTOR.match(event.external)
    ):
        yield "external", f"Write {ACTOR} for the one who acts, as in “{ACTOR} lifts the…”."


def _retells(alternate: str, event: Event) -> bool:
    if _REFERS_BACK.match(alternate):
        return False
    is_remark = len(alternate.split()) <= 6 or _ABOUT_THE_TASK.search(alternate)
    if not is_remark or _SECOND_PERSON.search(alternate):
        return True
    names = (thing.name for thing in event.objects.values())
    told = stems(words(" ".join([event.narration, event.phrase, *names])))
    return bool(set(stems(words(alternate))).intersection(told) - GRAMMAR)


def _attributes(typed: tuple[str, ...], together: tuple[str, ...]) -> Iterator[str]:
    for attribute in typed:
        if says_destroyed(attribute):
            yield f"“{attribute}” is not an attribute. A destroyed object is not among those that remain."
        elif not is_plain_attribute(attribute):
            yield _how_to_write(attribute)
        elif other := opposite_of(attribute, together):
            yield f"It cannot be both “{attribute}” and “{other}”. Say which it stops being."


def _how_to_write(attribute: str) -> str:
    if parts := run_together(attribute):
        joined = attribute.replace(" ", "-")
        as_one = f", or “{joined}” if it is one" * is_plain_attribute(joined)
        return f"“{attribute}” reads as more than one attribute. Write “{', '.join(parts)}”{as_one}."
    return (
        f"“{attribute}” is not plainly one attribute. Say what the object is in up to three words, such as "
        "“sharp” or “warm inside”, with commas between attributes."
    )


def _final(event: Event, final: FinalObject) -> Iterator[tuple[str, str]]:
    required = getattr(event, final.key).attributes if final.key in event.objects else ()
    afterwards = (*(name for name in required if name not in final.lost), *final.gained)
    yield from (("gained", message) for message in _attributes(final.gained, afterwards))
    yield from (("lost", message) for message in _attributes(final.lost, ()))
    if final.lost and final.key not in event.objects:
        yield (
            "lost",
            f"“{final.name}” is new, so it cannot lose “{final.lost[0]}”. If not, keep its old name.",
        )
    if fault := _name_fault(event, final):
        yield "name", fault
    if says_destroyed(final.description):
        yield "description", "A destroyed object is not among those that remain. Take it out, or describe it."
    elif _REFERS_BACK.match(final.description) or (final.description and says_nothing_new(final.description)):
        yield "description", "Write the whole description, since it replaces the old one."


def _name_fault(event: Event, final: FinalObject) -> str | None:
    before = [thing.name for thing in event.objects.values()]
    if name_key(final.name) in map(name_key, before):
        return None
    added = final.name.casefold()
    for name in before:  # An object's own name may be anything.
        if name.casefold() in added:
            added = re.sub(rf"(?<!\w){re.escape(name.casefold())}(?!\w)", "_", added)
    parts = words(added)
    if not words(final.name) or _NOT_IN_NAMES.search(added) or _REFERENCE.fullmatch(" ".join(parts)):
        is_plain = False
    else:
        is_plain = _SENTENCE_WORDS.isdisjoint(parts) and not (
            says_nothing_new(final.name) or says_destroyed(final.name)
        )
    if not is_plain:
        return f"“{final.name}” is not plainly one object's name. Write a name such as “sharpened sword”."
    joins_both = len(before) == 2 and all(
        set(nouns(name)[:1]) <= set(stems(words(final.name))) for name in before
    )
    if " and " in added and (joins_both or final.name.casefold() not in event.narration.casefold()):
        one = final.name.replace(" and ", "-and-")
        return f"“{final.name}” could be two objects. List each by itself, or write “{one}” if it is one."
    return None
