"""Signs of weak work. A flag orders the review queue and holds back automatic approval; it rejects nobody."""

import re
from collections.abc import Iterator

from useevents.collection.store.flags import raise_flag
from useevents.collection.store.submissions import submission_by_id
from useevents.collection.study.folder import Study
from useevents.collection.workflow.near_duplicates import find_and_index
from useevents.collection.workflow.personal_details import flag_details
from useevents.converters.names import stems, words
from useevents.converters.personal_details import details_in
from useevents.events import Grounding, Narration

PASTED_CHARACTERS = 40
SHORT_FORM_SHARE = 1 / 3

_EMPTY_WORDS = set(
    stems(
        words(
            "all and any are as at be been but by can do for from had has have in into is it its no not of "
            "off on one or out over so something stuff than that them then there they thing this to too "
            "until up use very was when which will with you your"
        )
    )
)
_CLAUSE = re.compile(r"[.!?;:,]|\bbut\b")
_DENIAL = re.compile(
    r"\b(no|not|cannot|never|nothing|neither|nor|without|refuses?|if|would|already)\b|n['’]t\b"
)
_CHANGE = re.compile(
    r"\b(?:(?:break|shatter|snap|crack|melt|ignite|explode|dissolve|crumble|vanish|disappear|become|burst)s"
    r"|you (?:break|shatter|snap|crack|melt|ignite|destroy|smash|burn|split|tear|crush|eat|drink)"
    r"|(?:is|are) (?:now|broken|shattered|destroyed|ruined|burnt|torn)"
    r"|catch(?:es)? (?:fire|alight)|(?:turn|transform)s? into|falls? apart|in(?:to)? (?:two|half|pieces))\b"
)
_ATTEMPT = re.compile(r"\b(tr(y|ies)|attempts?|fails?|hop(e|ing)|too \w+)\b")


def flag_submission(study: Study, submission_id: int, record: object) -> None:
    settings = study.settings.quality
    if not isinstance(record, Narration | Grounding):
        return
    flag_details(study, submission_id, details_in(record))
    if not settings.flags:
        return
    submission = submission_by_id(study, submission_id)
    kind, seconds, pasted = submission.kind, submission.seconds or 0, submission.pasted
    found: dict[str, str] = {}
    if isinstance(record, Narration):
        fastest = settings.fastest_narration_seconds
        found.update(narration_flags(record))
        if repeated := find_and_index(study, submission_id, record):
            found["near_duplicate"] = repeated
    else:
        fastest = settings.fastest_grounding_seconds * (1 if kind == "normal" else SHORT_FORM_SHARE)
        if kind == "normal" and record.final is None:
            found["changes_nothing"] = "A normal interaction, but everything is left as it was."
    if seconds < fastest:
        found["too_fast"] = f"Done in {seconds:.0f} s."
    if pasted >= PASTED_CHARACTERS:
        found["pasted"] = f"{pasted:,} characters were pasted from outside the page."
    for name, detail in found.items():
        raise_flag(study, submission_id, name, detail)


def narration_flags(narration: Narration) -> Iterator[tuple[str, str]]:
    # Good writers say "the parchment" for a contract, so an object's description counts as well as its name.
    things = {
        thing.name: {*stems(words(thing.name)), *_telling_words(thing.description)} - _EMPTY_WORDS
        for thing in narration.objects.values()
    }
    told, phrase = _telling_words(narration.narration), _telling_words(narration.phrase)
    if not _overlap(told, phrase.union(*things.values())):
        yield "ignores_objects", "The narration mentions neither the objects nor the action."
    elif ignored := [name for name, about in things.items() if not _overlap(told | phrase, about)]:
        yield "ignores_objects", f"Neither the phrase nor the narration mentions “{ignored[0]}”."
    if narration.kind != "normal" and (change := _described_change(narration.narration)):
        yield "describes_change", f"Nothing should change in a {narration.kind} interaction: “{change}”."


def _telling_words(text: str) -> set[str]:
    return set(stems(words(text))) - _EMPTY_WORDS


def _overlap(said: set[str], about: set[str]) -> bool:
    """A longer word may be part of a compound: "sword" for "longsword"."""
    return any(a == b or (min(len(a), len(b)) > 3 and (a in b or b in a)) for a in about for b in said)


def _described_change(text: str) -> str | None:
    for clause in _CLAUSE.split(text.casefold()):
        change = _CHANGE.search(clause)
        if change and not any(sign.search(clause, 0, change.start()) for sign in (_DENIAL, _ATTEMPT)):
            return clause.strip()
    return None
