"""A small room for the task tests, and built task folders that several test files read."""

import atexit
import tempfile
from functools import cache
from pathlib import Path

from useevents.training.tasks.building import build_tasks
from useevents.training.tasks.recipes import RECIPES
from useevents.training.tasks.tokens import load_tokenizer, token_counter
from useevents.world.nodes import new_character, new_object, new_room, set_equipped
from useevents.world.state import World


def dairy():
    """The ids are the names."""
    description = "Pans of milk cool on slate shelves. Two ladles hang by the door."
    world = World([new_room("dairy", "dairy", description, "It was dug into the hill for the cold.")])
    world.add(new_character("maid", "maid", "dairy", "She is red to the elbows.", "I rise before the cows."))
    world.add(new_character("drover", "drover", "dairy", "He smells of the road.", "I never hurry."))
    for name, container, text, attributes in [
        ("ladle", "dairy", "A dented tin scoop on a long handle.", ["gettable"]),
        ("churn", "dairy", "A tall barrel with a plunger.", ["container"]),
        ("butter", "churn", "A pale lump, still wet.", ["gettable", "edible"]),
        ("stool", "dairy", "It has three legs.", []),
        ("bonnet", "maid", "Starched white linen.", ["gettable", "wearable"]),
        ("cheese", "maid", "A small hard wheel.", ["gettable", "edible"]),
        ("goad", "drover", "A hazel stick with an iron tip.", ["gettable", "wieldable"]),
    ]:
        world.add(new_object(name, name, container, text, attributes))
    set_equipped(world, "bonnet", "wear")
    set_equipped(world, "goad", "wield")
    return world


@cache
def starter_tasks():
    """Built once for the whole run."""
    folder = tempfile.TemporaryDirectory()
    atexit.register(folder.cleanup)
    return build_tasks(Path(folder.name) / "tasks", examples=1500)


@cache
def bart_tokenizer():
    return load_tokenizer()


@cache
def bart_counter():
    return token_counter(bart_tokenizer())


def whole_examples(folder, split, tasks=RECIPES["I"].tasks, graph=True):
    """Examples with nothing dropped or cut, so that a leak has nowhere to hide."""
    for task in tasks:
        for reference in folder.references(split, task):
            yield folder.render(
                reference, RECIPES["I"], budget=None, count_tokens=len, graph=graph, dropout=False
            )
