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
