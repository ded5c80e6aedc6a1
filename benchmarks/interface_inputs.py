"""The seeded studies and files on which the interfaces are timed. Each is made when wanted, and kept."""

import argparse
import json
import shutil
import tempfile
import time
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from random import Random

from benchmarks.timing import compile_sources
from tests.support.large_study import index_narrations, make_large_study
from tests.support.program import run
from tests.support.studies import Server, hand_in, take
from useevents.collection.stages.evaluation.models import adopt, read_lineup
from useevents.collection.stages.registry import stages_of
from useevents.collection.store.events import usable_items
from useevents.collection.store.lineup import JudgedModel, save_judged_model
from useevents.collection.store.turns import save_narration
from useevents.collection.study.evaluation_settings import EvaluationSettings
from useevents.collection.study.folder import Study
from useevents.converters.flat_events import flat_columns, flat_event
from useevents.converters.spreadsheets import write_sheet
from useevents.event_files import save_events
from useevents.progress import note
from useevents.world.choices import valid_actions
from useevents.world.simulation import find_actor
from useevents.world.world_files import load_world, world_to_json

STYLED_EMPTY_COLUMNS = 30
MOST_FINALS = 6
ACTIONS = ("look around", "wave", "get the lamp", "kick the door", "put the cup on the table", "sing a song")


@contextmanager
def chosen_inputs(description: str, sizes: tuple[int, ...]):
    """From the command line: the inputs of each size, and the pattern of what to time."""
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--inputs", type=Path, help="keep the studies and files here, for later runs")
    parser.add_argument("--only", default="", metavar="REGEX", help="time only what matches")
    parser.add_argument("--events", type=int, nargs="+", default=sizes, help="the studies' sizes")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    compile_sources()
    with tempfile.TemporaryDirectory() as scratch:
        folder = (options.inputs or Path(scratch)).resolve()
        yield [Inputs(folder, events, options.seed) for events in options.events], options.only


def kept(make):
    """A property that is a path, which `make` fills unless an earlier run has."""

    def path_of(inputs):
        path = inputs.folder / make.__name__.replace("_", ".")
        finished = path.with_name(f".{path.name}.finished")
        if not finished.exists():
            note(f"Making {path}.")
            shutil.rmtree(path, ignore_errors=True)
            make(inputs, path)
            finished.touch()
        return path

    return cached_property(path_of)


