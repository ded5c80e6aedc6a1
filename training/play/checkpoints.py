"""What to ask a trained model. This needs its tokenizer, but neither its weights nor torch."""

import hashlib
from pathlib import Path
from typing import Literal

from pydantic import Field

from useevents.errors import UserError
from useevents.events import Record
from useevents.training.models.run_record import RunRecord, read_record
from useevents.training.tasks.recipes import recipe_named
from useevents.training.tasks.scenes import Setting, model_input
from useevents.training.tasks.tokens import load_tokenizer, token_counter

MAX_MODELS = 12
"""That one process keeps loaded."""

Wanted = Literal["narration", "update", "constrained_update"]


class Request(Record):
    folder: Path
    fingerprint: str
    inputs: dict[Wanted, str] = Field(default_factory=dict)
    """With none, the model is only loaded."""


class ActionTooLong(UserError):
    pass


def fingerprint(run: RunRecord) -> str:
    """Tells one set of trained weights from another, wherever their folder is and without reading them."""
    best = run.best and (run.best.step, run.best.loss)
    facts = (run.base_model_hash, run.tasks_hash, run.settings.recipe, run.settings.seed, best)
    return hashlib.sha256(repr(facts).encode()).hexdigest()[:16]


class Checkpoint:
    def __init__(self, folder: Path) -> None:
        self.record = read_record(folder)
        if self.record.best is None:
            raise UserError(f"{folder} holds no model yet. Wait for 'useevents train', or run it again.")
        self.recipe = recipe_named(self.record.settings.recipe)
        self.loading = Request(folder=folder, fingerprint=fingerprint(self.record))
        self._count_tokens = token_counter(load_tokenizer(str(folder)))

    @property
    def reads_graphs(self) -> bool:
        return self.recipe.graph_dropout < 1

    @property
    def writes_updates(self) -> bool:
        return "update" in self.recipe.groups

    def request(self, setting: Setting, action: str, *wanted: Wanted, graph: bool) -> Request:
        try:
            inputs = {
                each: model_input(
                    setting.world,
                    setting.actor,
                    setting.history,
                    action,
                    predict="narration" if each == "narration" else "update",
                    graph=graph,
                    budget=self.record.budget,
                    count_tokens=self._count_tokens,
                )
                for each in wanted
            }
        except UserError:
            raise ActionTooLong("That action is too long for the game to read. Shorten it.") from None
        return self.loading.model_copy(update={"inputs": inputs})

    def turn_request(self, setting: Setting, action: str, *, graph: bool, constrained: bool) -> Request:
        """For the narration and, if the recipe teaches them, the update."""
        wanted: list[Wanted] = ["narration"]
        if self.writes_updates:
            wanted.append("constrained_update" if constrained else "update")
        return self.request(setting, action, *wanted, graph=graph)
