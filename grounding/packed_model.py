"""A causal language model that continues many sequences at once, all after one shared prefix.

The sequences lie interleaved in a single row of the key-value cache, and the attention mask keeps them
apart. So the prefix is computed and stored once, a sequence can join or leave at any step, and each can
advance by a different number of tokens with no padding.
"""

from typing import Any

import torch
from transformers import AttentionInterface, AutoModelForCausalLM, Cache, DynamicCache, DynamicLayer

_SHARED = -1
_USUAL_STEP = 8


class _OneDnnLinear(torch.nn.Module):
    """A linear layer whose weights are laid out once for oneDNN.

    torch's own lays them out again on every call, which is most of the work for a step's few tokens.
    """

    def __init__(self, linear: torch.nn.Linear) -> None:
        super().__init__()
        self._weight = torch.ops.mkldnn._reorder_linear_weight(linear.weight.detach().float(), _USUAL_STEP)
        self.bias = linear.bias

    def forward(self, inputs: torch.Tensor) -> Any:
        return torch.ops.mkldnn._linear_pointwise(inputs, self._weight, self.bias, "none", [], "")


class _InPlaceLayer(DynamicLayer):
    """A cache layer with spare room. transformers' own copies all that it holds at every step."""

    _store: torch.Tensor | None = None
    _length = 0

    def update(
        self, key_states: torch.Tensor, value_states: torch.Tensor, *args: Any, **kwargs: Any
    ) -> tuple[torch.Tensor, torch.Tensor]:
        added = torch.stack([key_states, value_states])
        start, end = self._length, self._length + added.shape[-2]
        if self._store is None or end > self._store.shape[-2]:
            store = added.new_empty(*added.shape[:-2], 2 * end, added.shape[-1])
            if self._store is not None:
                store[..., :start, :] = self._store[..., :start, :]
            self._store = store
        self._store[..., start:end, :] = added
        self._length = end
        return self._store[0, ..., :end, :], self._store[1, ..., :end, :]

    def keep(self, start: int, kept: torch.Tensor) -> None:
        """Of the entries from `start` on, keep those at the given indices."""
        assert self._store is not None
        self._length = start + len(kept)
        self._store[..., start : self._length, :] = self._store[..., kept, :]


def _attend(
    module: torch.nn.Module,
    query: torch.Tensor,
    key: torch.Tensor,
    value: torch.Tensor,
    attention_mask: torch.Tensor,
    scaling: float | None = None,
    **_: Any,
) -> tuple[torch.Tensor, None]:
    """Attention that shares keys between heads, where transformers would copy them because of the mask."""
    output = torch.nn.functional.scaled_dot_product_attention(
        query, key, value, attention_mask, scale=scaling, enable_gqa=True
    )
    return output.transpose(1, 2).contiguous(), None


def load_model(name: str) -> Any:
    AttentionInterface.register("packed", _attend)
    model: Any = AutoModelForCausalLM.from_pretrained(name, dtype="auto", attn_implementation="packed")
    if any(type(layer) is not DynamicLayer for layer in DynamicCache(config=model.config).layers):
        raise ValueError("only models with full attention run locally; serve others behind an endpoint")
    if torch.cuda.is_available():
        return model.to("cuda")
    if torch.backends.cpu.get_cpu_capability().startswith("AVX") and torch.backends.mkldnn.is_available():
        for path, module in list(model.named_modules()):
            if type(module) is torch.nn.Linear:
                model.set_submodule(path, _OneDnnLinear(module))
    return model.float()


class PackedModel:
    def __init__(self, model: Any, prefix: list[int]) -> None:
        self._model = model
        self._cache: Any = Cache(layer_class_to_replicate=_InPlaceLayer)
        self._owners = self._tensor([])
        self._prefix_length = 0
        self._lengths: dict[int, int] = {}
        self.extend({_SHARED: prefix})
        self._prefix_length = len(prefix)

    @torch.inference_mode()
    def extend(self, additions: dict[int, list[int]]) -> torch.Tensor:
        """Add tokens to each numbered sequence, new or not. Gives a row of next-token logits for each."""
        tokens: list[int] = []
        owners: list[int] = []
        positions: list[int] = []
        ends = []
        for number, added in additions.items():
            start = self._lengths.get(number, self._prefix_length)
            self._lengths[number] = start + len(added)
            tokens += added
            owners += [number] * len(added)
            positions += range(start, start + len(added))
            ends.append(len(tokens) - 1)
        cached = len(self._owners)
        self._owners = torch.cat([self._owners, self._tensor(owners)])
        visible = ((self._owners == self._owners[cached:, None]) | (self._owners == _SHARED)).tril(cached)
        mask = torch.where(visible, 0.0, -torch.inf).to(self._model.dtype)
        output = self._model(
            input_ids=self._tensor(tokens)[None],
            position_ids=self._tensor(positions)[None],
            attention_mask=mask[None, None],
            past_key_values=self._cache,
            use_cache=True,
            logits_to_keep=self._tensor(ends),
        )
        logits: torch.Tensor = output.logits[0].float().cpu()
        return logits

    @torch.inference_mode()
    def forget(self, number: int) -> None:
        if self._lengths.pop(number, None) is None:
            return
        kept = (self._owners != number).nonzero()[:, 0]
        self._owners = self._owners[kept]
        for layer in self._cache.layers:
            layer.keep(self._prefix_length, kept[self._prefix_length :])

    def _tensor(self, values: list[int]) -> torch.Tensor:
        return torch.tensor(values, dtype=torch.long, device=self._model.device)
