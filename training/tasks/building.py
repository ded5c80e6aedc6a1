"""Building a task folder."""

from collections import Counter
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from random import Random

from useevents.converters.split_files import dataset_version
from useevents.errors import UserError
from useevents.events import Event
from useevents.files import atomic_folder, staging_folder
from useevents.parallel import Started, head_start, meanwhile, rare_collections
from useevents.progress import note, shared_bar
from useevents.training.tasks.catalogue import PAPER_EXAMPLES, SPLITS, TASKS, BuiltIn, Split
from useevents.training.tasks.event_questions import stagings
from useevents.training.tasks.examples import Question
from useevents.training.tasks.folder import TaskFolder
from useevents.training.tasks.playthroughs import Move, Place, dialogue_moves
from useevents.training.tasks.room_splits import (
    HELD_OUT_ROOMS,
    MIN_ROOMS,
    ROOMS_FOR_EVERY_SPLIT,
    identify_rooms,
    prose_of,
    split_rooms,
    unseen_objects,
    without_objects,
)
from useevents.training.tasks.shards import Shard, pack, training_shards
from useevents.training.tasks.sources import BUILT_IN_ROOMS, LIGHT_SUFFIXES, read_events, read_places
from useevents.training.tasks.split_building import Tally
from useevents.training.tasks.storage import TASK_FILES, TaskWriter

EXAMPLES_PER_ROOM = 500
"""The paper has about this many for each training room."""
MAX_EXAMPLES = 3_000_000
HELD_OUT_ACTIONS = (30, 500)
"""The fewest and most examples of each action task in a held-out split. Environment tasks get a fifth."""
FEWEST_TO_SHARE = 8000
"""Fewer examples are built before another process could help."""


@rare_collections()
def build_tasks(
    output: str | Path,
    *,
    events: str | Path | None = None,
    light: Sequence[str | Path] = (),
    built_in_rooms: BuiltIn | None = None,
    examples: int | None = None,
    seed: int = 0,
) -> TaskFolder:
    """Write examples of all twenty tasks. The starter set stands in for `events` or `light` if not given.

    `light` names LIGHT's files and tables of rooms, to which `built_in_rooms` adds. With neither, the events
    of a study in its own setting are staged in the neutral rooms.

    `examples` is the size of the training split, in the proportions of Table 2. By default it suits the
    number of rooms, and grows so that every event and every action of a dialogue is used.
    """
    output = Path(output)
    if examples is not None and not len(TASKS) <= examples <= MAX_EXAMPLES:
        raise UserError(f"Cannot build {examples:,} examples. Ask for {len(TASKS)} to {MAX_EXAMPLES:,}.")
    with head_start(pack, Path(events, "train.jsonl") if events else None) as started:
        return _build_folder(output, events, light, built_in_rooms, examples, seed, started)


def _build_folder(
    output: Path,
    events: str | Path | None,
    light: Sequence[str | Path],
    built_in_rooms: BuiltIn | None,
    examples: int | None,
    seed: int,
    started: Started,
) -> TaskFolder:
    if events is None:
        note("No --events: using the model-written starter events.")
    event_splits = read_events(Path(events) if events else None, seed)
    dataset = dataset_version(Path(events)) if events else None
    if not light and not built_in_rooms:
        built_in_rooms = "neutral" if _has_own_setting(event_splits) else "fantasy"
        note(f"No --rooms or --light: using the model-written {built_in_rooms} rooms.")
    added = BUILT_IN_ROOMS[built_in_rooms] if built_in_rooms else ()
    files, places = _rooms([*map(Path, light), *added], event_splits, seed)
    roomless = [split for split in SPLITS if event_splits[split] and split not in places]
    if roomless:
        note(f"With so few rooms, the events of {' and '.join(roomless)} are staged in those of test.")
        places |= dict.fromkeys(roomless, places["test"])
    hidden = unseen_objects(event_splits)
    places["train"] = [without_objects(place, hidden) for place in places["train"]]
    rooms = {split: sorted({place.room for place in listed}) for split, listed in places.items()}
    size = examples or min(PAPER_EXAMPLES, EXAMPLES_PER_ROOM * len(rooms["train"]))
    events_only = {"partly_unseen", *roomless}
    quotas: dict[Split, dict[str, int]] = {"train": _training_quotas(size)}
    for split in [*places][1:]:
        quotas[split] = _held_out_quotas(size, event_splits[split], split in events_only)
    moves = _replayed({split: [] if split in roomless else places[split] for split in places}, seed)
    trained_on = prose_of(places["train"], event_splits["train"])
    if examples is None:
        at_hand = Counter(use_event=len([*stagings(event_splits["train"])]), game=len(moves["train"]))
        quotas["train"] = {task: max(quotas["train"][task], at_hand[TASKS[task].source]) for task in TASKS}

    train, *held_out = (
        Shard(split, f"{seed}/{split}", quotas[split], listed, event_splits[split], moves[split])
        for split, listed in places.items()
    )
    # Sending the training events to another process would take longer than using them here.
    own, actions = training_shards(train)
    shared = [actions, *(shard._replace(trained_on=trained_on) for shard in held_out)]
    with atomic_folder(output, TASK_FILES) as folder, TaskWriter(folder) as writer:
        tallies = _build(own, shared, writer, output, started)
        sources = {
            "seed": seed,
            "light": [file.name for file in files],
            "events": Path(events).resolve().name if events else "starter",
            "dataset": dataset,
            "starter_rooms": built_in_rooms or _closest_built_in(files, event_splits),
            "event_counts": {split: len(listed) for split, listed in event_splits.items()},
            "dialogue_actions": {split: tally.dialogue_actions for split, tally in tallies.items()},
        }
        writer.finish(sources, rooms)
    _report(tallies, quotas, rooms, event_splits)
    return TaskFolder(output)


