"""Which final objects are the initial ones, kept or renamed, and which are new."""

from collections.abc import Callable, Collection, Mapping, Sequence
from itertools import product
from typing import NamedTuple

from useevents.converters.names import is_typo, name_key, nouns, stems, words
from useevents.converters.raw_events import RawObject
from useevents.converters.refusal import Refusal
from useevents.events import InitialObject, Role, one_line


class Identity(NamedTuple):
    key: str
    name: str


def identify(
    initial: Mapping[Role, InitialObject], finals: Sequence[RawObject], told: Collection[str]
) -> list[Identity]:
    """Each final object's key and right name. `told` are the narrations' words, which are no typos."""
    names = [one_line(final.name) for final in finals]
    found: dict[int, Identity] = {}
    missing = dict(initial)

    def is_misspelling(old: str, new: str) -> bool:
        was, now = words(old), words(new)
        return len(was) == len(now) and all(
            stems((a,)) == stems((b,)) or (b not in told and is_typo(b, a))
            for a, b in zip(was, now, strict=True)
        )

    # The closest likeness is settled first, so that a looser one cannot take an object from it.
    tests: list[Callable[[str, str], bool]] = [_is_same, _is_respelt, _is_other_number, is_misspelling]
    for test in (*tests, _is_qualified, _is_same_sort):
        pairs = [
            (role, index)
            for role, thing in missing.items()
            for index, name in enumerate(names)
            if index not in found and test(thing.name, name)
        ]
        if test not in tests:
            pairs = [pair for pair in pairs if not _is_mixture(names[pair[1]], missing.values())]
        if not _is_one_to_one(pairs):
            pairs = _told_apart(pairs, initial, finals, renamed=test not in tests)
        for role, index in pairs:
            old = missing.pop(role).name
            if test is is_misspelling and _may_be_other_word(old, names[index]):
                raise Refusal(
                    f"it is unclear whether '{names[index]}' is a misspelling of '{old}' or a new object; "
                    "correct it, or mention the new object in the narration"
                )
            # A log split into the logs that the narration speaks of has a new name, not a misspelt one.
            renamed = test not in tests or (
                test is _is_other_number and set(words(names[index])) <= set(told)
            )
            found[index] = Identity(role, names[index] if renamed else old)
    created = [index for index in range(len(finals)) if index not in found]
    for thing, index in product(missing.values(), created):
        if _ends_alike(thing.name, names[index]):
            raise Refusal(
                f"it is unclear whether '{names[index]}' is '{thing.name}' or a new object; "
                "use the whole old name, or one that is less like it"
            )
    found |= {index: Identity(f"new{number}", names[index]) for number, index in enumerate(created, 1)}
    return [found[index] for index in range(len(finals))]


def _is_same(old: str, new: str) -> bool:
    return old.casefold() == new.casefold()


def _is_respelt(old: str, new: str) -> bool:
    return "".join(words(old)) == "".join(words(new)) != ""


def _is_other_number(old: str, new: str) -> bool:
    return name_key(old) == name_key(new)


def _may_be_other_word(old: str, new: str) -> bool:
    """A short word with one more last letter is often a word too: can and cane."""
    short, long = sorted([name_key(old), name_key(new)], key=len)
    return len(long) <= 5 and long[:-1] == short and long[-1] != long[-2]


def _is_qualified(old: str, new: str) -> bool:
    """iron key and bent iron key."""
    return _is_same_sort(old, new) and set(stems(words(old))) <= set(stems(words(new)))


def _is_same_sort(old: str, new: str) -> bool:
    """empty tent and flaming tent, but not glass bottle and glass shards."""
    return nouns(old)[:1] == nouns(new)[:1] != ()


def _ends_alike(old: str, new: str) -> bool:
    """longsword and sword, but not wheat and heat."""
    short, long = sorted(["".join(nouns(old)[:1]), "".join(nouns(new)[:1])], key=len)
    return len(short) >= 3 and len(long) >= len(short) + 3 and long.endswith(short)


def _is_mixture(name: str, missing: Collection[InitialObject]) -> bool:
    """Bread and butter is a new name for neither the bread nor the butter."""
    parts = stems(words(name))
    return len(missing) == 2 and "and" in parts and all(set(nouns(t.name)[:1]) <= set(parts) for t in missing)


def _is_one_to_one(pairs: list[tuple[Role, int]]) -> bool:
    return len({role for role, _ in pairs}) == len({index for _, index in pairs}) == len(pairs)


def _told_apart(
    pairs: list[tuple[Role, int]],
    initial: Mapping[Role, InitialObject],
    finals: Sequence[RawObject],
    renamed: bool,
) -> list[tuple[Role, int]]:
    """The pairs that stand when names alone allow several readings."""
    roles, indices = [role for role, _ in pairs], [index for _, index in pairs]
    clear = [(role, index) for role, index in pairs if roles.count(role) == indices.count(index) == 1]
    unclear = [pair for pair in pairs if pair not in clear]
    described = [
        (r, i) for r, i in unclear if initial[r].description == one_line(finals[i].description) != ""
    ]
    if described and _is_one_to_one(described):
        rest = [(r, i) for r, i in unclear if all(r != role and i != index for role, index in described)]
        if _is_one_to_one(rest):
            return clear + described + rest
    if renamed and not any(initial[role].attributes for role, _ in unclear):
        return clear  # With no attributes to pass on, every reading ends in the same state.
    if len(unclear) == 4 and len(set(indices)) == 2 and _are_twins(*initial.values()):
        return list(zip(initial, sorted(set(indices)), strict=True))
    olds = " or ".join(dict.fromkeys(f"the {role} object '{initial[role].name}'" for role, _ in unclear))
    news = " or ".join(
        dict.fromkeys(f"final.{index} '{one_line(finals[index].name)}'" for _, index in unclear)
    )
    raise Refusal(f"it is unclear whether {news} is {olds}; give the objects names that tell them apart")


def _are_twins(first: InitialObject, second: InitialObject) -> bool:
    return _is_same(first.name, second.name) and set(first.attributes) == set(second.attributes)
