"""Going back to a backup goes back on no decision about a person, and on no payment."""

import re
import shutil

import pytest

from tests.support import prolific
from tests.support.commands import command, refused
from tests.support.studies import approve_all, configure, do, make_study
from useevents.collection.pay.sheets import confirm_payout, new_payout
from useevents.collection.pay.top_ups import grant_top_ups, plan_top_ups
from useevents.collection.providers.invites import Invites
from useevents.collection.store import ledger
from useevents.collection.store.decisions import decision_in_force
from useevents.collection.store.review_queues import waiting_count
from useevents.collection.store.submissions import narration_of
from useevents.collection.study.folder import Study
from useevents.collection.workflow.erasure import ERASED, erase_text
from useevents.collection.workflow.refusal import Refusal
from useevents.collection.workflow.restoring import catch_up, take_backup
from useevents.collection.workflow.reviews import decide, undo
from useevents.collection.workflow.withdrawal import erase, withdraw
from useevents.collection.workflow.workers import find_worker
from useevents.training.tasks.sources import STARTER_EVENTS

on = prolific.on
NAME = "Zebedee Quarrington"


def admitted(study, link):
    try:
        return Invites(study).admit(link).worker.name
    except Refusal as refusal:
        return refusal.cause


@pytest.mark.parametrize("way", ["restore", "serve the backup"])
def test_erasures_withdrawals_links_and_payments_outlast_a_restore(study, tmp_path, way):
    configure(study, budget__cap_cents=1000, narration__reward_cents=100, targets__normal=9)
    links = {name: Invites(study).invite(name) for name in (NAME, "leaver", "revoked")}
    erased, left = do(study, NAME, "narration"), do(study, "leaver", "narration")
    decide(study, [erased, left], "approved", f"Well done, {NAME}.")
    command("backup", study.folder, "-o", tmp_path / "backup")

    links["newcomer"] = Invites(study).invite("newcomer")
    decide(study, [do(study, "newcomer", "narration")], "approved")
    confirm_payout(study, new_payout(study).id)
    do(study, "newcomer", "narration")
    erase(study, find_worker(study, NAME))
    withdraw(study, find_worker(study, "leaver"))
    erase_text(study, find_worker(study, "leaver"))
    Invites(study).revoke(find_worker(study, "revoked"))

    if way == "restore":
        assert "--yes" in refused("restore", study.folder, "--from", tmp_path / "backup")
        command("restore", study.folder, "--from", tmp_path / "backup", "--yes")
    with Study(study.folder if way == "restore" else tmp_path / "backup") as back:
        assert catch_up(back) == (None if way == "restore" else study.folder)
        assert back.column("SELECT state FROM items") == ["drafting", "dropped"]
        assert narration_of(back, 2).narration == ERASED
        assert not [path for path in back.folder.rglob("*.db*") if b"Quarrington" in path.read_bytes()]
        now = [admitted(back, re.split("[/#]", link)[-1]) for link in links.values()]
        assert now == ["revoked_link", "leaver", "revoked_link", "newcomer"]
        decide(back, [do(back, "newcomer", "narration")], "approved")
        assert new_payout(back).cents == 200
        assert ledger.committed_cents(back) == 500
        assert back.value("SELECT max(id) FROM items") == 5
        assert not back.rows("PRAGMA foreign_key_check")


def test_a_restore_neither_pays_rejected_work_nor_unpays_what_was_accepted(study, tmp_path):
    configure(study, budget__cap_cents=1000, narration__reward_cents=100)
    work = copied, fair, reopened, unread = [do(study, "ann", "narration") for _ in range(4)]
    decide(study, [copied], "approved")
    decide(study, [fair], "rejected", "Too short.")
    hasty = decide(study, [reopened], "rejected", "Too short.")
    take_backup(study, tmp_path / "backup")
    decide(study, [copied, unread], "rejected", "Copied.")
    decide(study, [fair], "approved")
    undo(study, hasty)
    for _ in range(2):
        command("restore", study.folder, "--from", tmp_path / "backup", "--yes")
        decisions = [decision_in_force(study, one) for one in work]
        assert [one and (one.verdict, one.reason) for one in decisions] == [
            ("rejected", "Copied."),
            ("approved", ""),
            None,
            ("rejected", "Copied."),
        ]
        assert (waiting_count(study), ledger.committed_cents(study)) == (1, 200)
    assert new_payout(study).cents == 100


