"""How items move through a study, without a server."""

import json
from collections import Counter
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.events import make_event
from tests.support.studies import (
    approve_all,
    configure,
    do,
    draft_unchanged,
    hand_in,
    make_study,
    ready_to_ground,
    take,
)
from useevents.collection.reports.workers import summarise_workers
from useevents.collection.store import ledger
from useevents.collection.store.claims import held_claim
from useevents.collection.store.items import item_counts
from useevents.collection.store.review_queues import review_queue
from useevents.collection.store.submissions import work_of
from useevents.collection.study.folder import Study
from useevents.collection.transfer import importing
from useevents.collection.workflow.allowlist import set_standing
from useevents.collection.workflow.claims import release_overdue_claims, time_out_claims
from useevents.collection.workflow.items import refresh_item, targets_reached
from useevents.collection.workflow.refusal import Refusal
from useevents.collection.workflow.reviews import decide, undo
from useevents.collection.workflow.workers import ensure_worker
from useevents.errors import UserError
from useevents.events import Grounding, Invalid, split_event


def refused(study, name, stage):
    with pytest.raises(Refusal) as raised:
        take(study, name, stage)
    return raised.value.cause


def states(study):
    return study.column("SELECT state FROM items ORDER BY id")


def run_out_of_time(study):
    study.execute("UPDATE claims SET expires_at = started_at")
    release_overdue_claims(study)


def test_narrations_are_handed_out_in_the_target_mix_and_no_further(tmp_path):
    study = make_study(tmp_path / "study", 8, 1, 1)
    assert Counter(take(study, f"w{n}", "narration").kind for n in range(10)) == {
        "normal": 8,
        "boring": 1,
        "failed": 1,
    }
    assert refused(study, "late", "narration") == "no_work_yet"


def test_no_object_is_offered_again_before_the_others(tmp_path):
    study = make_study(tmp_path / "study", 30)
    offered = [row["id"] for n in range(30) for row in take(study, f"w{n}", "narration").payload["objects"]]
    assert len(set(offered)) == len(offered) == 150


def test_a_narration_is_approved_before_anyone_is_paid_to_ground_it(study):
    do(study, "a", "narration")
    draft_unchanged(study)
    assert refused(study, "b", "grounding") == "no_work_yet"
    approve_all(study)
    draft_unchanged(study)
    assert take(study, "b", "grounding").item_id == 1


def test_without_waiting_an_event_still_needs_both_approvals(study):
    configure(study, grounding__wait_for_approval=False)
    narration = do(study, "a", "narration")
    draft_unchanged(study)
    decide(study, [do(study, "b", "grounding")], "approved")
    assert states(study) == ["narration_review"]
    decide(study, [narration], "approved")
    assert states(study) == ["usable"]


def test_nobody_grounds_their_own_narration_or_one_that_another_holds(study):
    ready_to_ground(study, narrator="a")
    assert refused(study, "A", "grounding") == "no_work_yet"
    take(study, "b", "grounding")
    assert refused(study, "c", "grounding") == "no_work_yet"


def test_expired_work_returns_to_the_queue(study):
    """Potato 100: abandoned items counted as done."""
    ready_to_ground(study)
    first = take(study, "b", "grounding")
    run_out_of_time(study)
    assert take(study, "c", "grounding").item_id == first.item_id


def test_work_that_comes_late_is_kept(study):
    ready_to_ground(study)
    late = take(study, "b", "grounding")
    run_out_of_time(study)
    in_time = take(study, "c", "grounding")
    decide(study, [hand_in(study, late), hand_in(study, in_time)], "approved")
    assert states(study) == ["usable"]
    assert study.value("SELECT count(*) FROM events") == 1


def test_a_repeated_submission_is_harmless(study):
    claim = take(study, "a", "narration")
    assert hand_in(study, claim) == hand_in(study, claim)
    assert states(study) == ["narration_review"]


def test_a_refused_grounding_goes_to_someone_else(study):
    ready_to_ground(study)
    decide(study, [do(study, "b", "grounding")], "set_aside")
    assert refused(study, "b", "grounding") == "no_work_yet"
    assert take(study, "c", "grounding").item_id == 1


def test_an_invalid_interaction_is_replaced(study):
    configure(study, targets__normal=1)
    ready_to_ground(study)
    verdict = do(study, "b", "grounding", Invalid(reason="Nonsense."))
    assert refused(study, "c", "narration") == "no_work_yet"
    decide(study, [verdict], "approved")
    assert states(study) == ["dropped"]
    assert take(study, "c", "narration").kind == "normal"


def test_the_rewrite_replaces_a_narration_that_leaned_on_context(study):
    ready_to_ground(study)
    rewrite = Grounding(uses_context=True, alternate="You do it plainly.", external="{actor} does it.")
    decide(study, [do(study, "b", "grounding", rewrite)], "approved")
    event = json.loads(study.value("SELECT record FROM events"))
    assert (event["narration"], event["alternate"]) == ("You do it plainly.", None)


def test_nobody_is_paid_to_ground_beyond_the_target(study):
    ready_to_ground(study, 3)
    configure(study, targets__normal=1)
    do(study, "b", "grounding")
    assert refused(study, "c", "grounding") == "no_work_yet"


def test_a_cap_still_holds_after_approval(study):
    """Mephisto 535: the cap ignored reviewed work."""
    configure(study, narration__max_per_worker=1)
    do(study, "a", "narration")
    approve_all(study)
    assert refused(study, "a", "narration") == "cap_reached"


def test_an_empty_allowlist_admits_nobody(study):
    configure(study, narration__access="allowlist")
    assert refused(study, "a", "narration") == "not_allowlisted"


