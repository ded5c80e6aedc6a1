"""The real program, with real Mephisto runs, over HTTP."""

import json
import os
import shutil
import signal
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from urllib.error import HTTPError
from urllib.request import Request, urlopen

import pytest

from tests.support.fake_openai import FakeOpenAI
from tests.support.program import refusal, run
from tests.support.studies import CAREFUL, HttpWorker, Server, approve_all, configure, make_study, wait_until
from useevents.collection.providers.invites import Invites
from useevents.collection.results import data_browser
from useevents.collection.study.texts import quiz_for
from useevents.collection.web.guards import MAX_BODY_BYTES
from useevents.collection.workflow.allowlist import set_standing
from useevents.collection.workflow.rate_limit import BURST_REQUESTS
from useevents.collection.workflow.reviews import decide
from useevents.collection.workflow.workers import ensure_worker


@pytest.fixture(scope="module")
def running(tmp_path_factory):
    """One server for the tests that leave it running. Each test has workers of its own."""
    home = tmp_path_factory.mktemp("home")
    with FakeOpenAI() as endpoint:
        study = make_study(tmp_path_factory.mktemp("served") / "study", 1000, drafter=endpoint.settings())
        with Server(study, env={**os.environ, "HOME": str(home)}) as server:
            yield server
    assert not list(home.iterdir())


@pytest.fixture
def server(running):
    text = running.study.settings_path.read_text()
    yield running
    running.study.settings_path.write_text(text)
    wait_until(lambda: isinstance(running.worker(f"probe-{os.urandom(4).hex()}").next(), dict))


def fetch(url, data=None, content_type="application/x-www-form-urlencoded"):
    try:
        response = urlopen(Request(url, data, {"Content-Type": content_type}))
    except HTTPError as error:
        response = error
    with response:
        return response.status, response.read().decode()


def answer_quiz(link, number, right):
    answers = [(question.answer + (not right)) % 3 for question in quiz_for("narration").questions]
    form = f"try={number}" + "".join(f"&q{index}={answer}" for index, answer in enumerate(answers))
    return fetch(f"{link}/quiz/narration", form.encode())[1]


def qualified(study, qualification):
    with data_browser(study.folder) as browser:
        return {worker.worker_name for worker in browser.get_workers_with_qualification(qualification)}


def test_opening_a_link_takes_no_work_and_work_needs_consent(server):
    link = server.worker("browsing").link
    assert "What is recorded" in fetch(link)[1]
    assert "What is recorded" in fetch(f"{link}/next")[1]
    assert not server.study.rows(
        "SELECT 1 FROM claims WHERE worker_id = ?", ensure_worker(server.study, "browsing").id
    )


def test_a_reload_or_a_second_tab_shows_the_same_item(server):
    worker = server.worker("reloading")
    worker.work()
    with ThreadPoolExecutor(4) as pool:
        assert len({task["key"] for task in pool.map(lambda _: worker.next(), range(4))}) == 1


def test_people_who_arrive_together_get_different_items(server):
    workers = [server.worker(f"crowd-{n}") for n in range(12)]
    with ThreadPoolExecutor(12) as pool:
        assert len({task["key"] for task in pool.map(HttpWorker.work, workers)}) == 12


def test_a_bad_answer_is_refused_and_a_repeated_good_one_is_stored_once(server):
    worker = server.worker("repeating")
    task = worker.next()
    status, reply = worker.submit(task, {"phrase": "x"})
    assert status == 422
    assert "narration" in {problem["field"] for problem in reply["problems"]}
    assert [worker.submit(task)[0], worker.submit(task)[0]] == [200, 200]
    worker_id = ensure_worker(server.study, "repeating").id
    assert server.study.value("SELECT count(*) FROM submissions WHERE worker_id = ?", worker_id) == 1


def test_of_different_answers_sent_at_once_only_the_stored_one_is_acknowledged(server):
    worker = server.worker("hasty")
    task = worker.next()
    versions = [CAREFUL.answers(task) | {"phrase": f"try it {number} times"} for number in range(4)]
    with ThreadPoolExecutor(4) as pool:
        statuses = list(pool.map(lambda answers: worker.submit(task, answers)[0], versions))
    assert sorted(statuses) == [200, 409, 409, 409]
    sql = "SELECT json_extract(record, '$.phrase') FROM submissions WHERE worker_id = ?"
    stored = server.study.column(sql, ensure_worker(server.study, "hasty").id)
    assert stored == [versions[statuses.index(200)]["phrase"]]


