"""BART's greedy decoding on a CPU, with the stock model's weights, precision and text.

A step's time goes into reading weights, and nearly half of those score the vocabulary. So each step picks
from a shortlist, and one pass over the whole vocabulary then checks many picks at once. A wrong pick is
replaced, and what followed it is written again.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from useevents.training.models.packed_bart import PackedBart
from useevents.training.models.products import linear, through

COMMON_TOKENS = 3000
"""BART numbers its tokens by frequency."""
SURE = 0.7
"""A pick that is less likely than this, within the shortlist, is checked at once."""
MOST_UNCHECKED = 16


@dataclass
class _Answer:
    tokens: list[int]
    source: list[Tensor]
    """For each layer, the keys and values of the input."""
    past: Tensor
    """For each layer, the keys and values of the tokens that have been read."""
    read: int = 0
    unchecked: list[Tensor] = field(default_factory=list)
    """The states from which the last tokens were picked."""


class GreedyBart:
    def __init__(self, model: Any, added_tokens: Sequence[int]) -> None:
        self._packed, self._decoder = PackedBart(model), model.get_decoder()
        self._head = model.lm_head.weight, model.final_logits_bias[0]
        config = model.generation_config
        self._end = config.eos_token_id
        forced = [] if config.forced_bos_token_id is None else [config.forced_bos_token_id]
        self._opening = [config.decoder_start_token_id, *forced]
        self._common = {*range(min(COMMON_TOKENS, model.config.vocab_size)), *added_tokens}

    @torch.inference_mode()
    def generate(self, rows: Sequence[list[int]], most_tokens: int) -> list[list[int]]:
        """Each answer from after the decoder's start token up to its end token, if it came to one."""
        answers = self._begin(rows, most_tokens)
        shortlist = torch.tensor(sorted(self._common.union(*rows)))
        weight, bias = (part[shortlist] for part in self._head)
        writing = self._unfinished(answers, most_tokens)
        while writing:
            states = self._step(writing)
            chances, picks = linear(states, weight, bias).softmax(-1).max(-1)
            for answer, state, token in zip(writing, states, shortlist[picks].tolist(), strict=True):
                answer.tokens.append(token)
                answer.unchecked.append(state)
            writing = self._unfinished(writing, most_tokens)
            is_due = any(len(answer.unchecked) >= MOST_UNCHECKED for answer in writing)
            if is_due or not writing or chances.min() < SURE:
                self._check(answers)
                writing = self._unfinished(answers, most_tokens)
        return [answer.tokens[1:] for answer in answers]

    def _unfinished(self, answers: list[_Answer], most_tokens: int) -> list[_Answer]:
        # The start token may be the end token too.
        return [
            answer
            for answer in answers
            if len(answer.tokens) <= most_tokens and answer.tokens[1:][-1:] != [self._end]
        ]

    def _begin(self, rows: Sequence[list[int]], most_tokens: int) -> list[_Answer]:
        lengths, layers = [len(row) for row in rows], self._decoder.layers
        encoded = self._packed.encode(rows)
        heads = layers[0].self_attn.num_heads
        sources = [_keys_and_values(layer.encoder_attn, encoded).split(lengths, dim=-2) for layer in layers]
        shape = (len(layers), 2, 1, heads, most_tokens, encoded.shape[1] // heads)
        return [
            _Answer(self._opening.copy(), [part.contiguous() for part in source], torch.empty(shape))
            for source in zip(*sources, strict=True)
        ]

    def _step(self, answers: list[_Answer]) -> Tensor:
        """Read the tokens that are new, and give each answer's last state."""
        decoder, attend = self._decoder, functional.scaled_dot_product_attention
        counts = [len(answer.tokens) - answer.read for answer in answers]
        new = [pair for answer in answers for pair in enumerate(answer.tokens[answer.read :], answer.read)]
        positions, tokens = torch.tensor(new).T
        rows = self._packed.embed(decoder, decoder.embed_tokens(tokens), positions)

        for depth, layer in enumerate(decoder.layers):
            own, cross = layer.self_attn, layer.encoder_attn
            queries = _heads(own, own.q_proj, rows).split(counts, dim=-2)
            pairs = _keys_and_values(own, rows).split(counts, dim=-2)
            mixed = []
            for answer, query, pair in zip(answers, queries, pairs, strict=True):
                past = answer.past[depth, ..., : len(answer.tokens), :]
                past[..., answer.read :, :] = pair
                # Only the opening is more than one token.
                mixed.append(attend(query, past[0], past[1], is_causal=not answer.read))
            rows = layer.self_attn_layer_norm(rows + _merged(own, mixed))

            queries = _heads(cross, cross.q_proj, rows).split(counts, dim=-2)
            sources = (answer.source[depth] for answer in answers)
            mixed = [attend(query, pair[0], pair[1]) for query, pair in zip(queries, sources, strict=True)]
            rows = layer.encoder_attn_layer_norm(rows + _merged(cross, mixed))

            change = through(layer.fc2, layer.activation_fn(through(layer.fc1, rows)))
            rows = layer.final_layer_norm(rows + change)

        for answer in answers:
            answer.read = len(answer.tokens)
        return rows[torch.tensor(counts).cumsum(0) - 1]

    def _check(self, answers: list[_Answer]) -> None:
        states = torch.stack([state for answer in answers for state in answer.unchecked])
        best = linear(states, *self._head).argmax(-1).split([len(answer.unchecked) for answer in answers])
        for answer, right in zip(answers, best, strict=True):
            for place, token in enumerate(right.tolist(), len(answer.tokens) - len(right)):
                if answer.tokens[place] != token:
                    answer.tokens[place:], answer.read = [token], place
                    break
            answer.unchecked.clear()


def _keys_and_values(attention: Any, rows: Tensor) -> Tensor:
    return torch.stack([_heads(attention, part, rows) for part in (attention.k_proj, attention.v_proj)])


def _heads(attention: Any, projection: nn.Linear, rows: Tensor) -> Tensor:
    return through(projection, rows).view(1, len(rows), attention.num_heads, -1).transpose(1, 2)


def _merged(attention: Any, mixed: list[Tensor]) -> Tensor:
    return through(attention.out_proj, torch.cat(mixed, dim=2)[0].transpose(0, 1).flatten(1))
