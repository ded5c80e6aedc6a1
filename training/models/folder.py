"""The folder that a run writes. A kill at any moment leaves it fit to resume."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from pickle import UnpicklingError
from typing import Any

import torch
from filelock import FileLock, Timeout
from safetensors import SafetensorError

from useevents.errors import UserError
from useevents.training.models.run_record import (
    RECORD_FILE,
    RunRecord,
    TrainSettings,
    read_record,
    write_json,
)


class ModelFolder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.logs = path / "tensorboard"
        self._state = path / "resume.pt"
        self._staging = path / ".staging"

    def earlier_run(self, settings: TrainSettings, tasks_hash: str) -> RunRecord | None:
        """The run that is here already. Anything else that is here is refused, not overwritten."""
        if self.path.is_file():
            raise UserError(f"{self.path} is a file. Name a folder to write.")
        if not (self.path / RECORD_FILE).exists():
            if other := next(self.path.glob("[!.]*"), None):
                raise UserError(f"{self.path} holds other files, such as {other.name}. Name a new folder.")
            return None
        record = read_record(self.path)
        if record.best is None and not self._state.exists():
            return None  # It stopped before it had anything to keep.
        if record.tasks_hash != tasks_hash:
            raise UserError(f"{self.path} holds a run on other tasks. Name a new folder.")
        for name, earlier in record.settings:
            if earlier != (wanted := getattr(settings, name)):
                raise UserError(
                    f"{self.path} holds a run whose {name.replace('_', ' ')} is {earlier}, not {wanted}. "
                    "Repeat its settings to resume it, or name a new folder."
                )
        return record

    @contextmanager
    def locked(self) -> Iterator[None]:
        self.path.mkdir(parents=True, exist_ok=True)
        try:
            held = FileLock(self.path / ".lock").acquire(blocking=False)
        except Timeout:
            raise UserError(f"Another run is training in {self.path}. Wait, or name a new folder.") from None
        with held:
            yield

    def save_record(self, record: RunRecord) -> None:
        write_json(self.path / RECORD_FILE, record)
        if record.finished:
            self._state.unlink(missing_ok=True)

    def save_model(self, model: Any, tokenizer: Any) -> None:
        with self._staged() as staging:
            model.save_pretrained(staging)
            tokenizer.save_pretrained(staging)

    def save_state(self, state: dict[str, Any]) -> None:
        with self._staged() as staging:
            torch.save(state, staging / self._state.name)

    def load_state(self) -> dict[str, Any] | None:
        if not self._state.exists():
            return None
        with self._state.open("rb") as file:
            try:
                state: dict[str, Any] = torch.load(file, map_location="cpu", weights_only=True)
            except (RuntimeError, EOFError, OSError, LookupError, ValueError, UnpicklingError):
                raise UserError(
                    f"{self._state} is cut off or damaged. Copy it again, or delete it and run the same "
                    "command to train from the first step, which replaces the model in that folder."
                ) from None
        return state

    @contextmanager
    def _staged(self) -> Iterator[Path]:
        """Files move into place once all are on disk. The name is fixed, so kills leave no pile of copies."""
        self._staging.mkdir(exist_ok=True)
        for leftover in self._staging.iterdir():
            leftover.unlink()
        try:
            yield self._staging
            for written in list(self._staging.iterdir()):
                with written.open("r+b") as file:
                    os.fsync(file.fileno())
                written.replace(self.path / written.name)
        except (RuntimeError, SafetensorError) as error:
            raise UserError(
                f"Could not write a checkpoint in {self.path} ({error}). Free some disk space and run again."
            ) from None
        finally:
            shutil.rmtree(self._staging)