def test_a_top_up_follows_its_work_after_a_restore_unless_that_is_lost(study, tmp_path):
    configure(study, budget__cap_cents=2000, narration__reward_cents=100)
    kept = do(study, "ann", "narration")
    study.execute("UPDATE submissions SET seconds = 600")
    take_backup(study, tmp_path / "backup")
    do(study, "bo", "narration")
    study.execute("UPDATE submissions SET seconds = 900 WHERE id != ?", kept)
    approve_all(study)
    grant_top_ups(study, plan_top_ups(study, 1200))
    command("restore", study.folder, "--from", tmp_path / "backup", "--yes")
    bonuses = [ledger.totals(study)["bonus"]]
    for verdict in ("approved", "rejected"):
        decide(study, [kept], verdict, "Read again.")
        bonuses.append(ledger.totals(study)["bonus"])
    assert bonuses == [200, 300, 200]


def test_a_sitting_done_since_the_backup_is_still_paid_and_only_once(on, tmp_path):
    on.publish()
    take_backup(on.study, tmp_path / "backup")
    paid = on.leave(2)[0]
    approve_all(on.study), on.sync()
    waiting = on.complete()[0]
    command("restore", on.study.folder, "--from", tmp_path / "backup", "--yes")
    on.sync(), on.sync()
    assert on.fake.paid() == {paid.participant: 200, waiting.participant: 300}


def test_a_backup_of_a_lost_study_finds_the_bonus_that_it_has_forgotten(on, tmp_path):
    on.publish()
    submission, _ = on.leave(2)
    approve_all(on.study)
    take_backup(on.study, tmp_path / "backup")
    on.sync()
    on.study.folder.rename(tmp_path / "lost")
    command("restore", on.study.folder, "--from", tmp_path / "backup")
    assert "Nothing needs your attention" in command("prolific", "sync", on.study.folder).stdout
    assert on.fake.paid() == {submission.participant: 200}


def test_a_backup_pays_nothing_while_its_study_is_there(study, tmp_path):
    configure(study, budget__cap_cents=1000, narration__reward_cents=100)
    decide(study, [do(study, "ann", "narration")], "approved")
    take_backup(study, tmp_path / "backup")
    command("backup", tmp_path / "backup", "-o", tmp_path / "second")
    shutil.rmtree(tmp_path / "backup")
    command("restore", study.folder, "--from", tmp_path / "second", "--yes")
    [replaced] = (study.folder / "backups").iterdir()
    for copy in (tmp_path / "second", replaced):
        for group, name, *rest in (
            ("pay", "sheet", "-o", tmp_path / "sheet.csv"),
            ("pay", "bonus", "--rate", "12"),
            ("prolific", "sync"),
            ("prolific", "publish", "narration"),
        ):
            assert f"restore {study.folder} --from {copy}" in refused(group, name, copy, *rest)
    assert "1.00" in command("pay", "sheet", study.folder, "-o", tmp_path / "sheet.csv").stderr


@pytest.mark.parametrize("later", [withdraw, erase])
def test_a_backup_is_exported_only_until_someone_has_left_its_study(study, tmp_path, later):
    do(study, "ann", "narration")
    command("import", study.folder, STARTER_EVENTS)
    approve_all(study)
    take_backup(study, copy := tmp_path / "backup")
    command("export", copy, "-o", tmp_path / "before")
    later(study, find_worker(study, "ann"))
    assert "restore" in refused("export", copy, "-o", tmp_path / "after")
    assert "restore" in refused("judgements", "export", copy, "-o", tmp_path / "after.jsonl")


def test_only_an_earlier_state_of_the_same_study_is_restored(study, tmp_path):
    with make_study(tmp_path / "other"):
        assert "not an earlier state" in refused(
            "restore", study.folder, "--from", tmp_path / "other", "--yes"
        )
    assert "no backup" in refused("restore", study.folder, "--from", tmp_path / "nothing", "--yes")


def test_a_lost_study_is_restored_as_it_was_and_a_later_link_is_refused(study, tmp_path):
    do(study, "ann", "narration")
    take_backup(study, tmp_path / "backup")
    link = Invites(study).invite("newcomer")
    shutil.rmtree(study.folder)
    assert "lost" in command("restore", study.folder, "--from", tmp_path / "backup").stderr
    with Study(study.folder) as back:
        assert (waiting_count(back), admitted(back, re.split("[/#]", link)[-1])) == (1, "revoked_link")
