"""A rule gives one answer, wherever it is asked."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.prolific import on  # noqa: F401
from tests.support.studies import approve_all, configure, do, hand_in, make_study, ready_to_ground, take
from useevents.collection.pay.hourly import hourly_pay
from useevents.collection.pay.top_ups import plan_top_ups
from useevents.collection.reports.field_changes import count_new_groundings, field_changes
from useevents.collection.reports.suggestions import suggestions
from useevents.collection.reports.workers import summarise_workers
from useevents.collection.store.decisions import decision_in_force
from useevents.collection.store.planted import add_planted_result
from useevents.collection.store.submissions import submission_by_id
from useevents.collection.transfer.exporting import export_dataset
from useevents.collection.workflow.allowlist import set_standing
from useevents.collection.workflow.claims import time_out_claims
from useevents.collection.workflow.refusal import Refusal
from useevents.collection.workflow.reviews import decide, undo
from useevents.collection.workflow.withdrawal import withdraw
from useevents.collection.workflow.workers import find_worker


def test_a_sitting_paid_by_item_and_then_in_full_has_earned_both(on):  # noqa: F811
    on.publish()
    submission, _ = on.leave(2)
    approve_all(on.study)
    on.sync()
    submission.status = "APPROVED"
    on.sync()
    assert ("paid_both_ways", submission.id) in on.findings()
    on.study.execute("UPDATE submissions SET seconds = 900")
    on.study.execute("UPDATE sittings SET arrived_at = (SELECT min(started_at) FROM claims)")
    assert hourly_pay(on.study).overall.cents == 500
    assert [top_up.cents for top_up in plan_top_ups(on.study, 1200).top_ups] == [100]


def test_withdrawn_work_is_in_no_figure(study, tmp_path):
    ready_to_ground(study)
    do(study, "leaver", "grounding")
    approve_all(study)
    withdraw(study, find_worker(study, "leaver"))
    do(study, "stayer", "grounding")
    approve_all(study)
    count_new_groundings(study)
    assert field_changes(study).groundings == 1
    export_dataset(study, tmp_path / "dataset")
    assert "1 narrated and 1 grounded" in (tmp_path / "dataset/README.md").read_text("utf-8")


def test_the_workers_table_and_the_suggestions_give_one_acceptance(study):
    configure(study, targets__normal=8)
    work = [do(study, "ann", "narration") for _ in range(8)]
    decide(study, work[:6], "approved")
    decide(study, work[6:], "set_aside")
    for check, caught in zip(work[4:], (False, False, True, True), strict=True):
        add_planted_result(study, check, find_worker(study, "ann").id, "observer", caught=caught)
    [summary], [suggestion] = summarise_workers(study), suggestions(study)
    assert (summary.submitted, summary.reviewed, summary.acceptance) == (8, 4, 1)
    assert suggestion.evidence == "4 of 4 reviewed submissions approved; caught 2 of 4 planted errors"


@pytest.fixture(scope="module")
def roomy(tmp_path_factory):
    with make_study(tmp_path_factory.mktemp("roomy") / "study", 200) as study:
        study.execute("PRAGMA synchronous = OFF")
        yield study


@given(st.lists(st.sampled_from(["approved", "set_aside", "rejected"]) | st.integers(0, 5), max_size=8))
def test_the_decision_in_force_is_the_latest_not_undone(roomy, steps):
    work, standing = do(roomy, "ann", "narration"), []
    for step in steps:
        if isinstance(step, str):
            standing.append((decide(roomy, [work], step, "Why."), step))
        elif standing:
            undo(roomy, standing.pop(step % len(standing))[0])
        decision = decision_in_force(roomy, work)
        found = (decision and decision.id, submission_by_id(roomy, work).verdict)
        assert found == (standing[-1] if standing else (None, "pending"))


def test_whoever_the_study_would_refuse_is_not_offered_a_place(on):  # noqa: F811
    configure(on.study, targets__normal=30, narration__max_per_worker=5)
    on.publish()
    near_cap, blocked, welcome = (on.leave(items)[0].participant for items in (3, 1, 2))
    set_standing(on.study, [find_worker(on.study, blocked)], "blocked")
    on.sync()
    offered = [bool(on.fake.start(person, "narration")) for person in (near_cap, blocked, welcome)]
    assert offered == [False, False, True]


def test_late_work_outlasts_a_change_of_access_but_not_the_cap(study):
    late = [take(study, name, "narration") for name in ("ann", "bo")]
    time_out_claims(study, [claim.id for claim in late])
    do(study, "bo", "narration")
    configure(study, narration__access="allowlist", narration__max_per_worker=1)
    assert hand_in(study, late[0])
    with pytest.raises(Refusal) as refused:
        hand_in(study, late[1])
    assert refused.value.cause == "cap_reached"
