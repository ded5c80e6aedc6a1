"""The pieces that a build is cut into. Each has its own random stream, so any process builds it alike."""

from collections.abc import Callable, Container, Mapping, Sequence
from itertools import islice
from pathlib import Path
from random import Random
from typing import NamedTuple

from useevents.events import Event
from useevents.progress import SharedCount
from useevents.training.tasks.catalogue import TASKS, Split
from useevents.training.tasks.examples import Question
from useevents.training.tasks.playthroughs import Move, Place, settings
from useevents.training.tasks.split_building import SplitBuilder, Tally
from useevents.training.tasks.storage import Packer

SAVED_SETTINGS = 200
_DRAW_ON_EVENTS = ("environment", "use_event")


class Shard(NamedTuple):
    split: Split
    stream: str
    quotas: Mapping[str, int]
    places: Sequence[Place]
    events: Sequence[Event] = ()
    moves: Sequence[Move] = ()
    trained_on: Container[str] | None = None

    def fill(self, write: Callable[[str, Question], None], random: Random) -> Tally:
        builder = SplitBuilder(self.places, self.events, self.quotas, random, write, self.trained_on)
        return builder.fill(self.moves)


def training_shards(whole: Shard) -> tuple[Shard, Shard]:
    """The tasks that draw on events, and the others. No task of one could ask a question of the other."""
    drawing = {task: quota for task, quota in whole.quotas.items() if TASKS[task].source in _DRAW_ON_EVENTS}
    others = {task: quota for task, quota in whole.quotas.items() if task not in drawing}
    return (
        whole._replace(quotas=drawing, moves=()),
        whole._replace(stream=f"{whole.stream}/actions", quotas=others, events=()),
    )


def pack(scratch: Path, count: SharedCount, shard: Shard) -> tuple[Tally, Path]:
    """Build a shard into a file in `scratch`, for `TaskWriter.add_packed`."""
    path, random = scratch / shard.stream.replace("/", "."), Random(shard.stream)

    def write(task: str, question: Question) -> None:
        packer.add(task, question)
        count()

    with path.open("wb") as file:
        packer = Packer(file)
        tally = shard.fill(write, random)
        saved = islice(settings(shard.places, random), 0 if shard.split == "train" else SAVED_SETTINGS)
        packer.flush(setting for _, setting in saved)
    count.flush()
    return tally, path
