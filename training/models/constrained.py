"""Decoding graph updates so that they always parse. One that parses may still not execute."""

import json
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from llguidance import LLMatcher, LLTokenizer, TokenizerWrapper

from useevents.grounding.chat.grammar_mask import GrammarMask
from useevents.training.models.run_record import MAX_NEW_TOKENS
from useevents.training.models.world_model import WorldModel
from useevents.world.updates import parse_update
from useevents.world.vocabulary import ADD, DEL, EDGES, NO_MUTATION, RESERVED_WORDS

# Without forcing, the model may spell what must come next with whichever tokens it likes.
_GRAMMAR = rf"""
%llguidance {json.dumps({"no_forcing": True})}
start: UPDATE
UPDATE: GAP ("{NO_MUTATION}" | LINE (GAP LINE)*) GAP
LINE: /{ADD}|{DEL}/ SPACE TEXT SPACE /{"|".join(EDGES)}/ SPACE TEXT
TEXT: (WORD (SPACE WORD)*) & ~/(?s:.*)({"|".join(RESERVED_WORDS)})(?s:.*)/
WORD: /[^\s\x00-\x1f]+/
SPACE: / {{1,2}}/
GAP: /[ \n]{{0,3}}/
"""


def constrained_updates(
    model: WorldModel, inputs: Sequence[str], *, max_new_tokens: int = MAX_NEW_TOKENS
) -> list[str]:
    free = model.generate_tokens(inputs, max_new_tokens=max_new_tokens)
    return kept_to_grammar(model, inputs, free, max_new_tokens=max_new_tokens)


def kept_to_grammar(
    model: WorldModel, inputs: Sequence[str], free: Sequence[list[int]], *, max_new_tokens: int
) -> list[str]:
    """Decoding is greedy, so the grammar is needed only where the `free` answer leaves it."""
    answers = dict(zip(inputs, model.texts(free), strict=True))
    astray = [
        text
        for text, row in zip(inputs, free, strict=True)
        if not (parse_update(answers[text]) or _fits(model, row))
    ]
    if astray:
        answers.update(zip(astray, guided_updates(model, astray, max_new_tokens=max_new_tokens), strict=True))
    return [_whole_lines(answers[text]) for text in inputs]


def guided_updates(model: WorldModel, inputs: Sequence[str], *, max_new_tokens: int) -> list[str]:
    """The likeliest token that the grammar allows, at every step."""
    mask = GrammarMask([_matcher(model) for _ in inputs], 1 + _markers(model))
    return list(
        map(_whole_lines, model.generate(inputs, max_new_tokens=max_new_tokens, logits_processor=mask))
    )


def _fits(model: WorldModel, row: list[int]) -> bool:
    written = row[_markers(model) :]
    return _matcher(model).validate_tokens(written) == len(written)


def _markers(model: WorldModel) -> int:
    return int(model.model.generation_config.forced_bos_token_id is not None)


def _matcher(model: WorldModel) -> LLMatcher:
    return LLMatcher(_vocabulary(model.tokenizer, model.model.config.vocab_size), _GRAMMAR, log_level=0)


@lru_cache(maxsize=4)
def _vocabulary(tokenizer: Any, size: int) -> LLTokenizer:
    return LLTokenizer(TokenizerWrapper(_Spellings(tokenizer, size)), slices=[])


class _Spellings:
    """What each token adds to a decoded text. llguidance's own reader knows only some kinds of tokenizer."""

    def __init__(self, tokenizer: Any, size: int) -> None:
        self._backend = tokenizer.backend_tokenizer
        self.eos_token_id, self.bos_token_id = tokenizer.eos_token_id, None
        # A model may have more rows than its tokenizer has tokens.
        self.special_token_ids = [*tokenizer.all_special_ids, *range(len(tokenizer), size)]
        # After another token, since a decoder may strip the space from the first.
        before = tokenizer.convert_tokens_to_ids(ADD)
        pairs = self._backend.decode_batch([[before, token] for token in range(size)], False)
        self.tokens = [text.removeprefix(ADD).encode() for text in pairs]

    def __call__(self, text: str) -> list[int]:
        tokens: list[int] = self._backend.encode(text, add_special_tokens=False).ids
        return tokens


def _whole_lines(answer: str) -> str:
    """The token limit can fall in the middle of a line."""
    if parse_update(answer):
        return answer
    return answer[: max(answer.rfind(ADD), answer.rfind(DEL), 0)].strip() or NO_MUTATION
