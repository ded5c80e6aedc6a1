"""The nine training set-ups of the paper's Table 3."""

from typing import NamedTuple

from useevents.errors import UserError
from useevents.training.tasks.catalogue import TASKS, Group


class Recipe(NamedTuple):
    name: str
    title: str
    groups: tuple[Group, ...]
    graph_dropout: float
    """The share of examples whose input holds no triple at all."""

    @property
    def tasks(self) -> tuple[str, ...]:
        return tuple(task.name for task in TASKS.values() if task.group in self.groups)


_NARRATIONS: tuple[Group, ...] = ("narration",)
_ACTIONS: tuple[Group, ...] = ("narration", "update")
_ALL: tuple[Group, ...] = ("narration", "update", "environment")

RECIPES = {
    recipe.name: recipe
    for recipe in (
        Recipe("A", "Narrations only", _NARRATIONS, 1.0),
        Recipe("B", "Narrations only", _NARRATIONS, 0.5),
        Recipe("C", "Narrations only", _NARRATIONS, 0.25),
        Recipe("D", "Narrations + graph updates", _ACTIONS, 1.0),
        Recipe("E", "Narrations + graph updates", _ACTIONS, 0.5),
        Recipe("F", "Narrations + graph updates", _ACTIONS, 0.25),
        Recipe("G", "Narrations + graph updates + environment", _ALL, 1.0),
        Recipe("H", "Narrations + graph updates + environment", _ALL, 0.5),
        Recipe("I", "Narrations + graph updates + environment", _ALL, 0.25),
    )
}


def recipe_named(name: str) -> Recipe:
    try:
        return RECIPES[name.strip().upper()]
    except KeyError:
        raise UserError(f"There is no recipe '{name}'. Choose one of {', '.join(RECIPES)}.") from None
