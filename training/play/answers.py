"""Answering requests with loaded models."""

from functools import lru_cache
from pathlib import Path

from useevents.errors import UserError
from useevents.training.models.constrained import kept_to_grammar
from useevents.training.models.run_record import MAX_NEW_TOKENS
from useevents.training.models.world_model import WorldModel
from useevents.training.play.checkpoints import MAX_MODELS, Request, fingerprint

NARRATION_TOKENS = 160
"""Ends a model that repeats itself while a judge is still waiting."""


def answer(request: Request, device: str = "auto") -> list[str]:
    """A turn's narration and update are written together, so that each step reads the weights once."""
    model = _load(request.folder, request.fingerprint, device)
    if not request.inputs:
        return []
    texts = list(request.inputs.values())
    most = NARRATION_TOKENS if set(request.inputs) == {"narration"} else MAX_NEW_TOKENS
    rows = model.generate_tokens(texts, max_new_tokens=most)
    return [
        kept_to_grammar(model, [text], [row], max_new_tokens=most)[0]
        if wanted == "constrained_update"
        else model.texts([row])[0]
        for (wanted, text), row in zip(request.inputs.items(), rows, strict=True)
    ]


@lru_cache(maxsize=MAX_MODELS)
def _load(folder: Path, expected: str, device: str) -> WorldModel:
    model = WorldModel(folder, device)
    if fingerprint(model.record) != expected:
        raise UserError(f"{folder} has been trained further since it was opened. Use a finished model.")
    model.generate(["wait"], max_new_tokens=2)  # Weights are read from the disk at their first use.
    return model
