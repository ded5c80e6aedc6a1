"""The twenty tasks of the paper's Table 2, with the prompts of its appendix A."""

from typing import Literal, NamedTuple, get_args

Group = Literal["update", "narration", "environment"]
Source = Literal["game", "self_play", "invalid", "use_event", "environment"]
Split = Literal["train", "valid", "test", "unseen", "partly_unseen"]
SPLITS: tuple[Split, ...] = get_args(Split)
BuiltIn = Literal["fantasy", "neutral"]

DEFAULT_MODEL = "facebook/bart-base"
DEFAULT_BUDGET = 1024


class Task(NamedTuple):
    name: str
    group: Group
    source: Source
    paper_examples: int
    """Training examples in Table 2. A build keeps these proportions."""
    prompts: tuple[str, ...]


UPDATE_PROMPT = "modify graph after: {actor} {act}"
NARRATION_PROMPT = "narrate from {observer} perspective: {actor} {act}"

ATTRIBUTE_PROMPTS = {
    "IS_TYPE": (
        "what is the type of {name}",
        "what type is {name}",
        "what type of item is {name}",
        "{name} is what type",
    ),
    "IS_GETTABLE": ("Is {name} gettable?", "Can I pick up {name}?"),
    "IS_DRINK": ("Is {name} drinkable?", "Can I drink {name}?"),
    "IS_FOOD": ("Is {name} edible?", "Can I eat {name}?", "Is {name} a food?"),
    "IS_CONTAINER": ("Is {name} container?", "Can I put something inside {name}?"),
    "IS_SURFACE": ("Does {name} have usable surface?", "Can I put something on {name}?"),
    "IS_WIELDABLE": ("Is {name} a weapon?", "Can I use {name} as a weapon?"),
    "IS_WEARABLE": ("Is {name} wearable?", "Can I wear {name}?"),
    "HAS_ATTRIBUTE": ("what is {name} like", "name an attribute of {name}"),
}
"""ObjectsAttributes has prompts for each edge that it asks about. The paper gives none for the last."""


def _environment(name: str, paper_examples: int, *prompts: str) -> Task:
    return Task(name, "environment", "environment", paper_examples, prompts)


def _add_object(how: str) -> tuple[str, str]:
    return f"add object {how} by {{name}}", f"suggest a new object {how} by {{name}}"


_DESCRIBE = ("describe {name}", "examine {name}")

TASKS = {
    task.name: task
    for task in (
        _environment("AddCharacterCarrying", 4105, *_add_object("carried")),
        _environment("AddCharacterDescription", 14156, *_DESCRIBE),
        _environment(
            "AddCharacterPersona", 14156, "what is the persona of {name}", "describe the persona of {name}"
        ),
        _environment(
            "AddCharacter", 14170, "add character", "add a new character", "suggest a new character"
        ),
        _environment("AddCharacterWearing", 2351, *_add_object("worn")),
        _environment("AddCharacterWielding", 926, *_add_object("wielded")),
        _environment("AddObjectContains", 272, *_add_object("contained")),
        _environment("AddObjectDescription", 14154, *_DESCRIBE),
        _environment("AddObject", 14160, "add object", "add a new object", "suggest a new object"),
        _environment("ObjectsAttributes", 14161),
        _environment("RoomBackstory", 14152, "background", "describe the room backstory", "room backstory"),
        _environment("RoomDescription", 14149, "describe the room"),
        Task("GameActions", "update", "game", 1272, (UPDATE_PROMPT,)),
        Task("GameActionsNarration", "narration", "game", 1287, (NARRATION_PROMPT,)),
        Task("InvalidSelfPlay", "update", "invalid", 5236, (UPDATE_PROMPT,)),
        Task("InvalidSelfPlayNarration", "narration", "invalid", 5236, (NARRATION_PROMPT,)),
        Task("SelfPlayActions", "update", "self_play", 56683, (UPDATE_PROMPT,)),
        Task("SelfPlayActionsNarration", "narration", "self_play", 56683, (NARRATION_PROMPT,)),
        Task("UseEventActions", "update", "use_event", 8512, (UPDATE_PROMPT,)),
        Task("UseEventActionsNarration", "narration", "use_event", 8512, (NARRATION_PROMPT,)),
    )
}
PAPER_EXAMPLES = sum(task.paper_examples for task in TASKS.values())
