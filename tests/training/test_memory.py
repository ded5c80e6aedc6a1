import subprocess
import sys

import pytest

GROWTH = """
import resource, torch
from useevents.hardware import PRECISIONS, choose_device, choose_precision

dtype = PRECISIONS[choose_precision("auto", choose_device("cpu"))]
weights, peaks = torch.randn(20_000, 32, dtype=dtype), []
for rows in range(400, 100, -1):
    torch.ones(rows, 32, dtype=dtype) @ weights.T @ weights
    peaks.append(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss)
print((peaks[-1] - peaks[100]) / 1024)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="counts memory as Linux does")
def test_batches_of_ever_new_shapes_take_no_more_memory():
    megabytes = subprocess.run([sys.executable, "-c", GROWTH], check=True, capture_output=True).stdout
    assert float(megabytes) < 50
