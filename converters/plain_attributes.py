"""What is plainly one attribute. Anything else may be a sentence, a list or a change."""

import re
from collections.abc import Collection
from functools import lru_cache

# Words that make a phrase say something about an attribute, instead of naming one.
_GRAMMAR = """
    a add added after again all already also am an and any anymore anything are as be became because become
    becomes becoming been before being both but can cannot carried change changed could did different do does
    dropped either else equipped etc everything false for from gain gained get gets getting got had has have
    he held i idk if in instead into is it its longer lose may maybe might minus moved must need needed
    neither never no none nor normal not now of ok okay on only or other perhaps plus possibly probably remain
    remained remove required same see she should so some something sometimes stay stayed tbd than that the
    then there they this to todo true turn unchanged unclear unknown unsure various was we were whatever when
    which wielded will with without would yes you your
"""
GRAMMAR = frozenset(_GRAMMAR.split())
_WHEREABOUTS = {"actor", "floor", "ground", "hand", "inventory", "player", "room"}
_GONE = re.compile(
    r"destroyed|consumed|eaten|used up|gone|deleted|removed|disappeared|vanished|non-?existent"
    r"|disintegrated|obliterated|burn(ed|t) (up|away)|melted away"
    r"|(no longer|does ?n[o']t|do not) (exists?|here|there)( any ?more)?"
)
_SUBJECT = re.compile(r"^(it|they|the \w+( \w+)??) ((is|are|was|were|has been|have been) (now )?|(?=no |do))")
_WORD = r"(?=[\w'’-]*[^\W\d_])(?:\w|[^\x00-\u02ff\u2000-\u2bff\U0001f000-\U0001faff])++(?:['’-]\w+)*"
_COLOUR = r"(?:black|white|grey|gray|red|orange|yellow|green|blue|purple|pink|brown|gold|silver)"
_DEGREE = (
    r"(?:very|half|well|more|less|extra|semi|almost|nearly|red|white|pitch|ice|razor|rock|bone|brand|wide"
    r"|(?:slight|part|partial|ful|complete|total|high|heavi|light|bad|poor|fresh|new|tight|loose|fine|bright"
    r"|dim|faint|easi|extreme|magical|firm|neat|deep|secure|fair|mild|severe)ly)"
)
_COMPOUNDS = (
    r"(?:stained|covered|coated|soaked|filled|shaped|plated|handed|edged|sided|proof|resistant|tight|smelling"
    r"|looking|source|edge|blade|point|tip|handle|weight|weapon|shut|up|down|off|out|over|apart|together)"
)
COLOURS = re.compile(f"{_COLOUR} and {_COLOUR}")
# In each shape, the groups are the words that are free to be anything but grammar.
_SHAPES = [
    re.compile(shape.replace("@", f"({_WORD})"))
    for shape in (
        rf"(?:{_DEGREE} )?@",
        rf"(?:dark|light|pale|bright|deep) {_COLOUR}|{COLOURS.pattern}",
        rf"@ {_COMPOUNDS}",
        r"(?:cut|broken|torn|split|forced|propped|pried|cracked) (?:open|in half|in two)",
        r"(?:boiling|burning|steaming|freezing|soaking|dripping) (?:hot|cold|wet)",
        r"on fire|in (?:pieces|two|half|one piece|bloom|flames|ruins|tatters|tune|good condition)|out of @",
        r"on|(?:switched|turned) (?:on|upside down)|(?:plugged|tucked|caved) in|in use|a (?:bit|little) @",
        r"(\w+(?:ed|en)|full|made|free|wet|sticky|slick|heavy|bound|lit) (?:of|in|with|by) (?:@ )?@",
        r"(?:able|easy|hard|ready|safe|resistant|immune) to @(?: @)?",
        r"has an? (?:@ )?@",
    )
]
_VERB = re.compile(r"\w{2,}(?<![isu])s|\w+n['’]t|\w+['’]s")  # melts, isn't, it's
_MOST_WORDS = 3
"""In a phrase of no set shape, without those that link them."""
_LINK = re.compile(r" (?:(?:at|by|for|from|in|of|on|with)(?: an?| the)?|to the|(?<=ed )to(?: an?)?|an?) ")
# A phrase that opens with one of these tells of an event or a place.
_OPENS_NO_ATTRIBUTE = re.compile(
    r"(?:broke|came|caught|fell|grew|lost|made|put|removed|still|took|turned|went"
    r"|above|against|at|atop|behind|below|beneath|beside|by|inside|left|near|next|onto|over|under) "
)
_ADJECTIVE = re.compile(
    rf"\w+(?:[^aeiloru]y|rry|[^e]ed|able|ible|ful|less|ous)|{_COLOUR}|bubbly|curly|hairy|oily|smelly|wobbly"
    r"|(?:un)?(?:bent|broken|burnt|frozen|lit|torn|worn)"
    r"|(?:boil|burn|drip|flam|glow|leak|melt|shin|smok|steam)p?ing|alive|awake|big|blunt|bright|clean|clear"
    r"|cold|cool|crisp|damp|dark|dead|dry|dull|flat|fragile|fresh|hard|hollow|hot|large|light|long|loose|moist"
    r"|molten|new|old|open|raw|rotten|rough|round|sharp|short|shut|small|smooth|soft|solid|sour|stiff|strong"
    r"|sweet|thick|thin|tight|warm|weak|wet|wooden"
)
# What was done and how that left it, as in "frozen solid", or a shade, as in "rusty red".
_RESULT = re.compile(
    rf"(?:\w+ed|burnt|frozen|worn) (?:bare|clean|dry|flat|loose|open|smooth|solid|thin|{_COLOUR})"
    rf"|(?:rusty|muddy|dull) {_COLOUR}"
)
_OPPOSITES = [
    set(pair.split("/"))
    for pair in [
        *("wet/dry", "full/empty", "filled/empty", "open/closed", "open/shut", "open/locked", "open/sealed"),
        *("sharp/dull", "sharp/blunt", "hot/cold", "clean/dirty", "alive/dead", "asleep/awake", "raw/cooked"),
        *("broken/intact", "broken/whole", "bent/straight", "hard/soft", "lit/extinguished", "on/off"),
    ]
]


