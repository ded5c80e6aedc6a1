"""Names without the articles, capitals, full stops and slips with which LIGHT's workers typed them."""

import re
from collections.abc import Collection, Sequence

from useevents.events import one_line
from useevents.training.tasks.playthroughs import Place
from useevents.world.grammar import is_irregular_plural, is_plural, split_article
from useevents.world.state import Node, World

_OPENING = re.compile(r"(?:(?:also|although|and|there (?:is|are|would(?: also)? be)) )+(?=\S)", re.IGNORECASE)
_SENTENCE = re.compile(
    r"((?:(?! (?:that|who|which|where|and) ).)+?) (?:is|are|has|have|chews|lives?|teach) .*"
)
_INSIDE = re.compile(r"(?:(?:the )?inside of|(?:the )?inside|in|within) (?=\S)", re.IGNORECASE)
_BESIDE = re.compile(
    r"(?:above|along|behind|below|beneath|beside|near|next to|on|outside (?:of|the)|under) ", re.IGNORECASE
)
_TITLED = re.compile(r"(?:captain|duke|king|lady|lord|prince|princess|queen|sir) [A-Z]\w+")
_ADJECTIVE = re.compile(
    r"beautiful|big|dark|dirty|dusty|glowing|heavy|high|huge|large|long|mou?ldy|old|ornate|rusty|sharp|"
    r"simple|small|sturdy|tall|thick|tough|wooden"
)
_PARTICIPLE = re.compile(r"(?:adorned|covered|decorated|filled|made) (?:by|from|in|of|with) ")
_NEVER_ONE = re.compile(r"\b(?:good|legging|overall|provision|shear|tong|trouser)(?=$| (?:for|of) )")
_OWNER = re.compile(
    r"\b(captain|duke|farmer|guard|king|knight|lord|priest|prince|queen|servant|soldier|traitor|wizard)s "
    r"(?!(?:about|and|at|behind|by|for|from|in|near|of|on|or|outside|that|to|who|with|\w{3,}ing)\b)"
)
_DANGLING = re.compile(r"(?<=\w) (?:and|of|with)$")
_WORD = re.compile(r"[^\W\d_]+")


def with_tidy_names(places: Sequence[Place]) -> list[Place]:
    """The places of one file. Its prose tells a common noun, such as "Princess", from a name."""
    texts = {text for place in places for node in place.world for text in _texts(node)}
    common = {word for text in texts for word in _WORD.findall(text) if word.islower()}
    return [
        place._replace(world=World((_tidied(node, common) for node in place.world), place.world.events))
        for place in places
    ]


def _texts(node: Node) -> tuple[str, ...]:
    return node.name, node.description, node.backstory, node.persona


def _tidied(node: Node, common: Collection[str]) -> Node:
    name = one_line(node.name)
    name = name.rstrip(".,;! ") or name
    if opening := (_INSIDE if node.kind == "room" else _OPENING).match(name):
        name = name[opening.end() :]
    elif node.kind == "room" and _BESIDE.match(name):
        name = f"place {name[0].lower()}{name[1:]}"
    article, name = split_article(name)
    if node.kind != "room":
        name = sentence[1] if (sentence := _SENTENCE.fullmatch(name)) else name
        name = name.lower() if _is_common(node, name, bool(article), common) else name
        name = _DANGLING.sub("", _OWNER.sub(r"\1's ", name))
        name = _with_a_noun(name) if node.kind == "object" else _as_someone(name)
    if node.kind == "object" and name[:1].isupper() and " " in name and not is_plural(name):
        article = "the"  # It kept its capitals, so it names one thing.
    if name == node.name and not article:
        return node
    # A dialogue's actions go on using the name as it was.
    aliases = tuple(dict.fromkeys([name, *node.aliases, node.name]))
    return node._replace(name=name, prefix=node.prefix or article, aliases=aliases)


def _with_a_noun(name: str) -> str:
    """LIGHT cut "a high, long table" into two objects at the comma, and made every name singular."""
    if _ADJECTIVE.fullmatch(name):
        return f"{name} thing"
    noun, _, last = name.partition(" ")
    if _ADJECTIVE.fullmatch(last) and not _ADJECTIVE.fullmatch(noun):
        return f"{last} {noun}"
    if _PARTICIPLE.match(name):
        return f"thing {name}"
    return re.sub(r"^it's ", "its ", _NEVER_ONE.sub(r"\g<0>s", name))


def _as_someone(name: str) -> str:
    if name in ("many", "some", "them", "they"):
        return "others"
    if name.islower() and name.endswith("'s"):
        return f"{name[:-2]}s"
    return name.title() if _TITLED.fullmatch(name) else name


def _is_common(node: Node, name: str, had_article: bool, common: Collection[str]) -> bool:
    capitalised = [word for word in _WORD.findall(name) if not word.islower()]
    if not all(word.istitle() for word in capitalised) or name.partition(" ")[2].startswith("the "):
        return False
    if (node.kind == "object" or had_article or is_irregular_plural(name)) and name[1:].islower():
        return True
    return all(word.lower() in common or word.lower().removesuffix("s") in common for word in capitalised)
