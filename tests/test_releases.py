"""Whatever a release stored opens whole with today's code, and gives the figures that it gave then."""

import csv
import json

import pytest
from click.testing import CliRunner

from tests.support.releases import ARCHIVES, unpack_release
from useevents.cli import cli
from useevents.event_files import load_events
from useevents.training.models.run_record import read_record
from useevents.training.models.world_model import WorldModel
from useevents.training.tasks.folder import TaskFolder
from useevents.training.tasks.recipes import RECIPES


@pytest.fixture(scope="module", params=ARCHIVES)
def release(request, tmp_path_factory):
    return unpack_release(tmp_path_factory.mktemp("release"), request.param)


def useevents(*arguments):
    result = CliRunner(mix_stderr=False).invoke(cli, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0, result.stderr
    return result.stdout


def assert_holds(now, then, where=""):
    """Later releases may add keys."""
    if isinstance(then, dict):
        for key, value in then.items():
            assert_holds(now[key], value, f"{where}.{key}")
    elif isinstance(then, list):
        for index, pair in enumerate(zip(now, then, strict=True)):
            assert_holds(*pair, f"{where}.{index}")
    else:
        assert now == (pytest.approx(then) if isinstance(then, float) else then), where


def lines(path):
    return [json.loads(line) for line in path.read_text("utf-8").split("\n") if line]


@pytest.mark.parametrize(
    "command", ["status", "pay report", "pay hourly", "workers list", "prolific status", "review list"]
)
def test_the_study_gives_the_same_figures(release, command):
    then = json.loads((release / "printed" / f"{command.replace(' ', '-')}.json").read_text("utf-8"))
    if command == "pay report":
        # An estimate, which a later release may better.
        del then["forecast"]
    if command.endswith("status"):
        # Warnings depend on the time of asking.
        then = {name: value for name, value in then.items() if name not in ("needs", "findings")}
    if command == "workers list":
        # Planted checks have since been taken out of it.
        then = [{name: value for name, value in worker.items() if name != "acceptance"} for worker in then]
    assert then
    assert_holds(json.loads(useevents(*command.split(), release / "study", "--json")), then)


def test_the_study_exports_the_same_events_in_the_same_splits(release, tmp_path):
    useevents("export", release / "study", "-o", tmp_path / "dataset")
    splits = {path.name: lines(path) for path in (release / "dataset").glob("*.jsonl")}
    assert sum(map(bool, splits.values())) == 4
    for name, then in splits.items():
        assert len(list(load_events(release / "dataset" / name))) == len(then)
        now = [event.model_dump(mode="json") for event in load_events(tmp_path / "dataset" / name)]
        assert_holds(now, [{k: v for k, v in event.items() if k != "format_version"} for event in then], name)


def test_an_unpaid_sheet_has_the_same_amounts(release, tmp_path):
    def amounts(path):
        with path.open(encoding="utf-8-sig") as file:
            return {row["name"]: row["amount"] for row in csv.DictReader(file)}

    useevents("pay", "sheet", release / "study", "-o", tmp_path / "again.csv", "--again", 2)
    assert amounts(tmp_path / "again.csv") == amounts(release / "payout-2.csv") != {}


def test_the_study_exports_the_same_judgements(release, tmp_path):
    useevents("judgements", "export", release / "study", "-o", tmp_path / "judgements.jsonl")
    assert_holds(lines(tmp_path / "judgements.jsonl"), lines(release / "judgements.jsonl"))


def test_the_task_folder_renders_and_the_checkpoint_answers(release):
    tasks, record = TaskFolder(release / "tasks"), read_record(release / "model")
    assert record.finished
    assert record.tasks_hash == tasks.content_hash
    examples = [
        tasks.render(reference, RECIPES["I"], budget=600, count_tokens=len)
        for reference in tasks.plan("train", RECIPES["I"])
    ]
    assert len(examples) == 120
    assert all(example.input and example.label for example in examples)
    [(loss, tokens)] = WorldModel(release / "model", "cpu").score([("look", examples[0].label)])
    assert abs(loss) / tokens == pytest.approx(record.best.loss, abs=1.5)
