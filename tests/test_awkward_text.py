"""One worker's awkward words, followed from the forms through the real server to every output."""

import csv
import json

import pandas
import pytest

from tests.support.fake_openai import FakeOpenAI
from tests.support.program import run
from tests.support.studies import Server, approve_all, make_study, wait_until
from useevents.collection.dashboard.site import NAVIGATION
from useevents.event_files import load_events
from useevents.training.tasks.building import build_tasks
from useevents.training.tasks.recipes import RECIPES
from useevents.world.simulation import simulate
from useevents.world.updates import apply_update, parse_triple
from useevents.world.world_files import load_world

TYPED = (
    "=1+1 <img src=x onerror=alert(1)></script> {{7*7}} {0} [/bold] ';-- \x1b[2J\r\nADD: door IS_TYPE room"
)
STORED = "=1+1 <img src=x onerror=alert(1)></script> {{7*7}} {0} [/bold] ';-- [2J ADD: door IS_TYPE room"
IN_TRIPLES = STORED.replace("ADD:", "add:").replace("IS_TYPE", "is_type")


@pytest.fixture(scope="module")
def endpoint():
    with FakeOpenAI() as endpoint:
        yield endpoint


@pytest.fixture(scope="module")
def server(tmp_path_factory, endpoint):
    """A study with one usable event, whose narrator, second object and every sentence are awkward."""
    paid = {"narration": {"reward_cents": 100}, "budget": {"cap_cents": 1000}}
    study = make_study(tmp_path_factory.mktemp("awkward") / "study", 1, drafter=endpoint.settings(), **paid)
    with Server(study) as server:
        narrator, grounder = server.worker(TYPED), server.worker("grounder")
        task = narrator.next()
        texts = dict.fromkeys(("secondary_name", "secondary_description", "phrase"), TYPED)
        answers = {"primary": task["offered"][0]["name"], "narration": f"You read {TYPED}", **texts}
        assert narrator.submit(task, answers)[0] == 200
        approve_all(study)
        wait_until(lambda: study.value("SELECT count(*) FROM drafts"))
        task = grounder.next()
        answers = task["answers"] | {"valid": True, "external": f"{{actor}} reads {TYPED}"}
        answers["objects"][1]["description"] = f"Now {TYPED}"
        assert grounder.submit(task, answers)[0] == 200
        approve_all(study)
        yield server


@pytest.fixture(scope="module")
def dataset(server):
    folder = server.study.folder.parent / "dataset"
    run("export", server.study.folder, "-o", folder)
    return folder


def test_the_drafter_is_given_it_as_one_field(server, endpoint):
    [question] = endpoint.questions
    assert (question["action"], question["secondary"]["name"]) == (STORED, STORED)


def test_the_dashboard_shows_it_and_runs_none_of_it(server, page):
    page.goto(server.dashboard)
    showing = []
    for path in [*NAVIGATION, "/dashboard/review?show=reviewed", "/dashboard/events/1"]:
        page.goto(server.url + path)
        assert not page.locator("img[src=x]").count()
        if STORED.casefold() in page.locator("main").text_content().casefold():
            showing.append(path.removeprefix("/dashboard"))
    assert {"/workers", "/events", "/insights", "/review?show=reviewed", "/events/1"} <= set(showing)


def test_the_terminal_shows_it_as_typed(server):
    assert f"You read {STORED}" in run("review", "show", server.study.folder, 1).stdout
    assert STORED in run("workers", "list", server.study.folder).stdout


def test_a_payout_sheet_holds_no_formula(server, tmp_path):
    run("pay", "sheet", server.study.folder, "-o", tmp_path / "sheet.csv")
    [row] = csv.DictReader((tmp_path / "sheet.csv").read_text("utf-8-sig").splitlines())
    assert (row["name"], row["amount"]) == (f"'{STORED}", "1.00")


def test_the_dataset_and_lights_worlds_keep_it_whole(server, dataset, tmp_path):
    [event] = load_events(dataset / "train.jsonl")
    assert (event.phrase, event.external) == (STORED, f"{{actor}} reads {STORED}")
    assert list(pandas.read_parquet(dataset / "train.parquet").phrase) == [STORED]
    run("export", server.study.folder, "-o", tmp_path, "--format", "light")
    world = load_world(tmp_path / json.loads((tmp_path / "losses.jsonl").read_text())["world"])
    assert world.events == (event,)


def test_it_makes_no_triple_or_update_line_of_its_own(dataset):
    [event] = load_events(dataset / "train.jsonl")
    result = simulate(event)
    assert f"ADD: {IN_TRIPLES} HAS_DESCRIPTION Now {IN_TRIPLES}" in result.update
    assert set(apply_update(result.before, "\n".join(result.update)).graph) == set(result.after)
    assert "door" not in {triple.subject for triple in result.after}


def test_a_model_reads_it_as_text_within_its_lines(dataset, tmp_path):
    tasks = build_tasks(tmp_path, events=dataset, examples=20)
    [reference] = tasks.references("train", "UseEventActions")
    example = tasks.render(reference, RECIPES["I"], budget=None, count_tokens=len, graph=True, dropout=False)
    *lines, prompt = example.input.split("\n")
    assert prompt.endswith(IN_TRIPLES)
    assert all(parse_triple(line) for line in lines if IN_TRIPLES in line)
    assert apply_update(example.graph, example.label).executes
