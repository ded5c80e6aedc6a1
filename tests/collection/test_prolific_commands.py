"""The prolific commands and the real server, against the fake."""

import json
import signal
import subprocess

import pytest

from tests.support import prolific
from tests.support.program import PROGRAM, refusal, run
from tests.support.prolific import OPENAPI, TOKEN, completion_code, fetch
from tests.support.studies import Server, approve_all, configure, wait_until
from useevents.collection.prolific.client import TOKEN_VARIABLE, NoEffect, Prolific
from useevents.collection.prolific.fake.platform import new_id
from useevents.collection.store import ledger
from useevents.errors import UserError

on = prolific.on


def test_a_stage_from_check_to_stop(on):
    folder = on.study.folder
    with Server(on.study) as server:
        checked = run("prolific", "check", folder)
        assert "pays 3.00 USD and costs 4.00 USD" in checked.stdout
        assert {call.operation for call in on.fake.calls} == {
            "account",
            "balance",
            "calculate_cost",
            "list_studies",
        }
        publish = ["prolific", "publish", folder, "narration", "--minutes", 2, "--places", 2]
        declined = run(*publish, status=2, input="")
        assert "at most 8.00 USD" in declined.stdout
        assert not on.study.rows("SELECT * FROM listings")
        assert "active" in run(*publish, input="y\n").stdout

        submission, worker = on.browser(new_id())
        for _ in range(3):
            worker.work()
        _, cause, page = fetch(f"{worker.link}/next")
        assert (cause, completion_code(page)) == (
            "sitting_done",
            on.remote.body["completion_codes"][0]["code"],
        )
        on.fake.finish(submission, completion_code(page))
        approve_all(on.study)
        wait_until(lambda: submission.status == "APPROVED")

        run("prolific", "pause", folder)
        assert on.remote.status == "PAUSED"
        run("prolific", "resume", folder)
        assert on.remote.status == "ACTIVE"
    assert on.remote.status == "PAUSED", "people would be sent to a server that has stopped"
    run("prolific", "stop", folder, "narration")
    [shown] = json.loads(run("prolific", "status", folder, "--json").stdout)["studies"]
    assert (shown["status"], shown["approved"]) == ("stopped", 1)
    assert ledger.committed_cents(on.study) == on.fake.spent_cents() == 400
    for path in [server.log, *folder.rglob("*")]:
        assert path.is_dir() or TOKEN.encode() not in path.read_bytes()


def test_a_kill_at_each_paying_step_republishes_nothing_and_pays_once(on):
    """Mephisto 685: there was no way back after a crash."""
    with Server(on.study) as server:

        def kill_at(operation, cause):
            def kill(call):
                if call.operation == operation:
                    on.fake.after_effect = lambda call: None
                    server.process.kill()

            on.fake.after_effect = kill
            cause()
            wait_until(lambda: server.process.poll() is not None)
            server.stop()

        kill_at("create_study", on.agree)
        kill_at("transition_study", server.start)
        (finished, _), (left, _) = on.complete(), on.leave(2)
        approve_all(on.study)
        configure(on.study, targets__normal=5)  # Or the last item would get a shorter sitting of its own.
        kill_at("transition_submission", server.start)
        kill_at("pay_bonus", server.start)
        server.start()
        wait_until(lambda: not on.study.row("SELECT 1 FROM ledger WHERE state IN ('owed', 'sending')"))
    assert len(on.fake.studies) == 1
    assert [call.body for call in on.fake.calls].count({"action": "PUBLISH"}) == 1
    assert on.fake.paid() == {finished.participant: 300, left.participant: 200}


def test_the_researcher_can_ask_for_a_return(on):
    on.publish()
    on.fake.finish(submission := on.fake.start(new_id()))
    assert (
        f"{submission.id}: Prolific says that it is done" in run("prolific", "sync", on.study.folder).stdout
    )
    run("prolific", "decide", on.study.folder, submission.id, "return")
    assert submission.return_requested


def test_a_wrong_or_missing_token_is_named_but_not_shown(on, monkeypatch):
    on.fake.token = "another"
    configure(on.study, prolific__timeout_seconds=1)
    line = refusal("prolific", "check", on.study.folder)
    assert TOKEN_VARIABLE in line
    assert TOKEN not in line
    monkeypatch.delenv(TOKEN_VARIABLE)
    with pytest.raises(UserError, match=TOKEN_VARIABLE):
        Prolific(on.study.settings.prolific)


def test_the_fake_refuses_what_prolifics_description_forbids(on, shared):
    assert OPENAPI.exists()
    for body in (
        {"reward": "300", "total_available_places": 1},
        {"reward": 3, "total_available_places": 1, "x": 1},
    ):
        with pytest.raises(NoEffect):
            on.ask(lambda client, body=body: client.call("POST", "study-cost-calculator/", body))
    on.fake.api.account = lambda call: {"id": "no email"}
    on.ask(lambda client: client.call("GET", "users/me/"))
    assert len(on.fake.violations) == 3
    on.fake.violations.clear()


def test_the_fake_runs_as_a_command():
    with subprocess.Popen(
        [*PROGRAM, "prolific", "fake", "--port", "0"], stdout=subprocess.PIPE, text=True
    ) as fake:
        try:
            assert "This is a rehearsal" in fetch(fake.stdout.readline().strip())[2]
        finally:
            fake.send_signal(signal.SIGTERM)