def test_forged_revoked_and_other_studies_links_are_refused(server, study):
    link = server.worker("revoked").link
    worker = HttpWorker(link)
    task = worker.next()
    assert HttpWorker(link[:-3] + "AAA").next() == "bad_link"
    assert HttpWorker(server.url + Invites(study).invite("revoked")).next() == "bad_link"
    run("invite", server.study.folder, "revoked", "--revoke")
    assert worker.next() == "revoked_link"
    assert worker.submit(task)[0] == 403
    assert isinstance(server.worker("revoked").next(), dict)
    assert worker.next() == "revoked_link"


def test_a_worker_can_neither_read_nor_submit_anothers_item(server):
    task = server.worker("owner").next()
    other = server.worker("other")
    own = other.next()
    assert fetch(f"{other.link}/work/{task['key']}")[0] == 404
    assert other.submit({**task, "submit_url": own["submit_url"].replace(own["key"], task["key"])})[0] == 404


def test_oversized_nested_and_too_frequent_requests_are_refused(server):
    task = server.worker("rude").next()
    url = server.url + task["check_url"]
    assert fetch(url, b" " * (MAX_BODY_BYTES + 1), "application/json")[0] == 413
    assert fetch(url, b"[" * 100_000, "application/json")[0] == 400
    assert any(fetch(url, b"[]", "application/json")[0] == 429 for _ in range(20 * BURST_REQUESTS))
    assert isinstance(server.worker("polite").next(), dict)


def test_the_quiz_gives_two_tries_with_explanations(server):
    """Potato 108: one try at the comprehension check."""
    link = server.worker("second-time-lucky").link
    assert "Try 1 of 2" in fetch(link, b"")[1]
    for _ in range(2):  # The same form sent twice is one try.
        page = answer_quiz(link, 1, right=False)
    assert "Try 2 of 2" in page
    assert quiz_for("narration").questions[1].explanation in page
    assert "You passed" in answer_quiz(link, 2, right=True)
    pseudonym = ensure_worker(server.study, "second-time-lucky").pseudonym
    assert pseudonym in qualified(server.study, "useevents-narration-quiz")
    assert HttpWorker(link).next()["form"] == "narration"


def test_every_gate_applies_and_says_its_own_reason(server):
    """Mephisto 959: onboarding skipped screening. Mephisto 485: the wrong refusal message."""
    study = server.study
    failing = server.worker("failing").link
    fetch(failing, b"")
    for number in (1, 2, 3):
        answer_quiz(failing, number, right=number == 3)
    workers = {name: server.worker(name) for name in ("failing", "passed", "capped", "banned")}
    for name in ("passed", "capped", "capped", "banned"):
        workers[name].work()
    set_standing(study, [ensure_worker(study, "banned")], "blocked")
    study.execute("UPDATE workers SET standing = 'allowed' WHERE name IN ('failing', 'capped')")
    configure(study, narration__access="allowlist", narration__max_per_worker=2, grounding__access="closed")
    wait_until(lambda: server.worker(f"new-{os.urandom(4).hex()}").next() == "not_allowlisted")
    assert {name: worker.next() for name, worker in workers.items()} == {
        "failing": "failed_quiz",
        "passed": "not_allowlisted",
        "capped": "cap_reached",
        "banned": "blocked",
    }


def test_lists_become_qualifications_and_take_effect_at_once(server, tmp_path):
    study = server.study
    configure(study, narration__access="allowlist", grounding__access="closed")
    wait_until(lambda: server.worker(f"new-{os.urandom(4).hex()}").next() == "not_allowlisted")
    (tmp_path / "good.csv").write_text("Worker;Note\nListed;careful\n")
    run("workers", "import", study.folder, tmp_path / "good.csv", "--as", "allowed")
    assert isinstance(server.worker("listed").next(), dict)
    pseudonym = ensure_worker(study, "listed").pseudonym
    assert pseudonym in qualified(study, "useevents-allowed")
    run("workers", "block", study.folder, "listed")
    assert server.worker("listed").next() == "blocked"
    wait_until(lambda: pseudonym in qualified(study, "useevents-blocked"))
    assert pseudonym not in qualified(study, "useevents-allowed")


def test_caps_and_targets_change_without_losing_work_in_progress(server):
    """Mephisto 1015: the cap was frozen at launch."""
    worker = server.worker("busy")
    worker.work()
    task = worker.next()
    configure(server.study, targets__normal=0, narration__max_per_worker=1)
    wait_until(lambda: server.worker(f"new-{os.urandom(4).hex()}").next() == "complete")
    assert worker.submit(task)[0] == 200
    assert worker.next() == "cap_reached"