class Inputs:
    def __init__(self, folder: Path, events: int, seed: int) -> None:
        self.folder, self.events, self.seed = folder / f"{events}-events-seed-{seed}", events, seed
        self.folder.mkdir(parents=True, exist_ok=True)

    @kept
    def bare(self, path):
        """As the builder leaves it: without judgements, the near-duplicate index or Mephisto's records."""
        with make_large_study(path, self.events, self.events // 20, self.seed, quality={}):
            pass

    @kept
    def study(self, path):
        """As serving would have left it."""
        shutil.copytree(self.bare, path)
        with Study(path) as study:
            index_narrations(study)
            self._judge(study)
        with Study(path) as study, Server(study):
            # Not before now, since Mephisto takes seconds to import.
            from useevents.collection.mephisto_runs.database import StudyMephistoDB
            from useevents.collection.mephisto_runs.statuses import stale_claims

            with StudyMephistoDB(study) as records:
                while stale_claims(records):
                    time.sleep(1 + self.events / 1000)

    def _judge(self, study):
        """A tenth as many scripted judgements as events, of two models whose narrations are made up."""
        rng, each = Random(self.seed), max(20, self.events // 20)
        rooms = EvaluationSettings(tasks=str(self.rooms.resolve()), interactions=each, fastest_seconds=0)
        adopt(study, read_lineup(study.folder, rooms))
        table = rooms.model_copy(update={"models": ["A", "I"]})
        study.settings = study.settings.model_copy(update={"evaluation": table})
        with study.transaction():
            for name in table.models:
                save_judged_model(study, JudgedModel(name, name, name, ""))
            for number in range(2 * each):
                claim = take(study, f"judge-{number // 10}", "evaluation")
                save_narration(study, claim.id, rng.choice(ACTIONS), "Time passes.")
                marked = {"mark": rng.choice(["good", "good", "action", "setting"])}
                hand_in(study, claim, stages_of(study)["evaluation"].form(claim).check(marked).record)

    def _events(self):
        """The study's, under ids that it does not have."""
        with Study(self.bare) as study:
            for item_id, event in usable_items(study):
                yield event.model_copy(update={"id": f"elsewhere-{item_id}"})

    def _table(self):
        columns = ["id", *flat_columns(MOST_FINALS)]
        yield columns
        for event in self._events():
            cells = {"id": event.id, **flat_event(event)}
            yield [cells.get(column, "") for column in columns]

    @kept
    def events_jsonl(self, path):
        save_events(self._events(), path)

    @kept
    def raw_csv(self, path):
        rows = self._table()
        write_sheet(path, next(rows), rows)

    @kept
    def raw_xlsx(self, path):
        """With borders on empty cells, beside the table and for as many rows again below it."""
        import openpyxl
        from openpyxl.cell import WriteOnlyCell
        from openpyxl.styles import Border, Side

        book = openpyxl.Workbook(write_only=True)
        sheet = book.create_sheet()
        empty = WriteOnlyCell(sheet)
        empty.border = Border(bottom=Side("thin"))
        for cells in self._table():
            sheet.append([*(cell or None for cell in cells), *[empty] * STYLED_EMPTY_COLUMNS])
        for _ in range(self.events):
            sheet.append([empty] * STYLED_EMPTY_COLUMNS)
        book.save(path)

    @kept
    def objects_csv(self, path):
        """As many as the study has events, which at 10,000 is three times LIGHT's."""
        things = (
            [event.primary.name, f"{event.primary.description} ({event.id})"] for event in self._events()
        )
        write_sheet(path, ["name", "description"], things)

    @kept
    def names_txt(self, path):
        path.write_text("".join(f"person-{number}\n" for number in range(self.events // 20)), "utf-8")

    @kept
    def dataset(self, path):
        copy = shutil.copytree(self.bare, self.folder / "exported", dirs_exist_ok=True)
        run("export", copy, "-o", path)

    @kept
    def rooms(self, path):
        """A small task folder, for its held-out rooms."""
        run("tasks", "build", "-o", path, "--examples", 100, "--seed", self.seed)

    @kept
    def tasks(self, path):
        """With three training examples for each event."""
        sized = ["--examples", 3 * self.events, "--seed", self.seed]
        run("tasks", "build", "--events", self.dataset, "-o", path, *sized)

    @kept
    def predictions_jsonl(self, path):
        """For the test split: the right answer, or with even odds the one before it."""
        rng = Random(self.seed)
        examples = [
            *map(json.loads, run("tasks", "render", self.tasks, "--split", "test").stdout.splitlines())
        ]
        with path.open("w", encoding="utf-8") as file:
            for number, example in enumerate(examples):
                answer = examples[number - rng.randrange(2)]["label"]
                print(json.dumps({"id": example["id"], "prediction": answer}), file=file)

    @kept
    def world_json(self, path):
        from useevents.training.tasks.folder import TaskFolder

        world = Random(self.seed).choice(TaskFolder(self.rooms).settings()).world
        path.write_text(json.dumps(world_to_json(world)), "utf-8")

    @kept
    def episodes_jsonl(self, path):
        """As many steps as the study has events."""
        rng, world = Random(self.seed), load_world(self.world_json)
        actions = valid_actions(world, actor := find_actor(world))
        with path.open("w", encoding="utf-8") as file:
            for _ in range(self.events // 10):
                steps = [{"action": action} for action in rng.choices(actions, k=10)]
                print(json.dumps({"actor": actor, "steps": steps}), file=file)
