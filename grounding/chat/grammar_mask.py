"""Holding a transformers model to llguidance's grammars."""

from typing import Any

import torch
from llguidance import LLMatcher
from transformers import LogitsProcessor


class GrammarMask(LogitsProcessor):
    """Allows each reply of a batch only the tokens that its grammar does."""

    def __init__(self, matchers: list[LLMatcher], prompt_length: int) -> None:
        self._matchers = matchers
        self._prompt_length = prompt_length

    def __call__(self, input_ids: torch.Tensor, scores: Any) -> Any:
        if input_ids.shape[1] < self._prompt_length:  # A start marker is being forced.
            return scores
        for tokens, row, matcher in zip(input_ids, scores, self._matchers, strict=True):
            if len(tokens) > self._prompt_length and not matcher.is_stopped():
                matcher.consume_token(int(tokens[-1]))
            allowed = torch.frombuffer(bytearray(matcher.compute_logit_bias()), dtype=torch.uint8)
            row.masked_fill_(allowed.to(row.device) == 0, -torch.inf)
        return scores
