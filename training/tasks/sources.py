"""Reading what tasks are built from: LIGHT's files, a dataset, or the starter set."""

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
from useevents.training.tasks.catalogue import SPLITS, Split
from useevents.training.tasks.dialogues import dialogue_places, is_dialogues
from useevents.training.tasks.playthroughs import Place
from useevents.world.environment import environment_rooms, is_environment
from useevents.world.simulation import execution_problems
from useevents.world.world_files import is_world, read_world

_DATA = Path(__file__).parent / "data"
STARTER_FILES = (_DATA / "starter_rooms.json", _DATA / "starter_dialogues.json")
STARTER_EVENTS = _DATA / "starter_events.jsonl"
_PICKLES = (".pkl", ".pickle")


def read_places(paths: Sequence[Path], seed: int) -> dict[Path, list[Place]]:
    """The rooms and dialogues of each file. A folder gives all the LIGHT files in it, at any depth."""
    places: dict[Path, list[Place]] = {}
    dialogues = {}
    for path, data in _light_files(paths):
        if is_dialogues(data):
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
    return dict(sorted(places.items(), key=lambda entry: (entry[0].name, entry[0])))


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
    seen: set[Path] = set()
    for path in paths:
        files = [path]
        if path.is_dir():
            files = sorted(file for file in path.rglob("*") if file.suffix.lower() in (".json", *_PICKLES))
        found = False
        for file in files:
            data = load_plain_pickle(file) if file.suffix.lower() in _PICKLES else read_json(file)
            if is_world(data) or is_environment(data) or is_dialogues(data):
                found = True
                if file.resolve() not in seen:
                    seen.add(file.resolve())
                    yield file, data
        if not found:
            raise UserError(
                f"{path} holds no LIGHT world, environment or dialogues. "
                "Give --light a .json or .pkl file of one of those, or a folder of them."
            )
