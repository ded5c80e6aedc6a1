"""Layers with an exact forward pass, and a backward pass that visits only what matters.

A few tokens of a batch, and a few words of the vocabulary, carry nearly all of its gradient.
"""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor
from torch.nn.functional import scaled_dot_product_attention

VOCABULARY_SHARE = 1 / 16
MIN_WORDS = 512

Decorator = Callable[[Callable[..., Any]], Callable[..., Any]]
# These make a backward pass run in the precision of its forward pass.
_forward_pass: Decorator = torch.amp.custom_fwd(device_type="cpu")
_backward_pass: Decorator = torch.amp.custom_bwd(device_type="cpu")


def largest_rows(gradient: Tensor, skipped_share: float) -> Tensor:
    """The fewest rows that leave out no more than this share of the squared gradient."""
    squares, order = gradient.norm(dim=1).double().square().sort()
    # Negated, so that an overflow keeps every row and reaches the check for it.
    kept: Tensor = order[~(squares.cumsum(0) / squares.sum() <= skipped_share)]
    return kept


def sample_by_norm(norms: Tensor, count: int) -> tuple[Tensor, Tensor]:
    """Draw at most `count` indices, with the weights that make a sum over them unbiased."""
    norms = norms.double()
    if count >= len(norms) or not norms.isfinite().all():
        return torch.arange(len(norms)), torch.ones(len(norms))
    tails = norms.sort().values.cumsum(0).flip(0)[:count]
    # The threshold at which the chances, capped at 1, add up to `count`.
    threshold = (tails / torch.arange(count, 0, -1)).min()
    chances = (norms / threshold.clamp(min=1e-300)).clamp(max=1)
    # Systematic sampling: evenly spaced points with one random offset vary less than independent draws.
    marks = (chances.cumsum(0) + torch.rand((), dtype=torch.double)).floor()
    kept = marks.diff(prepend=marks.new_zeros(1)).nonzero().squeeze(1)
    return kept, (1 / chances[kept]).float()


class SparseLinear(torch.autograd.Function):
    """`linear` over rows of tokens. The backward pass skips the rows with the least gradient.

    Sampling them instead would be unbiased, but its noise multiplies from layer to layer.
    """

    @staticmethod
    @_forward_pass
    def forward(context: Any, rows: Tensor, weight: Tensor, bias: Tensor, skipped_share: float) -> Tensor:
        context.save_for_backward(rows, weight)
        context.skipped_share = skipped_share
        return torch.nn.functional.linear(rows, weight, bias)

    @staticmethod
    @_backward_pass
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, Tensor, Tensor, None]:
        rows, weight = context.saved_tensors
        kept = largest_rows(gradient, context.skipped_share)
        largest = gradient.index_select(0, kept)
        to_rows = torch.zeros_like(rows).index_copy_(0, kept, (largest @ weight).to(rows.dtype))
        return to_rows, largest.T @ rows.index_select(0, kept), gradient.sum(0), None


class SparseAttention(torch.autograd.Function):
    """Attention without a mask. Queries that the layer above skipped have no gradient, so they cost none."""

    @staticmethod
    @_forward_pass
    def forward(context: Any, queries: Tensor, keys: Tensor, values: Tensor) -> Tensor:
        context.save_for_backward(queries, keys, values)
        return scaled_dot_product_attention(queries, keys, values)

    @staticmethod
    @_backward_pass
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        queries, keys, values = context.saved_tensors
        kept = gradient.abs().amax((0, 1, 3)).nonzero().squeeze(1)
        if not len(kept):
            return torch.zeros_like(queries), torch.zeros_like(keys), torch.zeros_like(values)
        inputs = [part.detach().requires_grad_() for part in (queries.index_select(2, kept), keys, values)]
        with torch.enable_grad():
            mixed = scaled_dot_product_attention(*inputs)
        to_kept, to_keys, to_values = torch.autograd.grad(mixed, inputs, gradient.index_select(2, kept))
        return torch.zeros_like(queries).index_copy_(2, kept, to_kept), to_keys, to_values


class SparseHead(torch.autograd.Function):
    """Each target's cross-entropy over the whole vocabulary. The backward pass samples the words.

    Unlikely words are sampled, not skipped: each is negligible, but together they are not.
    """

    @staticmethod
    @_forward_pass
    def forward(context: Any, rows: Tensor, weight: Tensor, bias: Tensor, targets: Tensor) -> Tensor:
        log_chances = torch.nn.functional.linear(rows, weight, bias).float().log_softmax(1)
        context.save_for_backward(rows, weight, log_chances, targets)
        return -log_chances.gather(1, targets[:, None]).squeeze(1)

    @staticmethod
    @_backward_pass
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, Tensor, None, None]:
        rows, weight, log_chances, targets = context.saved_tensors
        errors = log_chances.exp()
        errors[torch.arange(len(targets)), targets] -= 1
        errors *= gradient[:, None]
        count = max(MIN_WORDS, len(targets), round(VOCABULARY_SHARE * len(weight)))
        kept, scale = sample_by_norm(errors.square().sum(0).sqrt(), count)
        sample = errors.index_select(1, kept).mul_(scale)
        to_weight = torch.zeros_like(weight).index_copy_(0, kept, (sample.T @ rows).to(weight.dtype))
        return sample @ weight.index_select(0, kept), to_weight, None, None


sparse_linear: Callable[[Tensor, Tensor, Tensor, float], Tensor] = SparseLinear.apply
sparse_attention: Callable[[Tensor, Tensor, Tensor], Tensor] = SparseAttention.apply
sparse_head: Callable[[Tensor, Tensor, Tensor, Tensor], Tensor] = SparseHead.apply