def test_allowlisted_work_is_approved_unless_flagged_or_taken_back(study):
    flagged, plain = do(study, "a", "narration"), do(study, "a", "narration")
    study.insert("flags", submission_id=flagged, name="pasted", detail="")
    assert set_standing(study, [ensure_worker(study, "a")], "allowed") == 1
    do(study, "a", "narration")
    assert review_queue(study) == [flagged]
    undo(study, study.value("SELECT decision_id FROM reviews WHERE submission_id = ?", plain))
    do(study, "a", "narration")
    assert review_queue(study) == [flagged, plain]


def test_blocking_frees_the_workers_item(study):
    ready_to_ground(study)
    claim = take(study, "b", "grounding")
    set_standing(study, [ensure_worker(study, "b")], "blocked")
    assert refused(study, "b", "narration") == "blocked"
    assert take(study, "c", "grounding").item_id == claim.item_id


def test_undo_restores_the_verdict_before(study):
    work = [do(study, "a", "narration") for _ in range(2)]
    decide(study, work[:1], "approved")
    decide(study, work_of(study, ensure_worker(study, "a").id, include_reviewed=True), "rejected", "Copied.")
    assert states(study) == ["dropped", "dropped"]
    assert undo(study).changed == work
    assert states(study) == ["drafting", "narration_review"]
    [summary] = summarise_workers(study)
    assert (summary.submitted, summary.acceptance) == (2, 1.0)


def test_a_decision_is_all_or_nothing_and_a_rejection_needs_a_reason(study):
    work = do(study, "a", "narration")
    with pytest.raises(UserError, match="no submission 99"):
        decide(study, [work, 99], "approved")
    with pytest.raises(UserError, match="needs a reason"):
        decide(study, [work], "rejected", "  ")
    assert review_queue(study) == [work]


def test_the_budget_counts_work_in_progress_and_keeps_room_to_ground_it(study):
    configure(study, budget__cap_cents=900, narration__reward_cents=100, grounding__reward_cents=300)
    claims = [take(study, name, "narration") for name in "ab"]
    assert refused(study, "c", "narration") == "out_of_budget"
    decide(study, [hand_in(study, claim) for claim in claims], "approved")
    draft_unchanged(study)
    for name in "ab":
        do(study, name, "grounding")
    assert ledger.committed_cents(study) == 800


def test_work_set_aside_is_paid_and_rejected_work_is_not(study):
    configure(study, budget__cap_cents=1000, narration__reward_cents=110)
    decide(study, [do(study, "a", "narration")], "set_aside")
    decide(study, [do(study, "a", "narration")], "rejected", "Gibberish.")
    assert study.column("SELECT state FROM ledger ORDER BY id") == ["owed", "void"]
    assert ledger.committed_cents(study) == 110


STEPS = ["narration", "grounding", "submit", "abandon", "late", "approved", "set_aside", "rejected", "undo"]


def take_step(study, step, name):
    worker = ensure_worker(study, name)
    held = held_claim(study, worker, "narration") or held_claim(study, worker, "grounding")
    if step in ("narration", "grounding"):
        if not held:
            take(study, name, step)
    elif step in ("submit", "abandon", "late"):
        if held and step != "submit":
            time_out_claims(study, [held.id])
        if held and step != "abandon":
            hand_in(study, held)
    elif step == "undo":
        undo(study)
    else:
        decide(study, review_queue(study, limit=1), step, "A reason.")


@settings(max_examples=25)
@given(st.lists(st.tuples(st.sampled_from(STEPS), st.sampled_from("abc")), min_size=40, max_size=90))
def test_whatever_happens_the_books_balance_and_the_target_is_reached(tmp_path_factory, steps):
    """Mephisto 771: a run with dropouts stalled short of its target."""
    paid = {"reward_cents": 10}
    folder = tmp_path_factory.mktemp("study")
    with make_study(folder, 2, 1, 1, narration=paid, grounding=paid, budget={"cap_cents": 10_000}) as study:
        study.execute("PRAGMA synchronous = OFF")
        for step, name in steps:
            with suppress(Refusal, UserError):
                take_step(study, step, name)
            draft_unchanged(study)

        before = states(study)
        for item_id in study.column("SELECT id FROM items"):
            refresh_item(study, item_id)
        assert states(study) == before
        assert +item_counts(study) == Counter(map(tuple, study.rows("SELECT kind, state FROM items")))
        assert not study.rows(
            "SELECT 1 FROM submissions WHERE item_id GROUP BY item_id, worker_id HAVING count(*) > 1"
        )
        run_out_of_time(study)
        study.execute("UPDATE late_claims SET until = 0")
        release_overdue_claims(study)
        payable = study.value("SELECT count(*) FROM submissions WHERE verdict != 'rejected'")
        assert ledger.committed_cents(study) == 10 * payable

        for _ in range(8):
            for name, stage in (("x", "narration"), ("y", "grounding")):
                with suppress(Refusal):
                    do(study, name, stage)
                approve_all(study)
                draft_unchanged(study)
        assert targets_reached(study)


def test_a_large_import_lets_workers_save_and_can_be_finished_after_ctrl_c(study, monkeypatch):
    narrations = [(None, split_event(make_event(phrase=f"swing number {n}"))[0]) for n in range(5)]
    held = take(study, "ada", "narration")

    def work_then_interrupt(_):
        with Study(study.folder) as served:
            hand_in(served, held)
        raise KeyboardInterrupt

    monkeypatch.setattr(importing, "BATCH", 2)
    with study.running(), monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(importing.time, "sleep", work_then_interrupt)
        importing.import_work(study, narrations, [])
    assert importing.import_work(study, narrations, []) == {"repeats": 2, "narrations": 3}
    assert study.pairs("SELECT verdict, count(*) FROM submissions GROUP BY 1") == {
        "approved": 5,
        "pending": 1,
    }
