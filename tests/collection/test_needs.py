"""What needs the researcher, and the overview's counts."""

import json
import re
import subprocess

from click.testing import CliRunner

from tests.support import prolific
from tests.support.commands import command, refused
from tests.support.studies import approve_all, configure, do, draft_unchanged, ready_to_ground, take
from useevents.cli import cli
from useevents.collection.dashboard.overview import _overview_page
from useevents.collection.dashboard.site import Parameters
from useevents.collection.providers.invites import Invites
from useevents.collection.reports.needs import needs
from useevents.collection.store.consents import add_agreement
from useevents.collection.workflow.consent import consent_in_force
from useevents.collection.workflow.quizzes import quiz_result, record_quiz_try
from useevents.collection.workflow.reviews import decide
from useevents.collection.workflow.workers import find_worker

on = prolific.on


def join(study, *names):
    for name in names:
        Invites(study).invite(name)
        add_agreement(study, find_worker(study, name).id, consent_in_force(study).version)


def kinds(study):
    return [need.kind for need in needs(study)]


def overview(study):
    return " ".join(re.sub("<[^>]+>", " ", _overview_page(study, Parameters())).split())


def test_work_that_no_present_worker_may_take_leads_status_and_stalls_the_forecast(study):
    assert kinds(study) == ["no_workers"]
    join(study, "narrator", "bo")
    ready_to_ground(study, 4)
    groundings = [do(study, "bo", "grounding") for _ in range(4)]
    assert kinds(study) == ["review"]
    decide(study, groundings[:3], "approved")
    decide(study, groundings[3:], "set_aside")
    printed = command("status", study.folder).stdout
    assert printed.startswith("Needs you\n- 1 grounding waits, and no present worker may take it (2 wrote")
    assert f"useevents invite {study.folder} NAME" in printed
    assert "time to target stalled" in overview(study)
    join(study, "cy")
    assert json.loads(command("status", study.folder, "--json").stdout)["needs"] == []


def test_a_failed_quiz_is_named_and_can_be_reset(study):
    join(study, "ann")
    assert "nothing to reset" in refused("workers", "reset-quiz", study.folder, "ann")
    for number in (1, 2):
        record_quiz_try(study, find_worker(study, "ann"), "narration", number, [])
    assert [need.command for need in needs(study)] == ["useevents workers reset-quiz STUDY NAME"]
    command("workers", "reset-quiz", study.folder, "ann")
    assert (kinds(study), quiz_result(study, find_worker(study, "ann"), "narration")) == ([], None)


def test_the_budget_the_drafter_and_a_closed_stage_are_listed(study):
    join(study, "ann")
    configure(study, budget__cap_cents=1000, narration__reward_cents=900)
    take(study, "ann", "narration")
    assert kinds(study) == ["budget_full"]
    configure(study, narration__reward_cents=10, narration__access="closed")
    study.set_meta("drafter_problem", "Run this.")
    assert kinds(study) == ["drafter", "closed", "budget_nearly_full"]
    assert all(need.command for need in needs(study))


def test_reviews_near_automatic_approval_are_listed_until_they_are_done(on):
    on.publish()
    on.complete(), on.fake.let_days_pass(15), on.sync()
    assert kinds(on.study) == ["nears_approval"]
    approve_all(on.study), on.sync(), draft_unchanged(on.study)
    assert kinds(on.study) == ["no_worker"]
    assert needs(on.study)[0].command == "useevents prolific publish STUDY grounding"


def test_a_stage_that_is_not_recruiting_comes_with_its_command(on):
    on.publish(places=1)
    on.complete(), on.sync()
    assert [need.command for need in needs(on.study)] == ["useevents prolific top-up STUDY narration N"]
    configure(on.study, narration__reward_cents=120), on.sync()
    assert [need.command for need in needs(on.study)] == ["useevents prolific stop STUDY narration"]
    configure(on.study, narration__access="closed"), on.sync()
    assert kinds(on.study) == ["closed"]


def test_a_command_that_offers_choices_makes_none_when_it_is_pasted_whole(on):
    on.publish()
    on.fake.finish(on.sit(1)[0]), on.sync()
    [offered] = [need.command for need in needs(on.study) if need.kind == "missing_work"]
    pasted = subprocess.run(["bash", "-c", f"echo {offered}"], capture_output=True, text=True, check=True)
    arguments = [str(on.study.folder) if word == "STUDY" else word for word in pasted.stdout.split()[1:]]
    assert "unexpected extra arguments" in CliRunner().invoke(cli, arguments).output


def test_the_funnel_and_the_headline_agree_with_a_hand_count(study):
    configure(study, grounding__wait_for_approval=False, targets__normal=5)
    narrations = [do(study, "ann", "narration") for _ in range(5)]
    draft_unchanged(study)
    groundings = [do(study, "bo", "grounding") for _ in range(4)]
    decide(study, narrations[:3] + groundings, "approved")
    configure(study, targets__normal=2, targets__boring=1)
    page = overview(study)
    assert "Usable events 2 of a target of 3, and 1 more" in page
    steps = re.search(r"Narrated.*?Towards", page)[0]
    assert re.findall(r"(\d+) \d+%", steps) == ["5", "3", "5", "4", "3"]
