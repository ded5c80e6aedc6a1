"""Who judges what, and which judgements count."""

import json
import random
import shutil
import sqlite3
from collections import Counter

import pytest

from tests.support.evaluations import A, I, evaluation_study, evaluation_table, judge, mark, narrate, narrated
from tests.support.prolific import completion_code, rehearsal
from tests.support.studies import configure, take
from useevents.collection.prolific.fake.platform import new_id
from useevents.collection.reports.judgements import counted_judgements
from useevents.collection.reports.review_sheet import review_sheet
from useevents.collection.stages.evaluation.models import adopt, read_lineup
from useevents.collection.stages.registry import stages_of
from useevents.collection.store.ledger import committed_cents
from useevents.collection.store.review_queues import review_queue
from useevents.collection.workflow.claims import release_claims, time_out_claims
from useevents.collection.workflow.refusal import Refusal
from useevents.collection.workflow.reviews import decide, undo
from useevents.collection.workflow.withdrawal import withdraw
from useevents.collection.workflow.workers import find_worker
from useevents.errors import UserError


@pytest.fixture(scope="module")
def table(tmp_path_factory):
    return evaluation_table(tmp_path_factory, interactions=2, reward_cents=10)


@pytest.fixture
def evaluated(tmp_path, table):
    with evaluation_study(tmp_path / "evaluated", table, budget={"cap_cents": 10_000}) as study:
        study.execute("PRAGMA synchronous = OFF")
        yield study


def cause(study, name):
    with pytest.raises(Refusal) as raised:
        take(study, name, "evaluation")
    return raised.value.cause


def readopt(study):
    adopt(study, read_lineup(study.folder, study.settings.evaluation))


def test_without_models_the_stage_is_closed_and_needs_no_budget(study):
    configure(study, evaluation__reward_cents=50, evaluation__access="allowlist")
    stage = stages_of(study)["evaluation"]
    assert (cause(study, "ada"), stage.work_left(), stage.is_complete()) == ("closed", 0, True)
    assert study.settings.evaluation.interactions == 100


@pytest.mark.parametrize(
    ("changes", "fix"),
    [
        ({"evaluation__models": ["a/model", "b/model/"], "evaluation__tasks": "t"}, "name of its own"),
        ({"evaluation__models": ["a"]}, "set evaluation.tasks"),
    ],
)
def test_settings_that_cannot_run_are_refused(study, changes, fix):
    with pytest.raises(UserError, match=fix):
        configure(study, **changes)


def test_models_get_the_same_settings_and_each_worker_an_even_mix(evaluated):
    configure(evaluated, evaluation__interactions=30)
    choose, held = random.Random(0), {}
    while not stages_of(evaluated)["evaluation"].is_complete():
        name = choose.choice(["keen"] * 4 + ["ada", "ben", "cy"])
        if name in held:
            mark(evaluated, held.pop(name))
        elif stages_of(evaluated)["evaluation"].work_left():
            held[name] = narrated(evaluated, name)
    judgements = counted_judgements(evaluated)
    shown = {
        model: sorted((one.slot, one.setting) for one in judgements if one.model == model) for model in (A, I)
    }
    assert shown[A] == shown[I]
    assert [slot for slot, _ in shown[A]] == list(range(30))
    had = Counter((one.worker, one.model) for one in judgements)
    assert all(abs(had[worker, A] - had[worker, I]) <= 2 for worker, _ in had)
    assert (cause(evaluated, "late"), committed_cents(evaluated)) == ("complete", 600)


def test_a_worker_meets_a_setting_again_only_when_no_other_is_left(evaluated):
    claims = []
    for _ in range(4):
        claims.append(narrated(evaluated, "ada"))
        mark(evaluated, claims[-1])
    assert [claim.payload["setting"] for claim in claims[:2]] == [0, 1]


def test_a_judgement_counts_and_is_owed_without_review(evaluated):
    submission = judge(evaluated, "ada", "both")
    [one] = counted_judgements(evaluated)
    assert (one.inconsistent_action, one.inconsistent_setting, one.all_good) == (True, True, False)
    assert (review_queue(evaluated), evaluated.column("SELECT state FROM ledger")) == ([], ["owed"])
    assert "trained-" not in json.dumps(review_sheet(evaluated, submission).as_json())


def test_hurried_and_repeated_work_counts_but_its_pay_waits(evaluated):
    configure(evaluated, quality__flags=True, evaluation__interactions=5)
    fourth = [judge(evaluated, "ada", action=action) for action in ("wave", "Wave", "wave", "WAVE")][-1]
    configure(evaluated, evaluation__fastest_seconds=60)
    hurried = judge(evaluated, "ben")
    configure(evaluated, evaluation__fastest_seconds=0, evaluation__review=True)
    assert [fourth, hurried, judge(evaluated, "cy")] == review_queue(evaluated)
    assert [one.awaits_review for one in counted_judgements(evaluated)] == [False] * 3 + [True] * 3


