"""Mephisto's own review calls change the study and its ledger, or say why they cannot."""

import json
import shutil

import pytest

from tests.support.datasets import command
from tests.support.studies import Server, do, make_study, wait_until
from useevents.collection.pay.sheets import new_payout
from useevents.collection.results import data_browser
from useevents.collection.store.ledger import totals_by_state
from useevents.collection.study.folder import Study
from useevents.collection.workflow.allowlist import set_standing
from useevents.collection.workflow.restoring import restore, take_backup
from useevents.collection.workflow.reviews import undo
from useevents.collection.workflow.withdrawal import erase, withdraw
from useevents.collection.workflow.workers import find_worker
from useevents.errors import UserError

# isort: split
from mephisto.tools.examine_utils import run_examine_by_worker
from mephisto.utils.qualifications import find_or_create_qualification


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    """Three waiting narrations by one worker, which a server has told Mephisto of."""
    paid = {"narration": {"reward_cents": 100}, "budget": {"cap_cents": 1000}}
    with make_study(tmp_path_factory.mktemp("served") / "study", **paid) as study:
        for _ in range(3):
            do(study, "ann", "narration")
        with Server(study), data_browser(study.folder) as browser:
            wait_until(lambda: len(browser.db.statuses_by_claim()) == 3)
            wait_until(lambda: set(browser.db.statuses_by_claim().values()) == {"completed"})
    return study.folder


@pytest.fixture
def study(served, tmp_path):
    with Study(shutil.copytree(served, tmp_path / "study")) as study:
        yield study


@pytest.fixture
def results(study):
    with data_browser(study.folder) as browser:
        yield browser


@pytest.fixture
def agents(results):
    return [unit.get_assigned_agent() for unit in results.get_units_for_task_name("narration")]


def verdicts(study):
    return study.column("SELECT verdict FROM submissions ORDER BY id")


def standing(study):
    return find_worker(study, "ann").standing


def test_verdicts_reach_the_ledger_once_and_can_be_undone(study, results, agents):
    agents[0].approve_work()
    agents[1].soft_reject_work()
    with pytest.raises(UserError, match="needs a reason"):
        agents[2].reject_work("")
    agents[2].reject_work("Copied.")
    agents[2].reject_work("Copied.")
    assert verdicts(study) == ["approved", "set_aside", "rejected"]
    assert +totals_by_state(study) == {("reward", "owed"): 200, ("reward", "void"): 100}
    assert [agent.get_status() for agent in agents] == ["approved", "soft_rejected", "rejected"]
    undo(study)
    assert verdicts(study)[2] == "pending"


def test_work_that_has_gone_for_payment_cannot_be_rejected(study, agents):
    agents[0].approve_work()
    new_payout(study)
    with pytest.raises(UserError, match="already on a payout"):
        agents[0].reject_work("Too late.")
    assert (verdicts(study)[0], agents[0].get_status()) == ("approved", "approved")


def test_mephistos_own_review_script_runs(study, results, monkeypatch):
    typed = iter(["a", "p", "r", "Copied.", "y", "Copies."])
    monkeypatch.setattr("builtins.input", lambda _: next(typed))
    run_examine_by_worker(results.db, str, "narration")
    assert (verdicts(study), standing(study)) == (["approved", "set_aside", "rejected"], "blocked")


def test_the_two_qualifications_are_the_studys_lists(study, results, agents):
    worker = agents[0].get_worker()
    assert worker.grant_qualification("useevents-allowed")
    assert (standing(study), verdicts(study)) == ("allowed", ["approved"] * 3)
    assert [agent.get_status() for agent in agents] == ["approved"] * 3
    assert results.get_workers_with_qualification("useevents-allowed") == [worker]
    assert worker.unblock_worker("Never was.", None)
    assert standing(study) == "allowed"
    assert worker.revoke_qualification("useevents-allowed")
    assert standing(study) == "new"
    assert worker.block_worker("Copies.") == (True, "")
    assert worker.is_blocked(None)
    assert worker.is_qualified("useevents-blocked")
    with pytest.raises(UserError, match="Unblock them"):
        worker.grant_qualification("useevents-allowed")
    worker.unblock_worker("A mistake.", None)
    assert standing(study) == "new"


def test_a_list_changed_while_nothing_was_served_shows_in_mephisto(study):
    set_standing(study, [find_worker(study, "ann")], "allowed")
    with data_browser(study.folder) as browser:
        assert len(browser.get_workers_with_qualification("useevents-allowed")) == 1


def test_a_change_that_the_study_would_not_follow_is_refused(study, results, agents):
    worker = agents[0].get_worker()
    find_or_create_qualification(results.db, "my-pool")
    for name in ("my-pool", "useevents-narration-quiz"):
        with pytest.raises(UserError, match="would do nothing"):
            worker.grant_qualification(name)
        assert not worker.is_qualified(name)
    with pytest.raises(UserError, match="approve_work"):
        agents[0].update_status("approved")
    withdraw(study, find_worker(study, "ann"))
    with pytest.raises(UserError, match="has withdrawn"):
        worker.unblock_worker("Come back.", None)


def test_a_bonus_is_owed_on_the_next_sheet_within_the_budget(study, agents):
    worker = agents[0].get_worker()
    assert worker.bonus_worker(1.15, "Well done.") == (True, "")
    for amount, cause in (
        (6, "budget"),
        (-1, "whole number"),
        (0.125, "whole number"),
        (float("nan"), "whole"),
    ):
        with pytest.raises(UserError, match=cause):
            worker.bonus_worker(amount, "Well done.")
    assert new_payout(study).cents == 115


def test_reasons_are_kept_through_a_restore_and_lose_an_erased_name(study, tmp_path, capsys):
    def notes():
        command("workers", "notes", study.folder, "--json")
        return [(note["what"], note["reason"]) for note in json.loads(capsys.readouterr().out)]

    take_backup(study, tmp_path / "backup")
    with data_browser(study.folder) as browser:
        agents = [unit.get_assigned_agent() for unit in browser.get_units_for_task_name("narration")]
        worker = agents[0].get_worker()
        worker.block_worker("Ann copies.")
        worker.unblock_worker("A mistake.", None)
        worker.bonus_worker(1.15, "Sorry.")
        with pytest.raises(UserError, match="budget"):
            worker.bonus_worker(60, "Never granted.")
    restore(study.folder, tmp_path / "backup", agree=lambda _: None)
    assert notes() == [("blocked", "Ann copies."), ("reset", "A mistake."), ("bonus of 1.15 USD", "Sorry.")]
    command("pay", "cancel", study.folder, "--yes")
    command("review", "reject", study.folder, "--worker", "ann", "--reason", "Copied.")
    erase(study, find_worker(study, "ann"))
    capsys.readouterr()
    assert notes()[0] == ("blocked", "[…] copies.")


def test_work_handed_in_just_before_serve_stops_is_listed(study):
    with Server(study):
        do(study, "bea", "narration")
    with data_browser(study.folder) as browser:
        assert len(browser.get_units_for_task_name("narration")) == 4


def test_a_unit_has_its_assignments_data_without_a_file_of_its_own(study):
    with data_browser(study.folder) as browser:
        units = browser.get_units_for_task_name("narration")
        assert [unit.get_assignment_data().shared for unit in units] == [{"stage": "narration"}] * 3
    assert not list(study.folder.rglob("assign_data.json"))
    in_runs = study.folder.glob("mephisto/data/runs/*/*/*")
    assert {path.name for path in in_runs if path.is_dir()} <= {"build", "reservations"}
