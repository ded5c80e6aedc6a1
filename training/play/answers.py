"""Answering requests with loaded models."""

from functools import lru_cache
from pathlib import Path

from useevents.errors import UserError
from useevents.training.models.constrained import constrained_updates
from useevents.training.models.world_model import WorldModel
from useevents.training.play.checkpoints import MAX_MODELS, Request, fingerprint

NARRATION_TOKENS = 160
"""Ends a model that repeats itself while the player is still waiting."""


def answer(request: Request, device: str = "auto") -> str:
    model = _load(request.folder, request.fingerprint, device)
    match request.wanted:
        case None:
            return ""
        case "narration":
            return model.generate([request.text], max_new_tokens=NARRATION_TOKENS)[0]
        case "update":
            return model.generate([request.text])[0]
        case "constrained_update":
            return constrained_updates(model, [request.text])[0]


@lru_cache(maxsize=MAX_MODELS)
def _load(folder: Path, expected: str, device: str) -> WorldModel:
    model = WorldModel(folder, device)
    if fingerprint(model.record) != expected:
        raise UserError(f"{folder} has been trained further since it was opened. Use a finished model.")
    model.generate(["wait"], max_new_tokens=2)  # The first answer readies the decoder, which takes seconds.
    return model
