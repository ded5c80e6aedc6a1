"""The evaluation stage and the play page: the real server, two real checkpoints and Chromium."""

import json
import os
import re
import shutil
import signal
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.support.evaluations import A, I, evaluation_table
from tests.support.researcher import Researcher, request
from tests.support.studies import Server, configure, make_study, wait_until
from useevents.collection.reports.judgements import counted_judgements
from useevents.collection.results import data_browser
from useevents.collection.stages.evaluation.models import PROBLEM, stored_setting
from useevents.collection.study.texts import quiz_for
from useevents.training.play.answers import answer
from useevents.training.play.checkpoints import Checkpoint

MARKUP = "<img src=x onerror=throw(1)> {{ 7*7 }}"
PATIENCE = 120_000


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    folder, table = tmp_path_factory.mktemp("served"), evaluation_table(tmp_path_factory, interactions=2)
    for path in table["models"]:
        shutil.copytree(path, folder / Path(path).name)
    table |= {"models": [f"../{A}", f"../{I}"], "reward_cents": 10}
    with (
        make_study(folder / "study", normal=0, evaluation=table, budget={"cap_cents": 1000}) as study,
        Server(study, env=os.environ | {"OMP_NUM_THREADS": "1"}) as server,
    ):
        wait_until(lambda: study.meta("evaluation_source"))
        yield server


@pytest.fixture
def page(page):
    page.set_default_timeout(PATIENCE)
    return page


def model_processes(server):
    found = subprocess.run(["pgrep", "-P", str(server.process.pid)], capture_output=True, text=True)
    return list(map(int, found.stdout.split()))


def step(server, task, action):
    path, body = (
        task["submit_url"].removesuffix("submit") + "step",
        json.dumps({"answers": {"action": action}}),
    )
    while True:
        reply = request(server.url, "POST", path, {"Content-Type": "application/json"}, body)
        if reply.json.get("state") != "waiting":
            return reply


def turn_of(server, task):
    sql = "SELECT * FROM evaluation_turns JOIN claims ON id = claim_id WHERE key = ?"
    return server.study.row(sql, task["key"])


def aside(call, *arguments):
    """Playwright keeps a loop running in this thread, and a scripted worker needs its own."""
    with ThreadPoolExecutor(1) as thread:
        return thread.submit(call, *arguments).result()


def next_task(server, name):
    configure(server.study, evaluation__interactions=server.study.settings.evaluation.interactions + 1)
    return wait_until(lambda: isinstance(task := aside(server.worker(name).next), dict) and task)


def act(page, action):
    expect(page.locator("#play")).to_be_enabled()
    page.get_by_label("What do you do?").fill(action)
    page.keyboard.press("Enter")


def test_a_worker_judges_both_hidden_models(served, page):
    study, received = served.study, []
    page.goto(served.link("ada"))
    page.get_by_role("button", name="I agree").click()
    for number, question in enumerate(quiz_for("evaluation").questions):
        page.locator(f"[name=q{number}][value='{question.answer}']").check()
    page.get_by_role("button", name="Check my answers").click()
    page.get_by_role("link", name="Continue").click()
    act(page, "?!")
    expect(page.locator("#action-problem")).to_contain_text("in words")
    for action, label in zip(
        ["knock on door", MARKUP, "wave", "sit down"],
        ["All good", "with the action", "with the setting", "with both"],
        strict=True,
    ):
        page.locator("#play").wait_for()
        received.append(page.content())
        act(page, action)
        shown = page.locator("#exchange").inner_text()
        page.reload()
        assert page.locator("#exchange").inner_text() == shown
        assert page.locator("#exchange .phrase").text_content() == action
        received.append(page.content())
        page.get_by_label(label).check()
        page.get_by_role("button", name="Submit").click()
    page.get_by_text("The study is complete").wait_for()

    assert not any("trained-" in text for text in received)
    judgements = counted_judgements(study)
    assert [one.mark for one in judgements] == ["good", "action", "setting", "both"]
    assert sorted((one.model, one.slot) for one in judgements) == [(A, 0), (A, 1), (I, 0), (I, 1)]
    for one in judgements:
        checkpoint, setting = Checkpoint(study.folder.parent / one.model), stored_setting(study, one.slot)
        (expected,) = answer(checkpoint.request(setting, one.action, "narration", graph=False))
        assert one.narration.split() == expected.split()
    assert study.value("SELECT cents FROM ledger_totals WHERE state = 'owed'") == 40

    page.set_viewport_size({"width": 360, "height": 720})
    page.goto(served.dashboard)
    page.get_by_role("link", name="Play", exact=True).click()
    page.get_by_role("link", name="What people made of the models").click()
    lines = "th => { const r = new Range(); r.selectNodeContents(th); return r.getClientRects().length }"
    assert page.get_by_role("columnheader", name="Workers", exact=True).evaluate(lines) == 1

    def approved_in_mephisto():
        with data_browser(study.folder) as browser:
            units = browser.get_units_for_task_name("evaluation")
            return [browser.get_data_from_unit(unit)["status"] for unit in units] == ["approved"] * 4

    wait_until(approved_in_mephisto)


