"""What earlier releases stored, from tests/fixtures."""

import tarfile
from pathlib import Path

ARCHIVES = {
    path.name.removesuffix(".tar.xz"): path
    for path in sorted((Path(__file__).parents[1] / "fixtures").glob("*.tar.xz"))
}


def unpack_release(folder, release="0.1.0"):
    """Holds study/, dataset/, tasks/, model/, judgements.jsonl, payout-2.csv and printed/."""
    with tarfile.open(ARCHIVES[release]) as archive:
        archive.extractall(folder, filter="data")
    return folder
