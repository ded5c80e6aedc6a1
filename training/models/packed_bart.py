"""BART's forward pass over examples laid end to end, so that no work is spent on padding.

It reads the weights of the stock model, which therefore saves, loads and generates as usual.
"""

import math
from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from useevents.training.models.products import linear, through


def packs(model: Any) -> bool:
    """A GPU prefers a few large kernels, padding and all, to one small kernel for each example."""
    return bool(model.device.type == "cpu" and model.config.model_type == "bart")


class PackedBart:
    def __init__(self, model: Any) -> None:
        self._model = model

    def token_losses(self, inputs: Sequence[list[int]], labels: Sequence[list[int]]) -> Tensor:
        """The cross-entropy of every label token, in order."""
        model = self._model
        encoder, decoder = model.get_encoder(), model.get_decoder()
        input_lengths, label_lengths = [len(ids) for ids in inputs], [len(ids) for ids in labels]
        shifted = [[model.config.decoder_start_token_id, *ids[:-1]] for ids in labels]
        # One look-up for both sides, because each look-up costs a gradient the size of the whole table.
        words = encoder.embed_tokens(_joined([*inputs, *shifted]))
        source, target = words.split([sum(input_lengths), sum(label_lengths)])

        sources = _lowered(self._encode(source, input_lengths)).split(input_lengths)
        target = self.embed(decoder, target, _positions(label_lengths))
        for layer in decoder.layers:
            attended = self._attend(layer.self_attn, target, label_lengths)
            target = layer.self_attn_layer_norm(target + attended)
            attended = self._read(layer.encoder_attn, target, label_lengths, sources)
            target = self._feed_forward(layer, layer.encoder_attn_layer_norm(target + attended))

        weight, bias = model.lm_head.weight, model.final_logits_bias[0]
        logits = linear(target, weight, bias).float()
        return functional.cross_entropy(logits, _joined(labels), reduction="none")

    def encode(self, inputs: Sequence[list[int]]) -> Tensor:
        words = self._model.get_encoder().embed_tokens(_joined(inputs))
        return self._encode(words, [len(ids) for ids in inputs])

    def _encode(self, words: Tensor, lengths: list[int]) -> Tensor:
        encoder = self._model.get_encoder()
        rows = self.embed(encoder, words, _positions(lengths))
        for layer in encoder.layers:
            attended = self._attend(layer.self_attn, rows, lengths)
            rows = self._feed_forward(layer, layer.self_attn_layer_norm(rows + attended))
        return rows

    def embed(self, stack: Any, words: Tensor, positions: Tensor) -> Tensor:
        placed = words + stack.embed_positions(words, position_ids=positions)[0]
        return self._dropout(stack.layernorm_embedding(placed))

    def _attend(self, attention: Any, rows: Tensor, lengths: list[int]) -> Tensor:
        rows = _lowered(rows)

        def heads(projection: nn.Linear) -> list[Tensor]:
            projected = through(projection, rows).view(len(rows), attention.num_heads, -1)
            return [part.transpose(0, 1) for part in projected.split(lengths)]

        examples = zip(heads(attention.q_proj), heads(attention.k_proj), heads(attention.v_proj), strict=True)
        mixed = [_mixed(attention, *example).transpose(0, 1) for example in examples]
        return self._dropout(through(attention.out_proj, torch.cat(mixed).flatten(1)))

    def _read(self, attention: Any, rows: Tensor, lengths: list[int], sources: Sequence[Tensor]) -> Tensor:
        """Cross-attention, with its products in another order. Labels are far shorter than inputs, so the key
        and value weights go to the label's tokens, and the input is read as it stands."""
        heads, width = attention.num_heads, rows.shape[1]
        keys, values = attention.k_proj, attention.v_proj
        queries = (
            (through(attention.q_proj, rows) * attention.scaling).view(len(rows), heads, -1).transpose(0, 1)
        )
        sought = (queries @ keys.weight.view(heads, -1, width)).transpose(0, 1).split(lengths)
        offsets = (queries @ keys.bias.view(heads, -1, 1)).transpose(0, 1).split(lengths)
        found = [
            torch.addmm(offset.flatten(0, 1), query.flatten(0, 1), source.T).softmax(-1) @ source
            for query, offset, source in zip(sought, offsets, sources, strict=True)
        ]
        by_head = torch.cat(found).view(len(rows), heads, width).transpose(0, 1)
        mixed = (by_head @ values.weight.view(heads, -1, width).mT).transpose(0, 1).flatten(1)
        return self._dropout(through(attention.out_proj, mixed + values.bias))

    def _feed_forward(self, layer: Any, rows: Tensor) -> Tensor:
        change = through(layer.fc2, layer.activation_fn(through(layer.fc1, rows)))
        normed: Tensor = layer.final_layer_norm(rows + self._dropout(change))
        return normed

    def _dropout(self, rows: Tensor) -> Tensor:
        rate: float = self._model.config.dropout
        if not (rate and self._model.training):
            return rows
        # Drawing is most of the cost of torch's own dropout, so each random number here serves four values.
        bits = torch.empty(math.ceil(rows.numel() / 4), dtype=torch.int64).random_(-(1 << 63), None)
        kept: Tensor = bits.view(torch.int16)[: rows.numel()].view(rows.shape) >= round(
            (rate - 0.5) * (1 << 16)
        )
        return rows * kept.to(rows.dtype) / (1 - rate)


def _mixed(attention: Any, query: Tensor, key: Tensor, value: Tensor) -> Tensor:
    if query.dtype == torch.float32 or attention.is_causal:
        attend = functional.scaled_dot_product_attention
        return attend(query[None], key[None], value[None], is_causal=attention.is_causal)[0]
    # On a CPU the fused kernel is slower in bf16 than plain products are.
    scores: Tensor = (query.contiguous() * attention.scaling) @ key.contiguous().mT
    return scores.softmax(-1) @ value.contiguous()


def _lowered(rows: Tensor) -> Tensor:
    """Autocast would make this copy again for each product."""
    return rows.to(torch.get_autocast_dtype("cpu")) if torch.is_autocast_enabled("cpu") else rows


def _positions(lengths: list[int]) -> Tensor:
    return torch.cat([torch.arange(length) for length in lengths])


def _joined(sequences: Sequence[list[int]]) -> Tensor:
    return torch.tensor([token for sequence in sequences for token in sequence])
