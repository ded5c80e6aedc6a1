"""Choosing the device and the precision, and tuning the allocator."""

import ctypes
import os
import platform
from collections.abc import Iterator
from contextlib import contextmanager

import torch

from useevents.errors import UserError

PRECISIONS = {"fp32": torch.float32, "bf16": torch.bfloat16, "fp16": torch.float16}
_M_TRIM_THRESHOLD, _M_MMAP_MAX = -1, -4
_KERNELS = 64
"""About twice the shapes of matrix in one pass."""
_NO_MEMORY = ("MPS backend out of memory", "Invalid buffer size", "can't allocate memory")


def choose_device(name: str) -> torch.device:
    present = {"cuda": torch.cuda.is_available(), "mps": torch.backends.mps.is_available(), "cpu": True}
    if name == "auto":
        name = next(kind for kind, found in present.items() if found)
    if not present.get(name):
        raise UserError(f"PyTorch finds no {name} device here. Leave out --device to use the best there is.")
    if name == "cpu":
        _keep_freed_memory()
        _keep_few_kernels()
    return torch.device(name)


def choose_precision(name: str, device: torch.device) -> str:
    if name != "auto":
        return name
    return "bf16" if has_bf16(device) else "fp32"


def has_bf16(device: torch.device) -> bool:
    """Whether the hardware multiplies in bf16. Emulating it is slower than fp32."""
    if device.type == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return device.type == "cpu" and any(map(torch.cpu.get_capabilities().get, ("avx512_bf16", "amx_bf16")))


@contextmanager
def memory_advice(advice: str) -> Iterator[None]:
    """Turn running out of memory into a message. Only on CUDA has it an exception of its own."""
    try:
        yield
    except RuntimeError as error:
        if isinstance(error, torch.OutOfMemoryError) or any(words in str(error) for words in _NO_MEMORY):
            raise UserError(f"The device ran out of memory. {advice}") from None
        raise


def _keep_freed_memory() -> None:
    """glibc returns each large tensor to the kernel, and the next step then faults its pages in again."""
    if platform.libc_ver()[0] == "glibc":
        libc = ctypes.CDLL(None)
        libc.mallopt(_M_MMAP_MAX, 0)
        libc.mallopt(_M_TRIM_THRESHOLD, -1)


def _keep_few_kernels() -> None:
    """oneDNN keeps a bf16 kernel for each of 1,024 shapes, in two caches. That comes to gigabytes, and a
    batch's shapes seldom recur. It reads these settings at its first multiplication."""
    for name in ("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "LRU_CACHE_CAPACITY"):
        os.environ.setdefault(name, str(_KERNELS))
