"""Finding a thing's name in running text, whatever its letter case, article or number."""

import re
from collections.abc import Callable, Iterable
from functools import lru_cache

from useevents.converters.names import stems, words

_NAMESAKE_NUMBER = re.compile(r" #\d+$")
_ARTICLES = frozenset({"a", "an", "the", "some"})
_LINKS = frozenset({"and", "at", "by", "for", "from", "in", "into", "of", "on", "onto", "to", "with"})


@lru_cache(maxsize=1 << 16)
def _stemmed_word(word: str) -> str:
    return "" if word.lower() in _ARTICLES else "".join(f"{stem} " for stem in stems(words(word)) or [word])


@lru_cache(maxsize=1 << 16)
def _stemmed(text: str) -> str:
    return " " + ("".join(map(_stemmed_word, text.split())) or f"{text} ")


@lru_cache(maxsize=1 << 14)
def _stemmed_name(name: str) -> str:
    return _stemmed(_NAMESAKE_NUMBER.sub("", name))


def mentions(text: str, name: str) -> bool:
    return _stemmed_name(name) in _stemmed(text)


def mentioned(text: str, names: Iterable[str]) -> list[str]:
    stemmed = _stemmed(text)
    return [name for name in names if _stemmed_name(name) in stemmed]


def mentioning(name: str) -> Callable[[str], bool]:
    stemmed = _stemmed_name(name)
    return lambda text: stemmed in _stemmed(text)


def shares_a_word(text: str, name: str) -> bool:
    return any(f" {word} " in _stemmed(text) for word in _stemmed_name(name).split() if word not in _LINKS)
