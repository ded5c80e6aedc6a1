"""Reading a typed location, such as 'hled by the actor' or 'in ship in a bottle'."""

import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from itertools import islice, product

from rapidfuzz.distance import OSA

from useevents.converters.names import Words, is_typo, nouns, stems, words
from useevents.converters.refusal import Refusal
from useevents.events import MAX_NAME, ROLES, Event, Location, Place

_MAX_SPELLINGS = 64
_VOWEL = re.compile("[aeiou]")

_ACTOR = r"(?:actor|actors|player|you|your|me|my)"
_HANDS = r"(?:hand|hands|inventory|possession)"
_SPOT = r"(?:location|place|position|spot)"
_FILLER = re.compile(
    r"(?:(?:is|it|now|still|back|being|left|lying|sitting|resting|placed|dropped|stays|remains) )*"
)
_FIXED: dict[Place, re.Pattern[str]] = {
    "room": re.compile(
        r"(?:(?:in|inside|on|onto|at|to) )?(?:same )?(?:room|floor|ground)(?: (?:of|in) room)?|dropped"
    ),
    "held": re.compile(
        rf"(?:held|holding|carried|carrying)(?: by {_ACTOR})?"
        rf"|(?:held )?(?:in )?(?:{_ACTOR} )?{_HANDS}(?: of {_ACTOR})?"
        rf"|(?:with|held|carried) {_ACTOR}|{_ACTOR} (?:is )?(?:holds|holding|carries|carrying)(?: it)?"
    ),
    "worn": re.compile(rf"wearing|worn(?:(?: by| on)? {_ACTOR})?|{_ACTOR} (?:is )?(?:wears|wearing)(?: it)?"),
    "wielded": re.compile(
        rf"wielding|wielded(?:(?: by)? {_ACTOR})?|{_ACTOR} (?:is )?(?:wields|wielding)(?: it)?"
    ),
    "original": re.compile(
        rf"(?:(?:in|at|to) )?(?:its )?(?:original|initial|same|previous)(?: {_SPOT})?(?: as before)?"
        r"|unchanged|no change|not moved|where it was"
    ),
}
_USUAL = {"in room": Location(place="room"), "held by actor": Location(place="held")}
_RELATIVE: list[tuple[Place, re.Pattern[str]]] = [
    ("original", re.compile(rf"(?:(?:in|at|to) )?(?:original|initial|previous) {_SPOT} (?:of |as )?(.+)")),
    ("original", re.compile(rf"(?:(?:in|at|to) )?(.+) (?:original|initial|previous) {_SPOT}")),
    ("original", re.compile(r"where (.+) was")),
    ("in", re.compile(r"(?:in on|inside of|in|inside|into|within) (.+)")),
    ("on", re.compile(r"(?:on top of|on|onto|upon|atop|(?:attached|tied) to|hanging (?:on|from)) (.+)")),
]
_CONDITION = re.compile(
    r"\W*(on fire|in (pieces|flames|half|ruins|tatters|shreds|bits|ashes))\W*", re.IGNORECASE
)
# A bare name says where only if it is one of these: a coin at "table" may be on it or under it.
_HOLLOW = {"bag", "barrel", "basket", "bottle", "bowl", "box", "bucket", "chest", "cup", "jar", "pot", "sack"}
# Only these are ever taken to be misspelt; correcting towards every word above would invent readings.
_VOCABULARY = {
    "actor", "by", "carried", "floor", "ground", "hand", "hands", "held", "in", "inside", "inventory",
    "location", "of", "on", "original", "room", "the", "top", "wielded", "worn",
}  # fmt: skip
_SLIPS = {
    "bu": "by", "buy": "by", "bye": "by", "ib": "in", "im": "in", "ob": "on", "om": "on",
    "weared": "worn", "weild": "wielded", "wield": "wielded", "wore": "worn",
}  # fmt: skip


