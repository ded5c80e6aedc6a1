"""Small repairs to typed text, shared by cleanup, the grounding form and the drafter."""

import html
import re
from collections.abc import Iterable
from functools import lru_cache

from useevents.converters.names import is_typo, words
from useevents.converters.plain_attributes import COLOURS
from useevents.events import ACTOR, one_line

_NO_ANSWER = re.compile(
    r"[\W_]*(n\W{0,2}a|nan|none|nil|null|nothing|no|not applicable|"
    r"same|unchanged|no (changes?|attributes?))?[\W_]*",
    re.IGNORECASE,
)
_NOTHING_WORDS = {
    "above", "before", "ditto", "na", "no", "none", "not", "nothing", "same", "unaffected", "unaltered",
    "unchanged", "unmodified", "untouched",
}  # fmt: skip
_AROUND_NOTHING = {
    "all", "alternate", "any", "applicable", "are", "as", "at", "attribute", "attributes", "change",
    "changed", "changes", "description", "different", "does", "here", "in", "is", "it", "narration",
    "necessary", "need", "needed", "new", "original", "particular", "previous", "remain", "remains",
    "required", "requirement", "requirements", "see", "special", "stay", "stays", "still", "the", "there",
    "to", "was",
}  # fmt: skip
_MINUS = str.maketrans("−–—‐‑＋，；、", "-----+,,,")
_BREAK_TAG = re.compile(
    r"</?(br|p|div|li|ul)( \w+=[^<>]{0,200})? ?/?>|&nbsp;|(?<=[.!?])(\\r)?\\n", re.IGNORECASE
)
_STYLE_TAG = re.compile(r"</?(b|i|u|em|strong|span)( \w+=[^<>]{0,200})?>", re.IGNORECASE)
_ENTITY = re.compile(r"&(amp;)?(#\d{1,6}|#x[0-9a-f]{1,5}|[a-z]{2,8});", re.IGNORECASE)
_WRAPPING = "\"'“”‘’[]. "
# A sign after a space starts a new attribute; a hyphen inside a word does not.
_BETWEEN_ATTRIBUTES = re.compile(
    r"(?:[,;|\n\r\t]|\.\s)\s*(?:and\s|&\s)?|(?:\sand\s|\s&\s|(?<!\+)/|\s)(?=[+-])|(?<=\w)(?=\+\w)",
    re.IGNORECASE,
)
_TWO_WORDS = re.compile(r"(\+?\w[\w-]*) (?:and|&) (\w[\w-]*)")
_OTHER_SPELLING = re.compile(r"[{}\[<($]|actor", re.IGNORECASE)
_BRACKETED = re.compile(r"(?:\b[Tt]he )?\$?[{\[<(]{1,3} ?(\w{4,12}(?: name)?) ?[}\]>)]{1,3}")
_HALF_BRACKETED = re.compile(
    r"(?<![{\w])(?:[{$@]actor\b(?![}%])|actor\}|%actor%)|(?<![{\w])(?-i:ACTOR)\b(?!\})", re.IGNORECASE
)
_BARE_SUBJECT = re.compile(r"(^|[.!?,] |\b(?:and|as|but|then|when|while) )actor\b", re.IGNORECASE)
_OPENING_SUBJECT = re.compile(r"^the actor\b", re.IGNORECASE)
_OPENING_PLAYER = re.compile(r"^(?:the )?[{\[<]*(?:player|character|user)\b[}\]>]*", re.IGNORECASE)
_ACTOR_WORDS = {"actor", "acter", "actor_name", "actor name", "actor_text"}


def is_no_answer(text: str) -> bool:
    """Whether text only says that there is nothing to say: blank, N/A, none, a dash."""
    return len(text) < 40 and _NO_ANSWER.fullmatch(text) is not None


@lru_cache(maxsize=1024)
def says_nothing_new(text: str) -> bool:
    """Whether an optional answer only says to leave things as they are: 'stays the same', 'not needed'."""
    said = set(words(text)) if len(text) < 80 else {text}
    is_negated_sameness = "not" in said and not said.isdisjoint({"same", "unchanged"})
    is_remark = bool(said & _NOTHING_WORDS) and said <= _NOTHING_WORDS | _AROUND_NOTHING
    return is_no_answer(text) or (is_remark and not is_negated_sameness)


@lru_cache(maxsize=4096)
def list_items(text: str) -> tuple[str, ...]:
    """The items of a typed list in lower case, each with its + or - if it has one."""
    items: list[str] = []
    for part in _BETWEEN_ATTRIBUTES.split(text.translate(_MINUS)):
        item = one_line(part).lower().lstrip(_WRAPPING)
        item = re.sub(r"^([^+-].*[a-z] ?)([+-])$", r"\2\1", item.rstrip(_WRAPPING))
        attribute = item.strip("+-" + _WRAPPING)
        # The far side of an arrow stays, to be refused, or 'lit -> none' would gain 'lit'.
        if says_nothing_new(attribute) and not attribute.startswith(">"):
            continue
        item = item[0] + attribute if item[0] in "+-" else attribute
        two = None if COLOURS.fullmatch(attribute) else _TWO_WORDS.fullmatch(item)
        items += two.groups() if two else [item]
    return tuple(items)


def split_attributes(text: str | Iterable[str], sign: str = "+") -> tuple[str, ...]:
    """The distinct attributes in a typed list such as 'Sharp; +heavy, none'.

    `sign` is the one that the list implies, and is dropped: pass "-" for attributes that are lost.
    """
    items = list_items(text if isinstance(text, str) else ",".join(text))
    return tuple(dict.fromkeys(item.removeprefix(sign) for item in items))


def without_markup(text: str) -> str:
    """Text as a web form's owner saw it, before the form turned ' into &#39; and new lines into tags."""
    if "<" not in text and "&" not in text and "\\" not in text:
        return text
    text = _STYLE_TAG.sub("", _BREAK_TAG.sub(" ", text))
    return _ENTITY.sub(
        lambda match: html.unescape(match[0].replace("&amp;", "&", match[0].count(";") - 1)), text
    )


def normalise_actor(text: str) -> str:
    """Spell the actor's placeholder as {actor}, however it was typed. Other braces stay as they are."""
    while _OTHER_SPELLING.search(text.replace(ACTOR, "")) or f"he {ACTOR}" in text:
        # Mending one spelling can uncover another, as in "[the {Actor}]".
        before, text = text, _respelt(text)
        if text == before:
            break
    return text if ACTOR in text else _OPENING_PLAYER.sub(ACTOR, text)


def _respelt(text: str) -> str:
    text = _BRACKETED.sub(lambda match: ACTOR if _means_actor(match[1].lower()) else match[0], text)
    text = _BARE_SUBJECT.sub(rf"\1{ACTOR}", _HALF_BRACKETED.sub(ACTOR, text))
    return text if ACTOR in text else _OPENING_SUBJECT.sub(ACTOR, text)


def _means_actor(word: str) -> bool:
    return word in _ACTOR_WORDS or (word != "actors" and is_typo(word, "actor"))