def test_a_broken_settings_file_does_not_stop_a_running_study(server):
    server.study.settings_path.write_text("format_version = 1\n[targest]\n")
    wait_until(lambda: "unknown key 'targest'" in server.log.read_text())
    assert isinstance(server.worker("undisturbed").next(), dict)


def test_a_second_serve_or_a_taken_port_is_refused(server, study):
    assert "already running" in refusal("serve", server.study.folder, "--port", 0)
    assert "already running" in refusal("draft", server.study.folder)
    assert f"Port {server.port} is already in use" in refusal("serve", study.folder, "--port", server.port)


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_only_the_chosen_port_listens_and_only_on_loopback(server):
    process = f"/proc/{server.process.pid}"
    own = subprocess.run(["ls", "-l", f"{process}/fd"], capture_output=True, text=True).stdout
    tables = subprocess.run(
        ["cat", f"{process}/net/tcp", f"{process}/net/tcp6"], capture_output=True, text=True
    )
    rows = [line.split() for line in tables.stdout.splitlines()]
    listening = [row[1] for row in rows if row[3] == "0A" and f"socket:[{row[9]}]" in own]
    assert listening == [f"0100007F:{server.port:04X}"]


def test_a_backup_taken_while_serving_is_a_whole_study(server, tmp_path):
    server.worker("backed-up").work()
    run("backup", server.study.folder, "-o", tmp_path / "copy")
    workers = json.loads(run("workers", "list", tmp_path / "copy", "--json").stdout)
    assert [worker["narration"] for worker in workers if worker["name"] == "backed-up"] == [1]


def results(study, stage):
    with data_browser(study.folder) as browser:
        units = browser.get_units_for_task_name(stage)
        return [(data["status"], data["data"]["outputs"]) for data in map(browser.get_data_from_unit, units)]


def test_a_study_resumes_after_kill_9_and_mephisto_is_rebuilt(tmp_path, endpoint):
    """Mephisto 685: no way back after a crash."""
    study = make_study(tmp_path / "study", 2, drafter=endpoint.settings())
    with Server(study) as server:
        ada, ben = server.worker("ada"), server.worker("ben")
        ada.work()
        unfinished = ada.next()
        server.stop(signal.SIGKILL)
        server.start()
        assert ada.next()["key"] == unfinished["key"]
        assert ada.submit(unfinished)[0] == 200
        assert ben.next() == "no_work_yet"
        approve_all(study)
        wait_until(lambda: study.value("SELECT count(*) FROM drafts") == 2)
        ben.work()
        stored = [json.loads(record) for record in study.column("SELECT record FROM submissions")]
        wait_until(lambda: results(study, "narration") == [("approved", record) for record in stored[:2]])

        assert server.stop(signal.SIGINT) == 0
        shutil.rmtree(study.folder / "mephisto")
        decide(study, [3], "set_aside")
        server.start()
        wait_until(lambda: results(study, "grounding") == [("soft_rejected", stored[2])])
        assert ben.work()["form"] == "grounding"
    assert len(endpoint.requests) == 2


def test_a_dead_endpoint_is_reported_and_drafts_follow_when_it_is_put_right(tmp_path, endpoint):
    with socket.socket() as unanswered:
        unanswered.bind(("127.0.0.1", 0))
        dead = endpoint.settings(base_url=f"http://127.0.0.1:{unanswered.getsockname()[1]}/v1")
        study = make_study(tmp_path / "study", drafter=dead)
        with Server(study) as server:
            server.worker("ada").work()
            approve_all(study)
            wait_until(lambda: "Drafts are waiting" in server.log.read_text())
            assert "Drafts are waiting" in run("status", study.folder).stdout
            configure(study, drafter__base_url=endpoint.base_url)
            wait_until(lambda: study.value("SELECT count(*) FROM drafts") == 1)


def test_what_is_stored_is_what_was_submitted_and_not_what_was_last_checked(server):
    worker = server.worker("second thoughts")
    task = worker.next()
    checked = CAREFUL.answers(task)
    assert worker.check(task, checked) == (200, {"problems": [], "preview": ""})
    assert worker.submit(task, checked | {"narration": ""})[0] == 422
    assert worker.check(task, checked)[0] == 200
    assert worker.submit(task, checked | {"narration": checked["narration"] + " You sneeze."})[0] == 200
    assert "You sneeze." in server.study.value("SELECT record FROM submissions ORDER BY id DESC")
