"""The loss of each label token, computed in the way that suits the model and the device."""

import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import torch
from tokenizers.models import Unigram
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from useevents.training.models.packed_bart import PackedBart, packs

IGNORED = -100
CPU_TOKENS_PER_PASS = 4096
GPU_TOKENS_PER_PASS = 16384


class Pair(NamedTuple):
    """An example as token ids."""

    input: list[int]
    label: list[int]


def encode(tokenizer: Any, text: str, label: str, limit: int | None) -> Pair:
    """`limit` is the most positions that the model has. Inputs are fitted to it when they are rendered."""
    label_ids = tokenizer(text_target=_without_markers(tokenizer, label)).input_ids
    return Pair(input_ids(tokenizer, text), label_ids[:limit])


def input_ids(tokenizer: Any, text: str) -> list[int]:
    ids: list[int] = tokenizer(_without_markers(tokenizer, text)).input_ids
    return ids


def _without_markers(tokenizer: Any, text: str) -> str:
    """A Unigram vocabulary, such as T5's, finds its markers in plain text unless a space breaks them."""
    is_unigram = isinstance(tokenizer.backend_tokenizer.model, Unigram)
    return re.sub(r"<(?=/?\w+>)", "< ", text) if is_unigram else text


class TokenLosses(nn.Module):
    def __init__(self, model: Any, *, tokens_per_pass: int | None = None):
        super().__init__()
        self.model = model
        on_cpu = model.device.type == "cpu"
        self._packed = PackedBart(model) if packs(model) else None
        self._tokens_per_pass = tokens_per_pass or (CPU_TOKENS_PER_PASS if on_cpu else GPU_TOKENS_PER_PASS)

    def passes(self, pairs: Sequence[Pair]) -> Iterator[list[int]]:
        """Positions in `pairs`, grouped by length so that each group fits in memory."""
        group: list[int] = []
        used = longest_label = 0
        for position in sorted(range(len(pairs)), key=lambda at: len(pairs[at].input)):
            source, label = map(len, pairs[position])
            longest_label = max(longest_label, label)
            used = used + source + label if self._packed else (len(group) + 1) * (source + longest_label)
            if group and used > self._tokens_per_pass:
                yield group
                group, used, longest_label = [], source + label, label
            group.append(position)
        if group:
            yield group

    def forward(self, pairs: Sequence[Pair]) -> Tensor:
        """The cross-entropy of every label token of one pass, in order."""
        inputs, labels = [pair.input for pair in pairs], [pair.label for pair in pairs]
        if self._packed:
            return self._packed.token_losses(inputs, labels)
        targets = self._padded(labels, IGNORED)
        logits = self.model(
            input_ids=self._padded(inputs, self.model.config.pad_token_id),
            attention_mask=self._padded([[1] * len(ids) for ids in inputs], 0),
            labels=targets,
            use_cache=False,
        ).logits
        real = targets != IGNORED
        return nn.functional.cross_entropy(logits[real].float(), targets[real], reduction="none")

    @torch.no_grad()
    def score(self, pairs: Sequence[Pair]) -> list[tuple[float, int]]:
        """Each label's summed loss and its number of tokens. A start marker is forced, so it is left out."""
        start = self.model.generation_config.forced_bos_token_id
        scores: dict[int, tuple[float, int]] = {}
        for group in self.passes(pairs):
            losses = self([pairs[at] for at in group]).cpu().split([len(pairs[at].label) for at in group])
            for at, part in zip(group, losses, strict=True):
                counted = part[1:] if pairs[at].label[0] == start else part
                scores[at] = counted.double().sum().item(), len(counted)
        return [scores[at] for at in range(len(pairs))]

    def _padded(self, sequences: list[list[int]], filler: int) -> Tensor:
        rows = [torch.tensor(ids) for ids in sequences]
        return pad_sequence(rows, batch_first=True, padding_value=filler).to(self.model.device)