@pytest.mark.parametrize("how", ["set_aside", "rejected", "withdrawn"])
def test_refused_work_does_not_count_and_is_collected_again(evaluated, how):
    first, *_ = [judge(evaluated, name) for name in ("ada", "ben", "cy", "dee")]
    before = sorted((one.model, one.slot) for one in counted_judgements(evaluated))
    if how == "withdrawn":
        withdraw(evaluated, find_worker(evaluated, "ada"))
    else:
        decide(evaluated, [first], how, "Careless.")
    assert len(counted_judgements(evaluated)) == 3
    assert cause(evaluated, "ada") in ("no_work_yet", "blocked")
    judge(evaluated, "eve", "action")
    assert sorted((one.model, one.slot) for one in counted_judgements(evaluated)) == before
    if how != "withdrawn":
        undo(evaluated)
        assert [one.mark for one in counted_judgements(evaluated)] == ["good"] * 4


def test_late_work_is_paid_but_a_slot_counts_once(evaluated):
    configure(evaluated, evaluation__interactions=1)
    late = narrated(evaluated, "ada")
    time_out_claims(evaluated, [late.id])
    judge(evaluated, "ben")
    judge(evaluated, "cy")
    mark(evaluated, late, "both")
    assert [one.mark for one in counted_judgements(evaluated)] == ["good", "good"]
    assert committed_cents(evaluated) == 30


def test_walking_away_does_not_draw_an_item_again(evaluated):
    configure(evaluated, evaluation__interactions=1)
    for _ in range(2):
        release_claims(evaluated, [narrated(evaluated, "ada").id])
    assert cause(evaluated, "ada") == "no_work_yet"
    with pytest.raises(sqlite3.IntegrityError, match="drawn once"):
        evaluated.execute("UPDATE evaluation_turns SET narration = 'Better.'")


def test_the_allowlist_and_the_budget_hold(evaluated):
    configure(evaluated, evaluation__access="allowlist")
    assert cause(evaluated, "ada") == "not_allowlisted"
    configure(evaluated, evaluation__access="open", budget__cap_cents=15)
    judge(evaluated, "ada")
    assert cause(evaluated, "ben") == "out_of_budget"


def test_a_sitting_on_prolific_is_paid_without_review(tmp_path, monkeypatch, table):
    with rehearsal(
        tmp_path / "study", monkeypatch, normal=0, evaluation=table | {"reward_cents": 100}
    ) as prolific:
        study = prolific.study
        readopt(study)
        prolific.publish("evaluation")
        submission = prolific.fake.start(new_id(), "evaluation")
        visit = prolific.arrive(submission)
        for _ in range(3):
            mark(study, narrate(study, prolific.take(visit)))
        prolific.fake.finish(submission, completion_code(prolific.take(visit).link[0]))
        assert prolific.sync() == []
        assert (submission.status, len(counted_judgements(study))) == ("APPROVED", 3)


def test_nothing_can_be_submitted_before_the_narration_or_in_its_place(evaluated):
    stage, answers = (
        stages_of(evaluated)["evaluation"],
        {"action": "fly", "narration": "Mine.", "mark": "good"},
    )
    assert stage.form(take(evaluated, "ada", "evaluation")).check(answers).record is None
    form = stage.form(narrated(evaluated, "ben"))
    assert (form.check(answers).record.action, form.check(answers).record.narration) == (
        "wave",
        "Time passes.",
    )
    assert all(form.check(wrong).problems for wrong in (None, [], {"mark": "fine"}, {"mark": ["good"]}))


def test_judgements_with_the_graph_are_kept_apart(evaluated):
    for name in "abcd":
        judge(evaluated, name)
    configure(evaluated, evaluation__graph=True)
    assert stages_of(evaluated)["evaluation"].work_left() == 4
    judge(evaluated, "a")
    assert counted_judgements(evaluated)[-1].condition.endswith(" with graph")


def test_a_model_may_move_but_not_be_swapped_once_judged(evaluated, table, tmp_path):
    for name in "ab":
        judge(evaluated, name)
    shutil.copytree(table["models"][0], tmp_path / "moved" / A)
    configure(evaluated, evaluation__models=[f"../moved/{A}"])
    readopt(evaluated)
    shutil.copytree(table["models"][1], tmp_path / "moved" / A, dirs_exist_ok=True)
    with pytest.raises(UserError, match="not the model that people have been judging"):
        readopt(evaluated)


def test_settings_may_change_only_until_someone_has_one(evaluated):
    configure(evaluated, evaluation__split="valid")
    readopt(evaluated)
    judge(evaluated, "ada")
    configure(evaluated, evaluation__split="test")
    with pytest.raises(UserError, match="another task folder or split"):
        readopt(evaluated)
