"""When two spellings are the same name."""

import re
import unicodedata
from functools import lru_cache

Words = tuple[str, ...]

_ARTICLES = {"a", "an", "the", "some"}
_IRREGULAR_PLURALS = {
    "cacti": "cactus", "children": "child", "dice": "die", "feet": "foot", "fungi": "fungus",
    "geese": "goose", "men": "man", "mice": "mouse", "oxen": "ox", "staves": "staff", "teeth": "tooth",
    "women": "woman",
}  # fmt: skip
# Each ending of a singular and of its plural becomes the same letters: knife and knives are both "knif".
_ENDINGS = [
    (re.compile(r"(?<=..)(ies|ie)$"), "y"),
    (re.compile(r"(?<=..)(ves|ve|fe)$"), "f"),
    (re.compile(r"(ss|us|sh|ch|x|z|o)es?$"), r"\1"),
    (re.compile(r"(?<=..)(?<![su])s$"), ""),
]
_LINKS = {"around", "at", "for", "from", "in", "inside", "of", "on", "that", "to", "under", "with", "without"}
_AMOUNTS = {
    "bit", "bunch", "bundle", "chunk", "coil", "handful", "heap", "length", "lump", "pair", "piece", "pile",
    "pool", "puddle", "set", "sheet", "slice", "stack",
}  # fmt: skip
_AFTER_NOUN = re.compile(r"full|made|ablaze|broken|stuck|containing|holding|\w{2,}[^e]ed|tied|\d+|[a-z]")
_MARKS = re.compile(r"[\u0300-\u036f]|['’]s\b")
_WORD = re.compile(r"(?:[^\W_]|[^\x00-\xbf\u2000-\u206f\s])+")
_ASCII_WORDS = "".join(letter.lower() if letter.isalnum() else " " for letter in map(chr, range(128)))
_LONGEST_NAME = 60
_KEYBOARD_ROWS = "qwertyuiop asdfghjkl zxcvbnm"


def words(text: str) -> Words:
    """The words of a text, without letter case, accents, punctuation, possessives or articles."""
    return _short_words(text) if len(text) < _LONGEST_NAME else _words(text)


@lru_cache(maxsize=1 << 12)
def _short_words(text: str) -> Words:
    """An event's names are asked for again and again."""
    return _words(text)


def _words(text: str) -> Words:
    if text.isascii() and "'" not in text:
        found = text.translate(_ASCII_WORDS).split()
    else:
        found = _WORD.findall(_MARKS.sub("", unicodedata.normalize("NFKD", text).casefold()))
    # The last word is never an article: "potion A" is not "potion".
    return (*[word for word in found[:-1] if word not in _ARTICLES], *found[-1:])


@lru_cache(maxsize=1 << 16)
def stem(word: str) -> str:
    """What a noun's singular and plural have in common."""
    word = _IRREGULAR_PLURALS.get(word, word)
    for ending, replacement in _ENDINGS:
        if ending.search(word):
            return ending.sub(replacement, word)
    return word


def stems(name: Words) -> Words:
    return tuple(map(stem, name))


@lru_cache(maxsize=1 << 16)
def name_key(name: str) -> str:
    """The same for 'The Old Keys' and 'old key', and for 'fire pit' and 'firepit'."""
    return "".join(stems(words(name))) or name


@lru_cache(maxsize=1 << 12)
def nouns(name: str) -> Words:
    """The stem of the noun in each part of a name, main one first: pot and stew in 'big pot of hot stew'."""
    parts: list[list[str]] = [[]]
    for word in words(re.sub(r"(?<=.)\(.*", "", name)):
        if word in _LINKS and parts[-1]:
            if word == "of" and stem(parts[-1][-1]) in _AMOUNTS:
                parts.pop()  # A pile of ash is ash, not another sort of pile.
            parts.append([])
        else:
            parts[-1].append(word)
    for part in parts:
        while len(part) > 1 and _AFTER_NOUN.fullmatch(part[-1]):
            part.pop()
    return tuple(stem(part[-1]) for part in parts if part)


def is_typo(typed: str, meant: str) -> bool:
    """Whether `typed` is a slip of the fingers for the word `meant`.

    Short words are often one letter from another word (room, broom, roof), so they need a typical slip.
    """
    from rapidfuzz.distance import OSA  # Slow to import, and only cleanup looks for typos.

    distance = OSA.distance(typed, meant, score_cutoff=2)
    if distance == 0 or distance > 2 or any(map(str.isdigit, meant)):
        return False
    if distance == 2:
        long_and_alike = len(meant) >= 9 and typed[:2] == meant[:2] and typed[-1] == meant[-1]
        return long_and_alike or typed.replace("0", "o") == meant
    if len(meant) >= 7 or sorted(typed) == sorted(meant) or _undoubled(typed) == _undoubled(meant):
        return True
    if any(map(str.isdigit, typed)):
        return not typed[-1].isdigit()
    if typed[0] != meant[0]:
        return False
    if len(meant) == 6 or not set(typed) & set("aeiouy"):
        return True
    if len(typed) != len(meant):
        return len(meant) >= 4
    wrong, right = next(pair for pair in zip(typed, meant, strict=True) if pair[0] != pair[1])
    return len(meant) >= 4 and (wrong + right in _KEYBOARD_ROWS or right + wrong in _KEYBOARD_ROWS)


def _undoubled(word: str) -> str:
    return re.sub(r"(.)\1+", r"\1", word)
