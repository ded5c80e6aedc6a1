"""Decoding graph updates so that they always parse. One that parses may still not execute."""

from collections.abc import Sequence
from typing import Any, cast

import torch
from transformers import LogitsProcessor

from useevents.training.models.run_record import MAX_NEW_TOKENS
from useevents.training.models.world_model import WorldModel
from useevents.world.updates import parse_update
from useevents.world.vocabulary import ADD, DEL, NO_MUTATION

# Whatever could become an update does so with one of these, since operations and edges are single tokens.
_ENDINGS = (" x", " x IS_TYPE x", f"{ADD} x IS_TYPE x", "")
_MOST_BLANKS = 2


def constrained_updates(
    model: WorldModel, inputs: Sequence[str], *, max_new_tokens: int = MAX_NEW_TOKENS
) -> list[str]:
    opening = 1 + (model.model.generation_config.forced_bos_token_id is not None)
    processor = _LikeliestThatParses(model.tokenizer, opening)
    answers = model.generate(inputs, max_new_tokens=max_new_tokens, logits_processor=processor)
    return [answer if parse_update(answer) else _without_last_line(answer) for answer in answers]


class _LikeliestThatParses(LogitsProcessor):
    """Decoding is greedy, so it is enough to ask the engine's own parser about tokens until one fits."""

    def __init__(self, tokenizer: Any, opening: int) -> None:
        self._decode = tokenizer.backend_tokenizer.decode
        self._end, self._size = tokenizer.eos_token_id, len(tokenizer)
        self._special = set(tokenizer.all_special_ids)
        self._opening = opening

    def __call__(self, input_ids: torch.LongTensor, scores: torch.FloatTensor) -> torch.FloatTensor:
        if input_ids.shape[1] < self._opening:
            return scores
        chosen = torch.full_like(scores, -torch.inf)
        for row, written in enumerate(input_ids[:, self._opening :].tolist()):
            chosen[row, self._end if self._end in written else self._choose(written, scores[row])] = 0
        return cast(torch.FloatTensor, chosen)

    def _choose(self, written: list[int], scores: torch.Tensor) -> int:
        if self._fits(written, likeliest := int(scores.argmax())):
            return likeliest
        ranked: list[int] = scores.argsort(descending=True).tolist()
        return next(token for token in ranked if self._fits(written, token))

    def _fits(self, written: list[int], token: int) -> bool:
        if token == self._end:
            return parse_update(self._decode(written)) is not None
        if token in self._special or token >= self._size:
            return False
        text = self._decode([*written, token])
        if len(text) - len(text.rstrip()) > _MOST_BLANKS or not text:
            return False
        return any(parse_update(text + ending) for ending in _ENDINGS)


def _without_last_line(cut_short: str) -> str:
    """The token limit can fall in the middle of a line."""
    return cut_short[: max(cut_short.rfind(ADD), cut_short.rfind(DEL), 0)].strip() or NO_MUTATION