@dataclass(frozen=True)
class Scene:
    """The names by which a location may refer to an event's objects, by key."""

    initial: Mapping[str, str]
    final: Mapping[str, str]
    told: Collection[str]
    """The words of the narrations: a word that they use is not a typo."""

    @classmethod
    def of(cls, event: Event) -> "Scene":
        initial: dict[str, str] = {role: thing.name for role, thing in event.objects.items()}
        return cls(initial, {final.key: final.name for final in event.final or ()}, ())

    def locate(self, key: str, text: str) -> Location:
        """Where the object `key` is said to be. Raises a Refusal unless there is exactly one reading."""
        if _CONDITION.fullmatch(text):
            raise Refusal(
                f"the location '{text.strip()}' of '{self.final[key]}' could be an attribute; write "
                "'in room' and list the attribute, or put 'the' before an object's name"
            )
        typed = words(text) if len(text) <= 2 * MAX_NAME else ()
        readings = self._readings(key, typed) or {
            reading for spelling in self._spellings(typed) for reading in self._readings(key, spelling)
        }
        if len(readings) == 1:
            return readings.pop()
        about = f"the location '{text.strip()}' of '{self.final[key]}'"
        if readings:
            options = " or ".join(sorted(f"'{self.describe(reading)}'" for reading in readings))
            raise Refusal(f"{about} could mean {options}; write the one that is meant in full")
        raise Refusal(
            f"{about} is not a known place; write 'in room', 'held by actor', 'worn by actor', "
            "'wielded by actor', 'in' or 'on' a final object, or 'original location of' an initial one"
        )

    def describe(self, location: Location, key: str = "") -> str:
        """Where the object `key` is, as it should have been typed. Namesakes go by their keys."""
        if location.place not in ("in", "on", "original"):
            return "in room" if location.place == "room" else f"{location.place} by actor"
        of = location.of or key
        names = self.initial if location.place == "original" else {**self.initial, **self.final}
        others = {name.casefold() for other, name in names.items() if other not in (of, key)}
        name = of if of not in names or names[of].casefold() in others else names[of]
        if location.place == "original":
            return f"original location of {name}"
        return f"{location.place} {'the ' * bool(_CONDITION.fullmatch(f'{location.place} {name}'))}{name}"

    def _readings(self, key: str, typed: Words) -> set[Location]:
        whole = " ".join(typed)
        filler = _FILLER.match(whole)
        text = whole[filler.end() :] if filler else whole
        if text in _USUAL:
            return {_USUAL[text]}
        relations = [(place, match[1]) for place, pattern in _RELATIVE if (match := pattern.fullmatch(text))]
        is_hollow = not _HOLLOW.isdisjoint(nouns(whole)[:1])
        for exact in (True, False):
            readings = {
                Location(place=place, of=other)
                for place, name in [*relations, *([("in", whole)] if exact and is_hollow else [])]
                for other in self._named(key, tuple(name.split()), place, exact)
            }
            if not exact or all(reading.of == key for reading in readings):
                fixed = {place for place, pattern in _FIXED.items() if pattern.fullmatch(text)}
                if fixed and exact:
                    continue  # A floor that is 'on the floor' is not on itself.
                readings |= {
                    Location(place=place, of=key if place == "original" else None)
                    for place in fixed
                    if place != "original" or key in self.initial
                }
            if readings:
                return readings
        return set()

    def _named(self, key: str, name: Words, place: str, exact: bool) -> list[str]:
        """The objects that a name refers to. Destroyed ones count, lest a likeness stand in for them."""
        tables = [self.final, self.initial]
        if place == "original":
            tables = [self.initial, {role: self.final[role] for role in ROLES if role in self.final}]
        if not exact:
            return [
                other
                for table in tables
                for other, full in table.items()
                if (other != key or place == "original") and _is_short_for(stems(name), full)
            ]
        for form, table in product(("".join, lambda parts: "".join(stems(parts))), tables):
            if found := [other for other, full in table.items() if form(words(full)) == form(name)]:
                if place == "original":
                    return [key] if key in found else found
                return [other for other in found if other != key] or found
        return [other for other in tables[0] if (other,) == name]

    def _spellings(self, typed: Words) -> Iterator[Words]:
        """The ways to mend the words that mean nothing here."""
        names = [*self.initial.values(), *self.final.values()]
        known = _VOCABULARY | {word for name in names for word in words(name)}

        def mended(word: str) -> list[str]:
            if word in known:
                return [word]
            options = [word, *([_SLIPS[word]] if word in _SLIPS else [])]
            if word not in self.told:
                options += sorted(meant for meant in known if _is_slip(word, meant))
                cuts = ((word[:at], word[at:]) for at in range(2, len(word) - 1))
                options += [" ".join(cut) for cut in cuts if cut[0] in _VOCABULARY and cut[1] in known]
            return options

        for choice in islice(product(*map(mended, typed)), _MAX_SPELLINGS):
            yield words(" ".join(choice))


def _is_slip(word: str, meant: str) -> bool:
    """Looser than is_typo, since a location has to name one of a few things."""
    if meant in _VOCABULARY and len(meant) >= 4:
        alike = word[0] + word[-1] == meant[0] + meant[-1]
    else:
        alike = len(meant) >= 5 and _VOWEL.sub("a", word) == _VOWEL.sub("a", meant)
    return is_typo(word, meant) or (alike and OSA.distance(word, meant) == 1)


def _is_short_for(short: Words, full: str) -> bool:
    """'net' is short for 'casting net', but 'floor' is not short for 'floor lamp'."""
    return set(short) <= set(stems(words(full))) and not set(short).isdisjoint(nouns(full))
