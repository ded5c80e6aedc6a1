import subprocess
import sys

import pytest
import torch

from useevents.hardware import has_bf16

GROWTH = """
import resource, torch
from useevents.hardware import choose_device

choose_device("cpu")
weights, peaks = torch.randn(20_000, 32, dtype=torch.bfloat16), []
for rows in range(400, 100, -1):
    torch.ones(rows, 32, dtype=torch.bfloat16) @ weights.T @ weights
    peaks.append(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss)
print((peaks[-1] - peaks[100]) / 1024)
"""


@pytest.mark.skipif(
    sys.platform != "linux" or not has_bf16(torch.device("cpu")), reason="needs Linux and bf16"
)
def test_batches_of_ever_new_shapes_take_no_more_memory():
    megabytes = subprocess.run([sys.executable, "-c", GROWTH], check=True, capture_output=True).stdout
    assert float(megabytes) < 50