def _build(
    own: Shard, shared: Sequence[Shard], writer: TaskWriter, output: Path, started: Started
) -> dict[Split, Tally]:
    total = sum(sum(shard.quotas.values()) for shard in (own, *shared))

    def write(task: str, question: Question) -> None:
        writer.add(own.split, task, question)
        count()

    with (
        staging_folder(output.resolve()) as scratch,
        shared_bar("Building examples", total, scratch / "count") as count,
        meanwhile(partial(pack, scratch, count), shared, started, share=total > FEWEST_TO_SHARE) as packed,
    ):
        tallies = {own.split: own.fill(write, Random(own.stream))}
        for shard, (tally, path) in zip(shared, packed, strict=True):
            tallies[shard.split] = tally.plus(tallies[shard.split]) if shard.split in tallies else tally
            writer.add_packed(shard.split, path)
    return tallies


def _has_own_setting(events: Mapping[Split, list[Event]]) -> bool:
    return any(
        event.provenance and event.provenance.setting for listed in events.values() for event in listed
    )


def _closest_built_in(files: Sequence[Path], events: Mapping[Split, list[Event]]) -> BuiltIn:
    is_from_light = any(file.suffix.lower() in LIGHT_SUFFIXES for file in files)
    return "fantasy" if is_from_light and not _has_own_setting(events) else "neutral"


def _rooms(
    files: list[Path], events: Mapping[Split, list[Event]], seed: int
) -> tuple[list[Path], dict[Split, list[Place]]]:
    by_file = read_places(files, seed)
    places, unseen = _identified(by_file)
    if (count := len({place.room for place in places} - unseen)) < MIN_ROOMS:
        raise UserError(
            f"Train, valid and test need a room each, so {MIN_ROOMS} in all, and your files have {count}"
            f"{' outside those named unseen' if unseen else ''}. Rooms that share a name or a description "
            "count as one. Add more, or add ours with --built-in-rooms neutral or --built-in-rooms fantasy."
        )
    held_out: list[Split] = ["valid", "test"]
    if count >= ROOMS_FOR_EVERY_SPLIT:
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


def _held_out_quotas(size: int, events: Sequence[Event], events_only: bool) -> dict[str, int]:
    """A held-out event is used once: more copies would make a small test look precise."""
    fewest, most = HELD_OUT_ACTIONS
    actions = 0 if events_only else min(max(size // 40, fewest), most)
    by_source = {"use_event": len(events), "environment": actions // 5}
    quotas = {name: by_source.get(task.source, actions) for name, task in TASKS.items()}
    quotas["UseEventActions"] = len([*stagings(events)])
    return {name: quota for name, quota in quotas.items() if quota}


def _report(
    tallies: Mapping[Split, Tally],
    quotas: Mapping[Split, Mapping[str, int]],
    rooms: Mapping[Split, list[str]],
    events: Mapping[Split, list[Event]],
) -> None:
    for split, tally in tallies.items():
        note(
            f"{split}: examples {tally.made.total():,}, rooms {len(rooms[split]):,}, "
            f"events {tally.events_used:,} of {len(events[split]):,}"
        )
        if empty := [task for task in quotas[split] if not tally.made[task]]:
            note(f"  Its rooms have nothing to ask for {', '.join(empty)}.")
        short = [task for task, quota in quotas[split].items() if 0 < tally.made[task] < quota]
        if short and split == "train":
            note(f"  It has too little to ask for a full share of {', '.join(short)}.")
    scripted = sum(tally.dialogue_actions for tally in tallies.values())
    played = sum(tally.made["GameActionsNarration"] for tally in tallies.values()) - scripted
    note(f"GameActions: {scripted:,} actions from dialogues and {played:,} from random playthroughs.")
