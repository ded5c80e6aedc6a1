"""Building a task folder."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from itertools import islice
from pathlib import Path
from random import Random

from useevents.converters.split_files import dataset_version
from useevents.errors import UserError
from useevents.events import Event
from useevents.files import atomic_folder
from useevents.progress import note, progress_bar
from useevents.training.tasks.catalogue import PAPER_EXAMPLES, TASKS, Split
from useevents.training.tasks.examples import Question
from useevents.training.tasks.folder import TaskFolder
from useevents.training.tasks.playthroughs import Move, Place, dialogue_moves, settings
from useevents.training.tasks.room_splits import (
    HELD_OUT_ROOMS,
    MIN_ROOMS,
    identify_rooms,
    split_rooms,
    unseen_objects,
    without_objects,
)
from useevents.training.tasks.scenes import Setting
from useevents.training.tasks.sources import STARTER_FILES, read_events, read_places
from useevents.training.tasks.split_building import SplitBuilder
from useevents.training.tasks.storage import TASK_FILES, TaskWriter

EXAMPLES_PER_ROOM = 500
"""The paper has about this many for each training room."""
MAX_EXAMPLES = 3_000_000
HELD_OUT_ACTIONS = (30, 500)
"""The fewest and most examples of each action task in a held-out split. Environment tasks get a fifth."""
SAVED_SETTINGS = 200


def build_tasks(
    output: str | Path,
    *,
    events: str | Path | None = None,
    light: Sequence[str | Path] = (),
    examples: int | None = None,
    seed: int = 0,
) -> TaskFolder:
    """Write examples of all twenty tasks. The starter set stands in for `events` or `light` if not given.

    `examples` is the size of the training split, in the proportions of Table 2. By default it suits the
    number of rooms, and grows so that every event and every action of a dialogue is used.
    """
    output = Path(output)
    if examples is not None and not len(TASKS) <= examples <= MAX_EXAMPLES:
        raise UserError(f"Cannot build {examples:,} examples. Ask for {len(TASKS)} to {MAX_EXAMPLES:,}.")
    if events is None:
        note("No --events: using the model-written starter events.")
    event_splits = read_events(Path(events) if events else None, seed)
    dataset = dataset_version(Path(events)) if events else None
    files, places = _rooms([Path(path) for path in light], event_splits, seed)
    hidden = unseen_objects(event_splits)
    places["train"] = [without_objects(place, hidden) for place in places["train"]]
    rooms = {split: sorted({place.room for place in listed}) for split, listed in places.items()}
    size = examples or min(PAPER_EXAMPLES, EXAMPLES_PER_ROOM * len(rooms["train"]))
    quotas = {split: _held_out_quotas(split, size, event_splits[split]) for split in places}
    quotas["train"] = _training_quotas(size)
    moves = _replayed(places, seed)
    if examples is None:
        at_hand = Counter(use_event=len(event_splits["train"]), game=len(moves["train"]))
        quotas["train"] = {task: max(quotas["train"][task], at_hand[TASKS[task].source]) for task in TASKS}

    builders = {}
    with (
        atomic_folder(output, TASK_FILES) as folder,
        TaskWriter(folder) as writer,
        progress_bar() as progress,
    ):
        total = sum(sum(by_task.values()) for by_task in quotas.values())
        advance = partial(progress.advance, progress.add_task("Building examples", total=total))
        for split, listed in places.items():
            random = Random(f"{seed}/{split}")
            write = partial(_write, writer, advance, split)
            builders[split] = SplitBuilder(listed, event_splits[split], quotas[split], random, write)
            builders[split].fill(moves.pop(split))
            if split != "train":
                writer.add_settings(split, _some_settings(listed, SAVED_SETTINGS, random))
        sources = {
            "seed": seed,
            "light": [file.name for file in files],
            "events": Path(events).resolve().name if events else "starter",
            "dataset": dataset,
            "event_counts": {split: len(listed) for split, listed in event_splits.items()},
            "dialogue_actions": {split: builder.dialogue_actions for split, builder in builders.items()},
        }
        writer.finish(sources, rooms)
    _report(builders, quotas, rooms, event_splits)
    return TaskFolder(output)


def _some_settings(places: Sequence[Place], count: int, random: Random) -> list[Setting]:
    return [setting for _, setting in islice(settings(places, random), count)]


def _write(
    writer: TaskWriter, advance: Callable[[], None], split: Split, task: str, question: Question
) -> None:
    writer.add(split, task, question)
    advance()


def _rooms(
    light: list[Path], events: Mapping[Split, list[Event]], seed: int
) -> tuple[list[Path], dict[Split, list[Place]]]:
    if not light:
        note("No --light: using the model-written starter rooms and dialogues.")
    by_file = read_places(light or STARTER_FILES, seed)
    places, unseen = _identified(by_file)
    if (count := len({place.room for place in places} - unseen)) < MIN_ROOMS:
        note(f"{count} rooms are too few to divide among the splits: adding the model-written starter rooms.")
        by_file |= read_places(STARTER_FILES, seed)
        places, unseen = _identified(by_file)
        if len({place.room for place in places} - unseen) < MIN_ROOMS:
            raise UserError("Nearly every room is in a file named 'unseen'. Add other LIGHT files.")
    held_out = [split for split in HELD_OUT_ROOMS if split != "partly_unseen" or events[split]]
    return list(by_file), split_rooms(places, held_out, unseen, seed)


def _identified(by_file: Mapping[Path, list[Place]]) -> tuple[list[Place], set[str]]:
    """All places, and the rooms that LIGHT itself holds out, in files such as light-unseen-processed2.pkl."""
    places = identify_rooms([place for listed in by_file.values() for place in listed])
    files = [file for file, listed in by_file.items() for _ in listed]
    pairs = zip(places, files, strict=True)
    return places, {place.room for place, file in pairs if "unseen" in file.name.lower()}


def _replayed(places: Mapping[Split, list[Place]], seed: int) -> dict[Split, list[Move]]:
    """The dialogues' actions all went ahead, so one that the engine refuses would get a wrong label."""
    moves = {split: dialogue_moves(listed, Random(seed)) for split, listed in places.items()}
    if refused := sum(not move.outcome.ok for listed in moves.values() for move in listed):
        note(f"Leaving out {refused:,} actions of the dialogues that could not be replayed.")
    return {split: [move for move in listed if move.outcome.ok] for split, listed in moves.items()}


