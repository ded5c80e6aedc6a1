"""BART's forward pass over examples laid end to end, so that no work is spent on padding.

It reads the weights of the stock model, which therefore saves, loads and generates as usual.
"""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional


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

        source = self._encode(source, input_lengths)
        target = self.embed(decoder, target, _positions(label_lengths))
        for layer in decoder.layers:
            attended = self._attend(layer.self_attn, target, label_lengths, target, label_lengths)
            target = layer.self_attn_layer_norm(target + attended)
            attended = self._attend(layer.encoder_attn, target, label_lengths, source, input_lengths)
            target = self._feed_forward(layer, layer.encoder_attn_layer_norm(target + attended))

        weight, bias = model.lm_head.weight, model.final_logits_bias[0]
        logits = functional.linear(target, weight, bias).float()
        return functional.cross_entropy(logits, _joined(labels), reduction="none")

    def encode(self, inputs: Sequence[list[int]]) -> Tensor:
        words = self._model.get_encoder().embed_tokens(_joined(inputs))
        return self._encode(words, [len(ids) for ids in inputs])

    def _encode(self, words: Tensor, lengths: list[int]) -> Tensor:
        encoder = self._model.get_encoder()
        rows = self.embed(encoder, words, _positions(lengths))
        for layer in encoder.layers:
            attended = self._attend(layer.self_attn, rows, lengths, rows, lengths)
            rows = self._feed_forward(layer, layer.self_attn_layer_norm(rows + attended))
        return rows

    def embed(self, stack: Any, words: Tensor, positions: Tensor) -> Tensor:
        placed = words + stack.embed_positions(words, position_ids=positions)[0]
        return self._dropout(stack.layernorm_embedding(placed))

    def _attend(
        self, attention: Any, rows: Tensor, lengths: list[int], context: Tensor, context_lengths: list[int]
    ) -> Tensor:
        def heads(projection: nn.Linear, tokens: Tensor, sizes: list[int]) -> list[Tensor]:
            projected = projection(tokens).float().view(1, len(tokens), attention.num_heads, -1)
            return [part.transpose(1, 2) for part in projected.split(sizes, dim=1)]

        examples = zip(
            heads(attention.q_proj, rows, lengths),
            heads(attention.k_proj, context, context_lengths),
            heads(attention.v_proj, context, context_lengths),
            strict=True,
        )
        # On a CPU the kernel's backward pass is slower in bf16 than in fp32.
        with torch.autocast("cpu", enabled=False):
            mixed = [
                functional.scaled_dot_product_attention(query, key, value, is_causal=attention.is_causal)
                for query, key, value in examples
            ]
        joined = torch.cat([part.transpose(1, 2) for part in mixed], dim=1).view(len(rows), -1)
        return self._dropout(attention.out_proj(joined))

    def _feed_forward(self, layer: Any, rows: Tensor) -> Tensor:
        change = layer.fc2(layer.activation_fn(layer.fc1(rows)))
        normed: Tensor = layer.final_layer_norm(rows + self._dropout(change))
        return normed

    def _dropout(self, rows: Tensor) -> Tensor:
        return functional.dropout(rows, self._model.config.dropout, self._model.training)


def _positions(lengths: list[int]) -> Tensor:
    return torch.cat([torch.arange(length) for length in lengths])


def _joined(sequences: Sequence[list[int]]) -> Tensor:
    return torch.tensor([token for sequence in sequences for token in sequence])
