"""Reading what tasks are built from: LIGHT's files, tables of rooms, a dataset, or the starter set."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from random import Random
from typing import Any

from useevents.converters.cleanup import clean_file
from useevents.converters.plain_pickle import load_plain_pickle
from useevents.converters.splits import split_events
from useevents.errors import UserError
from useevents.event_files import load_events
from useevents.events import Event
from useevents.files import read_json
from useevents.training.tasks.catalogue import SPLITS, BuiltIn, Split
from useevents.training.tasks.dialogues import dialogue_places, is_dialogues
from useevents.training.tasks.playthroughs import Place
from useevents.training.tasks.room_tables import is_room_list, table_places
from useevents.training.tasks.tidy_names import with_tidy_names
from useevents.world.environment import environment_rooms, is_environment
from useevents.world.simulation import execution_problems
from useevents.world.world_files import is_world, read_world

_DATA = Path(__file__).parent / "data"
STARTER_FILES = (_DATA / "starter_rooms.json", _DATA / "starter_dialogues.json")
STARTER_EVENTS = _DATA / "starter_events.jsonl"
BUILT_IN_ROOMS: dict[BuiltIn, Sequence[Path]] = {
    "fantasy": STARTER_FILES,
    "neutral": (_DATA / "neutral_rooms.csv",),
}
_PICKLES = (".pkl", ".pickle")
LIGHT_SUFFIXES = (".json", *_PICKLES)


def read_places(paths: Sequence[Path], seed: int) -> dict[Path, list[Place]]:
    """The rooms and dialogues of each file. A folder gives all the LIGHT files in it, at any depth."""
    places: dict[Path, list[Place]] = {}
    dialogues = {}
    for path, data in _light_files(paths):
        if data is None:
            places[path] = table_places(path)
        elif is_dialogues(data):
            dialogues[path] = data
        elif is_environment(data):
            places[path] = list(map(Place, environment_rooms(data, str(path), Random(seed))))
        else:
            world = read_world(data, str(path))
            if world.events:
                raise UserError(
                    f"{path} holds USEEVENTS, which would cross splits and feed the environment tasks. "
                    "Leave it out, and give its dataset with --events."
                )
            places[path] = [Place(world.scene(room.id)) for room in world.of_kind("room")]
    rooms = [place for listed in places.values() for place in listed]
    places |= {path: dialogue_places(data, str(path), rooms) for path, data in dialogues.items()}
    # In order of name, so that the order of the options makes no difference.
    return {
        path: with_tidy_names(places[path]) for path in sorted(places, key=lambda path: (path.name, path))
    }


def read_events(path: Path | None, seed: int) -> dict[Split, list[Event]]:
    """The splits of a dataset folder. A single file, or with None the starter events, is split here."""
    if path is None:
        splits = split_events(clean_file(STARTER_EVENTS)[0], seed)
    elif path.is_file():
        splits = split_events(load_events(path), seed)
    elif (path / "train.jsonl").is_file():
        files = {split: path / f"{split}.jsonl" for split in SPLITS}
        splits = {split: list(load_events(file)) for split, file in files.items() if file.is_file()}
    else:
        raise UserError(f"{path} has no train.jsonl. Name a folder made by 'useevents export' or 'split'.")
    if not splits["train"]:
        raise UserError(f"{path} has no training events. Collect some, or leave out --events.")
    _check_events(path, splits.items())
    return {split: splits.get(split, []) for split in SPLITS}


def _check_events(path: Path | None, splits: Iterable[tuple[str, list[Event]]]) -> None:
    homes: dict[str, str] = {}
    for split, events in splits:
        for event in events:
            if homes.setdefault(event.id, split) != split:
                raise UserError(
                    f"{path}: event {event.id} is in both {homes[event.id]} and {split}. "
                    "Make the splits again with 'useevents split'."
                )
            if problems := execution_problems(event):
                raise UserError(f"{path}: event {event.id} does not execute. {problems[0].message}")


def _light_files(paths: Sequence[Path]) -> Iterator[tuple[Path, Any]]:
    """Each file and its content, which is None for a table. A table counts only if it is named itself."""
    seen: set[Path] = set()
    for path in paths:
        files = [path]
        if path.is_dir():
            files = sorted(file for file in path.rglob("*") if file.suffix.lower() in LIGHT_SUFFIXES)
        found = False
        for file in files:
            suffix, data = file.suffix.lower(), None
            if suffix in LIGHT_SUFFIXES:
                data = load_plain_pickle(file) if suffix in _PICKLES else read_json(file)
            is_light = is_world(data) or is_environment(data) or is_dialogues(data)
            is_table = suffix not in LIGHT_SUFFIXES or (
                file == path and suffix == ".json" and is_room_list(data)
            )
            if is_light or is_table:
                found = True
                if file.resolve() not in seen:
                    seen.add(file.resolve())
                    yield file, data if is_light else None
        if not found:
            raise UserError(
                f"{path} holds no LIGHT world, environment or dialogues. "
                "Name a .json or .pkl file of one of those, a folder of them, or a table of rooms."
            )
