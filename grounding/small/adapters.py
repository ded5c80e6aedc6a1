"""Adapter folders: peft's two files, and drafter.json, which says what the adapter is."""

from pathlib import Path

from pydantic import ValidationError

from useevents.errors import UserError, describe_invalid, require_format
from useevents.events import Name, Record
from useevents.files import read_json
from useevents.grounding.settings import BUILT_IN, DrafterSettings
from useevents.grounding.small.notation import NOTATION_VERSION

RECORD = "drafter.json"
FILES = (RECORD, "adapter_config.json", "adapter_model.safetensors")
BUILT_IN_FOLDER = Path(__file__).parents[1] / "data" / "adapter"


class AdapterRecord(Record):
    format_version: int = NOTATION_VERSION
    name: Name
    """What each of its drafts is marked with."""
    base: str
    events: int
    """How many it was last trained on."""


def adapter_folder(model: str) -> Path | None:
    """None if the settings' `model` is an instruct model."""
    folder = BUILT_IN_FOLDER if model == BUILT_IN else Path(model)
    return folder if (folder / RECORD).is_file() else None


def read_record(folder: Path) -> AdapterRecord:
    found = read_json(folder / RECORD)
    version = found.get("format_version") if isinstance(found, dict) else None
    require_format(folder / RECORD, "drafter", version, NOTATION_VERSION)
    try:
        return AdapterRecord.model_validate(found)
    except ValidationError as error:
        raise UserError(f"{folder / RECORD}: {describe_invalid(error)}.") from None


def drafter_name(settings: DrafterSettings) -> str:
    folder = adapter_folder(settings.model) if settings.is_local else None
    return read_record(folder).name if folder else settings.model