def says_destroyed(text: str) -> bool:
    return _GONE.fullmatch(_SUBJECT.sub("", text.casefold().strip(" .!"))) is not None


@lru_cache(maxsize=4096)
def is_plain_attribute(attribute: str) -> bool:
    if (len(attribute) == 1 and attribute.isascii()) or set(attribute.split("-")) in _OPPOSITES:
        return False
    if _VERB.fullmatch(first := attribute.partition(" ")[0]) and first not in ("canvas", "gas", "has"):
        return False
    for shape in _SHAPES:
        if match := shape.fullmatch(attribute):
            free = [word for word in match.groups() if word]
            is_place = len(free) > 1 and not _WHEREABOUTS.isdisjoint(free)
            is_remark = len(free) == 1 and free[0] in ("still", "lost") and free[0] != attribute
            if GRAMMAR.isdisjoint(free) and not is_place and not is_remark:
                return True
    return _is_short_phrase(attribute) and not run_together(attribute)


def _is_short_phrase(attribute: str) -> bool:
    """Such as "solid wax", "warm inside" or "cracked at the rim"."""
    words = _LINK.sub(" ", attribute).split(" ")
    if not 1 < len(words) <= _MOST_WORDS or not all(re.fullmatch(_WORD, word) for word in words):
        return False
    # "Door opens" is a sentence, and "sharp edges" is not.
    is_sentence = _VERB.fullmatch(attribute.split(" ")[1]) and not _ADJECTIVE.fullmatch(words[0])
    is_other = is_sentence or _OPENS_NO_ATTRIBUTE.match(attribute) or says_destroyed(attribute)
    return not is_other and GRAMMAR.isdisjoint(words) and _WHEREABOUTS.isdisjoint(words)


def run_together(attribute: str) -> list[str]:
    """The attributes in "wet heavy" or "covered in oil and shiny". None, if it is not such a list."""
    parts = re.split(r" and | & | ?/ ?", attribute)
    if len(parts) > 1:
        return parts if all(map(is_plain_attribute, parts)) else []
    words = attribute.split(" ")
    is_list = len(words) > 1 and all(map(_ADJECTIVE.fullmatch, words))
    return words if is_list and not _RESULT.fullmatch(attribute) else []


def opposite_of(attribute: str, others: Collection[str]) -> str | None:
    """One of `others` that an object cannot be at the same time: locked, for unlocked."""
    for other in others:
        short, long = sorted([attribute, other], key=len)
        if (
            long in (f"un{short}", f"un-{short}", f"non{short}", f"non-{short}")
            or {short, long} in _OPPOSITES
        ):
            return other
    return None
