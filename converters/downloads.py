"""Fetching LIGHT's public files, each checked against its SHA-256."""

import logging
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import pooch

from useevents.errors import UserError
from useevents.files import MAX_FILE_BYTES

TIMEOUT_SECONDS = 30
CHUNK_BYTES = 1 << 16

_GITHUB = "https://raw.githubusercontent.com/facebookresearch/LIGHT"
_LIGHT = f"{_GITHUB}/71a06cae8573048b1af41507ac52fe33b650fab3"
_PARLAI = "http://parl.ai/downloads/light"


class Source(NamedTuple):
    group: str
    url: str
    sha256: str

    @property
    def name(self) -> str:
        return self.url.rpartition("/")[2]

    def target(self, folder: Path) -> Path:
        return folder / "worlds" / self.name if self.group == "worlds" else folder / self.name


_WORLDS = {
    "complex_world": "762d75a560924cf566b117b0a340f52fa1b3856709f704943ecaa09453c0ecc5",
    "simple_world": "70f25f608c6231fa93eb389a8cd860efca3650371a115b7029d5e00963eebd74",
    "test_world": "bf62c240111e0110507b4d6955d726c881548986f317ba28a09ad3ba90e22596",
    "prod_maps/dragon-village": "e1cadafa698f88921f0f6d8b249f2cfda4f5d73aaeac148802e47e95adc582d1",
    "prod_maps/johnson-family-farm": "9a45019dfd9ffb17b1f54480783607ca38d21f55844905ace01eb98637dd8a58",
    "prod_maps/joust-central": "223a25b3b2a68bdeb4fd37de70f9947e52c169a95752fdb8eefc257bd0a1897b",
    "prod_maps/possibly-vampires": "1b3e6aaed9e445b5aab054d5c2ad536ace32cca5fe9644e999bfc312d8d0a81f",
    "prod_maps/smithing-competition": "c247aec030aa87ba5564279b26d585006ecb4c5c68c181d0302355bf701e165c",
    "prod_maps/thieves-guild": "830f9ff17ab5b969cf99d25739bd5050a16759fdc10213800a34f800d3e0cdff",
    "prod_maps/warring-tribes": "552902850f738949c1b1a75b081111d25ba4df49b57340b85281bf5fd8c72c9c",
}
SOURCES = (
    Source(
        "objects",
        f"{_LIGHT}/projects/aaai_world_building/ml-aided-maps/src/objects.json",
        "dfca74d2a0dae4dd27ca2b0b30e37fb3cf26ad7a2b62b68f0d986deb81021180",
    ),
    Source(
        "objects",
        f"{_GITHUB}/ca936424127b8f2a8236e0e1925f53a0a83ba5b4/crowdsourcing/environment/node_attributes/tasks/objs.csv",
        "ca8dd8dff4e39173304044445255a31e07091864da754910bdfd57329c54491d",
    ),
    *(Source("worlds", f"{_LIGHT}/scripts/examples/{path}.json", sha256) for path, sha256 in _WORLDS.items()),
    Source(
        "environment",
        f"{_PARLAI}/light-environment.pkl",
        "162389202f22063e1c32af7f9261aac13d20fc05598388d1e9748735996ec016",
    ),
    Source(
        "dialogues",
        f"{_PARLAI}/light-dialog-processed-small7.pkl",
        "7c83cf49818586db9999ea67a4a6ad087afbd91c26ed629a9f00e21d0b84058f",
    ),
    Source(
        "dialogues",
        f"{_PARLAI}/light-unseen-processed2.pkl",
        "489b98d08dd94eaf1ba95439d04200ccc54623ade056839f87a5c4207bc5699c",
    ),
)


def download(url: str, sha256: str, target: Path, on_progress: Callable[[int, int | None], object]) -> None:
    """Put the file at `target` once it is whole and checked, unless it is there already.

    `on_progress` gets the bytes received and, if the server says, the bytes expected.
    """
    if target.exists():
        if pooch.file_hash(target) == sha256:
            return
        raise UserError(f"{target} exists and is not LIGHT's file. Move or delete it.")
    pooch.get_logger().setLevel(logging.WARNING)
    downloader = pooch.HTTPDownloader(_Progress(url, on_progress), CHUNK_BYTES, timeout=TIMEOUT_SECONDS)
    try:
        pooch.retrieve(url, sha256, target.name, target.parent, downloader=downloader)
    except OSError as error:
        raise UserError(
            f"Could not download {url}: {_first_cause(error)}. "
            "Check the connection and run the command again, or give --mirror."
        ) from None
    except ValueError:
        raise UserError(
            f"{url} arrived cut short or altered: its SHA-256 is wrong, so it was not kept. "
            "Run the command again, or give --mirror."
        ) from None


def _first_cause(error: BaseException) -> BaseException:
    """requests wraps a plain "Connection refused" in three errors of its own."""
    return _first_cause(error.__context__) if error.__context__ else error


class _Progress:
    """What pooch takes for a progress bar. It is also where a download that never ends is stopped."""

    def __init__(self, url: str, on_progress: Callable[[int, int | None], object]) -> None:
        self._url, self._on_progress = url, on_progress
        self.total = self._received = 0

    def update(self, size: int) -> None:
        self._received += size
        if max(self._received, self.total) > MAX_FILE_BYTES:
            raise UserError(f"{self._url} is over {MAX_FILE_BYTES >> 30} GiB, so it is not LIGHT's file.")
        self._on_progress(min(self._received, self.total or self._received), self.total or None)

    def reset(self) -> None:
        self._received = 0

    def close(self) -> None:
        pass
