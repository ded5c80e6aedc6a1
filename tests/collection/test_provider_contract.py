"""What must hold of every provider, through the real server and Mephisto."""

import pytest

from tests.support.prolific import fetch, rehearsal
from tests.support.studies import HttpWorker, Server, wait_until
from useevents.collection.pay.sheets import confirm_payout, new_payout
from useevents.collection.prolific.fake.platform import new_id
from useevents.collection.providers.registry import RECRUITER_CLASSES
from useevents.collection.results import data_browser
from useevents.collection.store.submissions import work_of
from useevents.collection.workflow.allowlist import set_standing
from useevents.collection.workflow.reviews import decide
from useevents.collection.workflow.workers import find_worker


class Invited:
    def __init__(self, on, server):
        self.on, self.server = on, server

    def worker(self, name):
        return self.server.worker(name)

    def leave_and_be_paid(self, name):
        confirm_payout(self.on.study, new_payout(self.on.study).id)


class OnProlific:
    def __init__(self, on, server):
        self.on, self.submissions = on, {}
        on.agree()

    def worker(self, name):
        self.submissions[name], worker = self.on.browser(name)
        return worker

    def leave_and_be_paid(self, name):
        self.on.fake.give_back(self.submissions[name])
        wait_until(lambda: self.on.fake.paid()[name])


@pytest.fixture(scope="module", params=[recruiter.name for recruiter in RECRUITER_CLASSES])
def provider(request, tmp_path_factory):
    folder, narration = tmp_path_factory.mktemp("contract") / "study", {"reward_cents": 100}
    with (
        pytest.MonkeyPatch.context() as patch,
        rehearsal(folder, patch, 60, narration=narration, grounding={"access": "closed"}) as on,
        Server(on.study) as server,
    ):
        provider = {"invite": Invited, "prolific": OnProlific}[request.param](on, server)
        provider.name, provider.study, provider.server = request.param, on.study, server
        yield provider


def work_by(provider, name):
    return work_of(provider.study, find_worker(provider.study, name).id, include_reviewed=True)


def test_consent_and_the_quiz_come_before_any_work(provider):
    worker = provider.worker(name := new_id())
    assert fetch(f"{worker.link}/next")[0] == worker.link
    worker.work()
    person = find_worker(provider.study, name)
    assert person.consented_at
    assert provider.study.value("SELECT passed FROM quiz_tries WHERE worker_id = ?", person.id)


def test_a_reload_shows_the_same_item_and_a_repeat_stores_it_once(provider):
    worker = provider.worker(name := new_id())
    task = worker.next()
    assert worker.next()["submit_url"] == task["submit_url"]
    assert [worker.submit(task)[0] for _ in range(2)] == [200, 200]
    assert len(work_by(provider, name)) == 1


def test_a_link_opens_nobody_elses_work(provider):
    first, second = provider.worker(new_id()), provider.worker(new_id())
    key = first.next()["submit_url"].split("/")[-2]
    assert fetch(f"{second.link}/work/{key}")[1] == "unknown_work"
    assert HttpWorker(first.link.replace(f"/{provider.name}/", f"/{provider.name}/x")).next() == "bad_link"


def test_a_blocked_worker_is_told_so(provider):
    worker = provider.worker(name := new_id())
    worker.work()
    set_standing(provider.study, [find_worker(provider.study, name)], "blocked")
    assert worker.next() == "blocked"


def test_work_that_is_set_aside_is_paid_and_rejected_work_is_not(provider):
    worker = provider.worker(name := new_id())
    worker.work(), worker.work()
    weak, bad = work_by(provider, name)
    decide(provider.study, [weak], "set_aside")
    decide(provider.study, [bad], "rejected", "Copied from the instructions.")
    provider.leave_and_be_paid(name)
    paid = "SELECT sum(cents) FROM ledger WHERE worker_id = ? AND kind = 'reward' AND state = 'paid'"
    assert wait_until(lambda: provider.study.value(paid, find_worker(provider.study, name).id)) == 100


def test_a_link_and_its_item_outlive_a_crash_and_reach_mephisto(provider):
    worker = provider.worker(name := new_id())
    task = worker.next()
    provider.server.stop()
    provider.server.start()
    assert worker.submit(task)[0] == 200
    pseudonym = find_worker(provider.study, name).pseudonym

    def providers_in_mephisto():
        with data_browser(provider.study.folder) as browser:
            units = browser.get_units_for_task_name("narration")
            return [
                u.provider_type for u in units if u.get_assigned_agent().get_worker().worker_name == pseudonym
            ]

    assert wait_until(providers_in_mephisto) == [provider.name]
