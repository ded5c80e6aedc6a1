"""Which drafter a study uses: the one in study.toml, or one that it has learned."""

import json
from pathlib import Path

from useevents.collection.study.backup import DRAFTERS_FOLDER
from useevents.collection.study.folder import Study
from useevents.errors import UserError
from useevents.grounding.settings import DrafterSettings
from useevents.grounding.small.adapters import RECORD

CONFIGURED = "configured"
_CHOICE = "learned_drafter"


def learned_drafters(study: Study) -> dict[str, Path]:
    """Their folders by name, oldest first."""
    folders = [record.parent for record in study.folder.glob(f"{DRAFTERS_FOLDER}/learned-*/{RECORD}")]
    return {folder.name: folder for folder in sorted(folders, key=lambda f: (len(f.name), f.name))}


def chosen_name(study: Study) -> str:
    """Naming another model in study.toml afterwards is a newer choice, and so it wins."""
    name, chosen_over = json.loads(study.meta(_CHOICE) or "[null, null]")
    is_current = chosen_over == study.settings.drafter.model and name in learned_drafters(study)
    return str(name) if is_current else CONFIGURED


def drafter_settings(study: Study, name: str | None = None) -> DrafterSettings:
    name = name or chosen_name(study)
    if name == CONFIGURED:
        return study.settings.drafter
    return DrafterSettings(model=str(study.folder / DRAFTERS_FOLDER / name))


def choose_drafter(study: Study, name: str) -> None:
    if name not in (names := [CONFIGURED, *learned_drafters(study)]):
        raise UserError(f"The study has no drafter called '{name}'. Choose from: {', '.join(names)}.")
    study.set_meta(_CHOICE, json.dumps([name, study.settings.drafter.model]))
