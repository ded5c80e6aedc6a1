"""A layer's matrix product, by the fastest exact route that a CPU has."""

import torch
from torch import Tensor, nn
from torch.nn import functional

_FEW_ROWS = range(2, 5)


def through(layer: nn.Linear, rows: Tensor) -> Tensor:
    return linear(rows, layer.weight, layer.bias)


def linear(rows: Tensor, weight: Tensor, bias: Tensor) -> Tensor:
    """torch gives fp32 products to MKL, which on AMD's processors has half the speed of oneDNN."""
    if (
        torch.is_grad_enabled()
        or torch.is_autocast_enabled("cpu")
        or not torch.backends.mkldnn.is_available()
    ):
        return functional.linear(rows, weight, bias)
    if len(rows) in _FEW_ROWS:
        # This way round, MKL reads the weights once and not once for each row, and starts sooner than oneDNN.
        return torch.addmm(bias[:, None], weight, rows.T).T.contiguous()
    return functional.linear(rows.to_mkldnn(), weight, bias).to_dense()
