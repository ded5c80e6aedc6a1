"""Articles and number for names as people write them: "A Lamp", "his wife", "piles of bones", "armor".

Libraries that inflect English take one noun, and know no mass nouns. A name's noun has first to be found.
"""

import re
from functools import lru_cache


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_ARTICLES = re.compile(r"(?:(the|an?|some) )+(?=\S)", re.IGNORECASE)
_DETERMINERS = _words("all another any each every her his its my no our that their these this those your")
_PRONOUN = re.compile(r"(?:any|every|some)(?:body|one|thing)|nobody|nothing")
_ONLY_ONE = _words("ceiling floor ground horizon moon sky sun wind")
_AMOUNTS = _words(
    """assorted countless dozens eight eleven five four hundreds lots many multiple nine numerous one
    other others plenty seven several six ten thousands three twelve twenty two various"""
)
_AFTER_THE_NOUN = re.compile(
    r" (?:a|about|above|across|against|along|an|around|as|at|atop|behind|beside|by|called|containing|"
    r"covered|depicting|filled|for|from|full|holding|in|inside|into|lining|lying|made|named|near|of|on|outside|"
    r"over|that|the|to(?! ceiling )|under|where|which|who|with|without) | \(| - |, (?=the |an? )"
)
_TRAILING = re.compile(
    r"\w{3,}(?:ed|ing|ly)|lit|hung|strewn|around|about|down|everywhere|nearby|out|still|up|\d+"
)
_PLURALS = _words(
    """algae bacteria cacti cattle children clergy dice feet folk fungi geese lice livestock men mice oxen
    people police teeth townsfolk townspeople women"""
)
_SINGULAR = re.compile(r".*(ss|us|is|['’]s)|atlas|barracks|bellows|canvas|chaos|gallows|gas|lens|thermos")
_PLURAL = re.compile(r".{2,}s|(?!speci|abdo|regi).{3,}men")
_MASS_NOUNS = _words(
    """air ale ammunition apparel armor armour art artwork ash attire bacon bait barley bedding beef beer
    blood brandy brass bread breath bronze broth butter candy cardboard cargo cement cereal chainmail chalk
    charcoal cider cinnamon clay clothing clutter coal cocoa coffee compost concrete cookware copper coral
    corn cotton countryside cream crockery cutlery darkness death debris decay decor detergent dirt dough
    drapery dung dust earth energy equipment fabric farmland feed fertilizer filth finery firewood flooring
    flour fodder fog foil foliage food footwear fruit fuel furniture gangrene garb garbage garlic gear
    glassware glitter glue gold grain grass gravel grease greenery grime grog gruel gunpowder hardware hay
    headgear honey ice incense ink ivory ivy jam jewellery jewelry juice junk justice ketchup kindling lace
    land lard laundry lava lavender leather lemonade lettuce lighting lightning linen litter loot luggage
    lumber machinery magma mail manure marble material matter mead meat medicine merchandise metal mildew
    milk mist mold money moss mould mud music mustard mutton oil ore paint paper parchment pasta pepper
    plaster plastic poison pork porridge pottery powder produce pulp rain rainfall refuse regalia research
    rice rot rubbish rubble rum rust sailcloth salt sand sauce sawdust scenery seaweed sewage shrubbery silk
    silver silverware slime smoke snow soap software soil soot soup spinach spray stationery steam steel
    stew stonework straw stuff sugar sunlight syrup tack tar tea timber tinder tobacco trash treasure trim
    trimming twine underbrush undergrowth vegetation velvet venison vinegar water wax weaponry wear wheat
    whiskey wildlife wine wisdom wood wool yarn yeast yoghurt yogurt"""
)
_VOWEL_SOUND = re.compile(r"(?!eu|ewe|one\b|uni[cfqtv]|u[rst][aeiou])[aeiou]|heir|hono|hour|8|1[18]\b")
_IRREGULAR_VERBS = {"is": "are", "has": "have", "does": "do"}


def split_article(name: str) -> tuple[str, str]:
    """The last of a name's articles, in lower case, and the rest of it."""
    found = _ARTICLES.match(name)
    return (found[1].lower(), name[found.end() :]) if found else ("", name)


def has_determiner(name: str) -> bool:
    first, space, _ = name.lower().partition(" ")
    return (bool(space) and first in _DETERMINERS) or bool(_PRONOUN.fullmatch(first))


@lru_cache(maxsize=1 << 14)
def is_plural(name: str) -> bool:
    return any(_is_plural_noun(noun) for noun in _nouns(name))


@lru_cache(maxsize=1 << 14)
def indefinite_article(name: str) -> str:
    """“a”, “an” or “some”; “the” for the sky; nothing before “his hat” and “two crosses”."""
    first = name.lower().partition(" ")[0]
    if first in ("couple", "dozen", "few", "half-dozen"):
        return "a"
    if has_determiner(name) or first in _AMOUNTS or (first.isdigit() and is_plural(name)):
        return ""
    if name in _ONLY_ONE or first in ("best", "finest", "greatest", "largest", "oldest"):
        return "the"
    if is_plural(name) or _is_mass(name):
        return "some"
    return "an" if _VOWEL_SOUND.match(first) else "a"


def is_irregular_plural(name: str) -> bool:
    """“Mice”, which unlike “Agnes” is surely no one's name."""
    return name.lower() in _PLURALS


def plural_verb(verb: str) -> str:
    """“pick” for “picks”."""
    return _IRREGULAR_VERBS.get(verb) or re.sub(r"(?<=[cs]h)es$|s$", "", re.sub(r"(?<=..)ies$", "ys", verb))


def third_person(verb: str) -> str:
    if verb.endswith("sh"):
        return f"{verb}es"
    return f"{verb[:-1]}ies" if verb.endswith("y") else f"{verb}s"


def _nouns(name: str) -> list[str]:
    """The noun of each part that "and" joins, without what follows it: "cows" in "cows grazing"."""
    nouns = []
    for part in re.split(",? and ", _AFTER_THE_NOUN.split(name.lower())[0]):
        words = re.findall(r"[^\W_]+(?:['’]s)?", part) or [""]
        end = len(words)
        while end > 1 and _TRAILING.fullmatch(words[end - 1]):
            end -= 1
        # "Old clothing" ends as a participle does, but "old" is no plural.
        is_noun = _is_plural_noun(words[end - 1]) and words[-1] not in _MASS_NOUNS
        nouns.append(words[end - 1] if is_noun else words[-1])
    return nouns


def _is_mass(name: str) -> bool:
    """Also "stained glass", and "food and drink", but not "gold and silver ring"."""
    first, *rest = name.lower().split() or [""]
    is_pair = len(rest) == 2 and rest[0] == "and"
    return _nouns(name)[-1] in _MASS_NOUNS or name.endswith("ed glass") or (is_pair and first in _MASS_NOUNS)


def _is_plural_noun(word: str) -> bool:
    return (
        word in _PLURALS
        or word in ("those", "these")
        or (bool(_PLURAL.fullmatch(word)) and not _SINGULAR.fullmatch(word))
    )
