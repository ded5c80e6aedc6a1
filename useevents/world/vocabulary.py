"""The paper's edges and update words, and the attributes that LIGHT has a flag for."""

from typing import Literal

EDGES = (
    "IS_TYPE",
    "IS_INSIDE",
    "IS_CARRYING",
    "IS_WIELDING",
    "IS_WEARING",
    "HAS_BACKSTORY",
    "HAS_PERSONA",
    "HAS_DESCRIPTION",
    "IS_DEAD",
    "HAS_DAMAGE_LEVEL",
    "HAS_HEALTH_LEVEL",
    "HAS_STRENGTH_LEVEL",
    "HAS_PLAYER_CONTEXT",
    "HAS_ATTRIBUTE",
    "IS_GETTABLE",
    "IS_DRINK",
    "IS_FOOD",
    "IS_CONTAINER",
    "IS_SURFACE",
    "IS_WEARABLE",
    "IS_WIELDABLE",
    "HAD_SAID",
    "HAD_ACTED",
    "OBSERVED",
    "CONTAINS",
    "CURRENT_PLAYER",
)
HOLDING_EDGES = ("IS_CARRYING", "IS_WEARING", "IS_WIELDING")
PROSE_EDGES = {"HAS_DESCRIPTION": "description", "HAS_BACKSTORY": "backstory", "HAS_PERSONA": "persona"}
LEVEL_EDGES = {"HAS_DAMAGE_LEVEL": "damage", "HAS_HEALTH_LEVEL": "health", "HAS_STRENGTH_LEVEL": "strength"}
ADD, DEL, NO_MUTATION = "ADD:", "DEL:", "NO_MUTATION"
RESERVED_WORDS = (*EDGES, ADD, DEL, NO_MUTATION)

Flag = Literal["gettable", "drink", "food", "container", "surface", "wearable", "wieldable"]
FLAG_EDGES: dict[Flag, str] = {
    "gettable": "IS_GETTABLE",
    "drink": "IS_DRINK",
    "food": "IS_FOOD",
    "container": "IS_CONTAINER",
    "surface": "IS_SURFACE",
    "wearable": "IS_WEARABLE",
    "wieldable": "IS_WIELDABLE",
}
ATTRIBUTE_FLAGS: dict[str, Flag] = {
    **{flag: flag for flag in FLAG_EDGES},
    "drinkable": "drink",
    "edible": "food",
    "weapon": "wieldable",
}
HOLLOW: frozenset[Flag] = frozenset({"container", "surface"})
"""Things can be put in or on an object that has either flag."""

EMOTES = (
    "applaud",
    "blush",
    "cry",
    "dance",
    "frown",
    "gasp",
    "grin",
    "groan",
    "growl",
    "laugh",
    "nod",
    "nudge",
    "ponder",
    "pout",
    "scream",
    "shrug",
    "sigh",
    "smile",
    "stare",
    "wave",
    "wink",
    "yawn",
)
