"""The models and settings that study.toml names, checked and copied into study.db."""

import json
from pathlib import Path
from typing import NamedTuple

from useevents.collection.store.lineup import (
    JudgedModel,
    StoredSetting,
    judged_models,
    replace_settings,
    save_judged_model,
    setting_by_number,
)
from useevents.collection.store.turns import models_with_turns
from useevents.collection.study.evaluation_settings import EvaluationSettings
from useevents.collection.study.folder import Study
from useevents.errors import UserError
from useevents.training.play.checkpoints import Checkpoint
from useevents.training.play.game import View, view_of
from useevents.training.tasks.scenes import Setting, Step
from useevents.world.world_files import read_world, world_to_json

PROBLEM = "evaluation_problem"
"""The key in `meta` of why no work can be handed out, if that is so."""
STARTER_ROOMS = "starter_rooms"
"""The key of the built-in rooms that suit the first model."""


class Lineup(NamedTuple):
    checkpoints: dict[str, Checkpoint]
    source: str
    """The task folder's hash and the split."""
    settings: list[StoredSetting]


def model_folders(folder: Path, table: EvaluationSettings) -> dict[str, Path]:
    return {name: _located(folder, path) for name, path in zip(table.names, table.models, strict=True)}


def open_checkpoint(folder: Path) -> Checkpoint:
    try:
        return Checkpoint(folder)
    except UserError as error:
        raise UserError(
            f"{error} Check evaluation.models, whose paths start from the study's folder."
        ) from None


def read_lineup(folder: Path, table: EvaluationSettings) -> Lineup:
    """Reads files only, so it can run in a thread."""
    from useevents.training.tasks.folder import TaskFolder  # It brings in numpy, which status does without.

    checkpoints = {name: open_checkpoint(path) for name, path in model_folders(folder, table).items()}
    if table.tasks is None:
        return Lineup(checkpoints, "", [])
    tasks = TaskFolder(_located(folder, table.tasks))
    settings = [
        StoredSetting(
            json.dumps(view_of(one)), json.dumps((one.room, world_to_json(one.world), one.actor, one.history))
        )
        for one in tasks.settings(table.split)
    ]
    return Lineup(checkpoints, f"{tasks.content_hash}/{table.split}", settings)


def adopt(study: Study, lineup: Lineup) -> None:
    """Models and settings may change only until someone has been given them."""
    with study.transaction():
        for name, checkpoint in lineup.checkpoints.items():
            _adopt_model(study, name, checkpoint)
        if first := next(iter(lineup.checkpoints.values()), None):
            study.set_meta(STARTER_ROOMS, first.record.starter_rooms)
        if lineup.settings and lineup.source != study.meta("evaluation_source"):
            if models_with_turns(study):
                raise UserError(
                    "People have begun with settings from another task folder or split. Restore "
                    "evaluation.tasks and evaluation.split, or start a new study."
                )
            replace_settings(study, lineup.settings)
            study.set_meta("evaluation_source", lineup.source)


def stored_view(study: Study, number: int) -> View:
    return View(*json.loads(setting_by_number(study, number).view))


def stored_setting(study: Study, number: int) -> Setting:
    room, world, actor, history = json.loads(setting_by_number(study, number).setting)
    return Setting(room, read_world(world), actor, tuple(map(Step._make, history)))


def _adopt_model(study: Study, name: str, checkpoint: Checkpoint) -> None:
    fingerprint, known = checkpoint.loading.fingerprint, judged_models(study).get(name)
    if known and known.fingerprint == fingerprint:
        return
    if name in models_with_turns(study):
        raise UserError(
            f"{checkpoint.loading.folder} is not the model that people have been judging as '{name}'. "
            "Restore that one, or rename this folder to judge it afresh."
        )
    save_judged_model(
        study, JudgedModel(name, fingerprint, checkpoint.recipe.name, checkpoint.record.tasks_hash)
    )


def _located(folder: Path, path: str) -> Path:
    return (folder / Path(path).expanduser()).resolve()