def test_tabs_that_race_get_one_narration_and_nobody_else_can_ask(served):
    task, other = next_task(served, "ben"), next_task(served, "cy")
    stolen = {"submit_url": other["submit_url"].replace(other["key"], task["key"])}
    assert step(served, stolen, "wave").status == 404
    assert "Shorten" in step(served, task, "a" + "☃" * 150).json["message"]
    with ThreadPoolExecutor(4) as tabs:
        replies = list(tabs.map(lambda action: step(served, task, action).json, ["nod", "bow", "hop", "cry"]))
    first = tuple(turn_of(served, task))
    assert replies == [step(served, task, "sing").json] * 4 == [{"state": "done"}] * 4
    assert tuple(turn_of(served, task)) == first


def test_the_researcher_plays_over_several_turns(served, page):
    page.goto(served.dashboard)
    page.get_by_role("link", name="Play").click()
    page.get_by_label("Room and character").select_option(label="head cook, Castle kitchen")
    page.get_by_role("button", name="New game").click()
    for number, (model, action) in enumerate([(A, "drop nutmeg"), (I, "get nutmeg"), (I, MARKUP)]):
        page.get_by_label("Model").select_option(model)
        if number == 2:
            page.get_by_label("Give the graph").uncheck()
        page.get_by_label("Your action").fill(action)
        page.get_by_role("button", name="Do it").click()
        page.locator(".turn").nth(number).wait_for()
    page.reload()
    dropped, got, unknown = page.locator(".turn").all_inner_texts()
    assert "follows the engine" in dropped and "without the graph" in dropped
    assert "You pick up the nutmeg." in got and "applied" in got and "with the graph" in got
    assert MARKUP in unknown and "without the graph" in unknown and "does not know this action" in unknown

    researcher, game = Researcher(served.study), page.url.rpartition("=")[2]
    by_path = researcher.post("/play/move", game=game, action="wave", model=f"../{I}")
    assert (by_path.status, "not in evaluation.models" in by_path.text) == (400, True)
    assert researcher.post("/play/start", seat="999.0").status == 400
    assert request(served.url, "GET", "/dashboard/play/judgements").status == 403
    assert re.search("Table 4|no judgements", researcher.get("/play/judgements").text)


def test_a_model_that_dies_costs_the_worker_nothing(served, page):
    task = next_task(served, "dee")
    page.goto(served.url + task["submit_url"].removesuffix("/submit"))
    before, [child] = turn_of(served, task), model_processes(served)
    os.kill(child, signal.SIGSTOP)
    with page.expect_request("**/step"):
        act(page, "knock on door")
    expect(page.locator("#waiting")).to_contain_text("thinking")
    # The model is stuck, and the server still answers.
    next_task(served, "eve")
    os.kill(child, signal.SIGKILL)
    page.get_by_role("button", name="Try again").wait_for()
    expect(page.get_by_label("What do you do?")).to_have_value("knock on door")
    assert turn_of(served, task)["expires_at"] > before["expires_at"]
    page.get_by_role("button", name="Try again").click()
    page.locator("#exchange").wait_for()
    assert (turn_of(served, task)["action"], turn_of(served, task)["state"]) == ("knock on door", "open")


def test_a_missing_model_stops_new_work_and_frees_whoever_holds_some(served, page):
    study, task = served.study, next_task(served, "fay")
    models = study.settings.evaluation.models
    configure(study, evaluation__models=[*models, "../absent"])
    assert "absent has no training.json" in wait_until(lambda: study.meta(PROBLEM))
    assert aside(served.worker("gus").next) == "no_work_yet"
    page.goto(served.url + task["submit_url"].removesuffix("/submit"))
    assert [step(served, task, "wave").json for _ in range(2)] == [{"state": "done"}] * 2
    act(page, "wave")
    page.get_by_text("Nothing to do just now").wait_for()
    configure(study, evaluation__models=models)
    assert step(served, next_task(served, "fay"), "wave").json == {"state": "done"}


def test_a_narration_outlives_a_killed_server_and_the_model_process_does_not(served):
    task = next_task(served, "hal")
    step(served, task, "wave")
    drawn, [child] = turn_of(served, task)["narration"], model_processes(served)
    served.stop()
    state = ["ps", "-o", "stat=", "-p", str(child)]
    wait_until(lambda: subprocess.run(state, capture_output=True, text=True).stdout.strip()[:1] in ("", "Z"))
    served.start()
    assert aside(served.worker("hal").next)["answers"]["action"] == "wave"
    assert aside(served.worker("hal").submit, task, {"mark": "good"})[0] == 200
    assert counted_judgements(served.study)[-1].narration == drawn