def _training_quotas(size: int) -> dict[str, int]:
    quotas = {
        name: max(1, round(size * task.paper_examples / PAPER_EXAMPLES)) for name, task in TASKS.items()
    }
    surplus = sum(quotas.values()) - size
    quotas["SelfPlayActions"] = max(1, quotas["SelfPlayActions"] - (surplus + 1) // 2)
    quotas["SelfPlayActionsNarration"] = max(1, quotas["SelfPlayActionsNarration"] - surplus // 2)
    return quotas


def _held_out_quotas(split: Split, size: int, events: Sequence[Event]) -> dict[str, int]:
    """A held-out event is used once: more copies would make a small test look precise."""
    fewest, most = HELD_OUT_ACTIONS
    actions = 0 if split == "partly_unseen" else min(max(size // 40, fewest), most)
    by_source = {"use_event": len(events), "environment": actions // 5}
    return {name: quota for name, task in TASKS.items() if (quota := by_source.get(task.source, actions))}


def _report(
    builders: Mapping[Split, SplitBuilder],
    quotas: Mapping[Split, Mapping[str, int]],
    rooms: Mapping[Split, list[str]],
    events: Mapping[Split, list[Event]],
) -> None:
    for split, builder in builders.items():
        note(
            f"{split}: examples {builder.made.total():,}, rooms {len(rooms[split]):,}, "
            f"events {min(len(events[split]), builder.made['UseEventActions']):,} of {len(events[split]):,}"
        )
        if empty := [task for task in quotas[split] if not builder.made[task]]:
            note(f"  Its rooms have nothing to ask for {', '.join(empty)}.")
    scripted = sum(builder.dialogue_actions for builder in builders.values())
    played = sum(builder.made["GameActionsNarration"] for builder in builders.values()) - scripted
    note(f"GameActions: {scripted:,} actions from dialogues and {played:,} from random playthroughs.")
