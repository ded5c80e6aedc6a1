"""Decoding a graph update under a grammar, so that it always parses."""

import json
from collections.abc import Sequence
from functools import cached_property
from typing import cast

import llguidance.hf
import torch
from llguidance import LLMatcher
from transformers import LogitsProcessor

from useevents.training.run_record import MAX_NEW_TOKENS
from useevents.training.world_model import WorldModel
from useevents.world.updates import parse_update
from useevents.world.vocabulary import ADD, DEL, EDGES, NO_MUTATION, RESERVED_WORDS

# One terminal, since a lexer could not tell where a name ends and its edge begins. Spaces around a line
# break are optional because SentencePiece tokenizers write them.
_GRAMMAR = rf"""
start: UPDATE
UPDATE: " "? ("{NO_MUTATION}" | LINE ("\n" " "? LINE)*)
LINE: ("{ADD}" | "{DEL}") " " TEXT " " ({" | ".join(map(json.dumps, EDGES))}) " " TEXT
TEXT: /[^\s\x00-\x1f][^\x00-\x1f]*/ & ~/.*({"|".join(RESERVED_WORDS)}).*/
"""


class _WithinGrammar(LogitsProcessor):
    def __init__(self, matchers: list[LLMatcher], opening: int) -> None:
        self._matchers = matchers
        self._opening = opening

    def __call__(self, input_ids: torch.LongTensor, scores: torch.FloatTensor) -> torch.FloatTensor:
        if input_ids.shape[1] < self._opening:
            return scores
        allowed = torch.ones(scores.shape, dtype=torch.uint8)
        for row, matcher in enumerate(self._matchers):
            if input_ids.shape[1] > self._opening and not matcher.is_stopped():
                matcher.consume_token(int(input_ids[row, -1]))
            # A stopped matcher allows only the end of the sequence.
            allowed[row] = torch.frombuffer(bytearray(matcher.compute_logit_bias()), dtype=torch.uint8)
        return cast(torch.FloatTensor, scores.masked_fill(allowed.to(scores.device) == 0, -torch.inf))


class ConstrainedUpdates:
    """Only the form is constrained: an update that parses may still not execute."""

    def __init__(self, model: WorldModel) -> None:
        self._model = model

    @cached_property
    def _matcher(self) -> LLMatcher:
        vocabulary = llguidance.hf.from_tokenizer(
            self._model.tokenizer, n_vocab=self._model.model.config.vocab_size
        )
        return LLMatcher(vocabulary, LLMatcher.grammar_from_lark(_GRAMMAR), log_level=0)

    def generate(self, inputs: Sequence[str], *, max_new_tokens: int = MAX_NEW_TOKENS) -> list[str]:
        opening = 1 + (self._model.model.generation_config.forced_bos_token_id is not None)
        grammar = _WithinGrammar([self._matcher.deep_copy() for _ in inputs], opening)
        answers = self._model.generate(inputs, max_new_tokens=max_new_tokens, logits_processor=grammar)
        return [answer if parse_update(answer) else _without_last_line(answer) for answer in answers]


def _without_last_line(cut_short: str) -> str:
    """The token limit can fall in the middle of a line."""
    return cut_short.rpartition("\n")[0].strip() or NO_MUTATION
