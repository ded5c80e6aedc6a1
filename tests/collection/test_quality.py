import json
import random
from dataclasses import replace
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.program import refusal, run
from tests.support.studies import approve_all, configure, do, hand_in, make_study, ready_to_ground, take
from useevents.collection.reports.agreement import agreement_by_field
from useevents.collection.reports.suggestions import suggestions
from useevents.collection.stages.attention import SUSPECTED, suspicion
from useevents.collection.stages.planted_errors import is_mended, plant_error
from useevents.collection.stages.registry import stages_of
from useevents.collection.store.planted import planted_results
from useevents.collection.store.review_queues import review_queue
from useevents.collection.transfer.outgoing import Outgoing
from useevents.collection.workflow.allowlist import set_standing
from useevents.collection.workflow.flags import narration_flags
from useevents.collection.workflow.refusal import Refusal
from useevents.collection.workflow.reviews import decide
from useevents.collection.workflow.submissions import submit
from useevents.collection.workflow.withdrawal import withdraw
from useevents.collection.workflow.workers import ensure_worker
from useevents.converters.cleanup import clean_file
from useevents.events import Grounding, Invalid, Narration, split_event
from useevents.frontends.forms import Frame
from useevents.frontends.grounding_answers import answers_for
from useevents.frontends.grounding_form import GroundingForm
from useevents.frontends.narration_variants import EXAMPLES
from useevents.training.tasks.sources import STARTER_EVENTS

STARTERS = [split_event(event) for event in clean_file(STARTER_EVENTS)[0]]
NORMAL = [pair for pair in STARTERS if pair[0].kind == "normal"]
UNHURRIED = {"fastest_narration_seconds": 0, "fastest_grounding_seconds": 0, "audit_share": 0}


def narration(text, kind="normal", primary="mallet", secondary="walnut", phrase="try it"):
    return Narration(
        kind=kind, primary={"name": primary}, secondary={"name": secondary}, phrase=phrase, narration=text
    )


def flags(study, submission_id):
    return study.pairs("SELECT name, detail FROM flags WHERE submission_id = ?", submission_id)


@pytest.fixture
def checked(tmp_path):
    with make_study(tmp_path / "study", 300, quality=UNHURRIED) as study:
        study.execute("PRAGMA synchronous = OFF")
        yield study


@pytest.mark.parametrize(
    ("kind", "text", "expected"),
    [
        ("normal", "You crack the walnuts with the mallet.", []),
        ("normal", "You do a thing and something happens.", ["ignores_objects"]),
        ("normal", "You swing the mallet at the air.", ["ignores_objects"]),
        ("boring", "You tap the walnut with the mallet, and it shatters.", ["describes_change"]),
        ("failed", "You miss the walnut and the mallet is now bent.", ["describes_change"]),
        ("failed", "You cannot break the walnut into pieces with this mallet.", []),
        ("boring", "You rest the mallet on the walnut. Nothing breaks.", []),
    ],
)
def test_narrations_are_flagged_for_what_they_say(kind, text, expected):
    assert [name for name, _ in narration_flags(narration(text, kind))] == expected


def test_good_narrations_are_seldom_flagged(checked):
    flagged = [written for written, _ in STARTERS if flags(checked, do(checked, "a", "narration", written))]
    assert len(flagged) <= 0.08 * len(STARTERS)


def test_a_narration_about_other_objects_is_mostly_flagged():
    written = [pair[0] for pair in STARTERS]
    swapped = [
        own.model_copy(update={"narration": written[n - 7].narration}) for n, own in enumerate(written)
    ]
    assert sum("ignores_objects" in dict(narration_flags(wrong)) for wrong in swapped) >= 0.75 * len(swapped)


def test_a_copy_is_flagged_even_with_other_objects_in_it(checked):
    text = "You bring the {} down hard on the {}, which splits neatly and scatters bits across the floor."
    first = do(checked, "a", "narration", narration(text.format("mallet", "walnut")))
    copy = narration(
        text.replace("hard ", "").format("old boot", "biscuit"), primary="old boot", secondary="biscuit"
    )
    assert f"submission {first}" in flags(checked, do(checked, "b", "narration", copy))["near_duplicate"]
    assert "the example" in flags(checked, do(checked, "b", "narration", EXAMPLES[0]))["near_duplicate"]


def test_flags_hold_back_approval_and_lead_the_queue_but_reject_nobody(checked):
    plain = do(checked, "new", "narration", NORMAL[0][0])
    set_standing(checked, [ensure_worker(checked, "trusted")], "allowed")
    configure(checked, quality__fastest_narration_seconds=20)
    hurried = submit(
        stages_of(checked)["narration"], take(checked, "trusted", "narration"), NORMAL[1][0], pasted=90
    )
    assert flags(checked, hurried).keys() == {"too_fast", "pasted"}
    assert review_queue(checked) == [hurried, plain]


def test_a_share_of_allowlisted_work_is_held_for_audit(checked):
    configure(checked, quality__audit_share=0.2, quality__flags=False)
    set_standing(checked, [ensure_worker(checked, "a")], "allowed")
    for _ in range(100):
        do(checked, "a", "narration")
    assert 10 <= len(review_queue(checked)) <= 30


@given(st.sampled_from(NORMAL), st.sampled_from(NORMAL), st.integers())
def test_a_planted_error_can_be_submitted_as_it_is_and_the_truth_mends_it(source, other, seed):
    if source is other:
        return
    (written, good), unrelated = source, other[1]
    draft, error = plant_error(written, good, unrelated, random.Random(seed))
    assert draft.alternate is None
    untouched = GroundingForm(written, draft).check(answers_for(draft, written)).record
    assert not is_mended(error, untouched)
    assert not is_mended(error, Invalid(reason="No."))
    truth = answers_for(good, written) | {"alternate": ""}
    assert is_mended(error, GroundingForm(written, draft).check(truth).record)


def ground(study, name, careful):
    claim = take(study, name, "grounding")
    truth = {written.narration: good for written, good in STARTERS}.get(
        claim.payload["narration"]["narration"]
    )
    hand_in(study, claim, truth if careful else Grounding.model_validate(claim.payload["draft"]))
    return claim


def test_accepting_every_draft_shows_within_twelve_items_and_care_does_not(checked):
    configure(checked, budget__cap_cents=100_000, grounding__reward_cents=300, quality__flags=False)
    ready_to_ground(checked, 30)
    set_standing(checked, [ensure_worker(checked, "lazy")], "allowed")
    claims = [ground(checked, name, name == "careful") for name in ("lazy", "careful") for _ in range(12)]
    found = {s.worker.name: s for s in suggestions(checked) if s.standing == "blocked"}
    assert found.keys() == {"lazy"}
    assert "caught 0 of" in found["lazy"].evidence
    assert planted_results(checked, ensure_worker(checked, "careful").id)[0] is True

    while (claim := take(checked, "lazy", "grounding")).item_id is None:
        hand_in(checked, claim, Grounding.model_validate(claim.payload["draft"]))
    assert "accepts_drafts" in flags(checked, hand_in(checked, claim))

    planted = [claim for claim in claims if claim.item_id is None]
    decide(checked, checked.column("SELECT id FROM submissions"), "approved")
    exported = {event.narration for event in Outgoing(checked).events()}
    assert not exported & {claim.payload["narration"]["narration"] for claim in planted}
    owed = checked.pairs("SELECT key, cents FROM ledger WHERE state = 'owed'")
    assert all(owed[f"claim:{claim.id}"] == 300 for claim in planted)

    shown = {key: planted[0].payload[key] for key in ("narration", "draft")}
    page, ordinary = (
        stages_of(checked)["grounding"].form(claim).page(Frame("key", "/check", "/submit", 60))
        for claim in (planted[0], replace(planted[0], item_id=1, payload_json=json.dumps(shown)))
    )
    assert page == ordinary
    assert "planted" not in page.casefold()
    assert planted[0].payload["planted"]["source"] not in page


def test_a_planted_draft_lists_its_objects_in_the_drafters_order():
    for (written, good), (_, unrelated) in pairwise(STARTERS):
        backwards = good.model_copy(update={"final": good.final and good.final[::-1]})
        keys = [
            final.key for final in plant_error(written, backwards, unrelated, random.Random(0))[0].final or ()
        ]
        assert keys == [
            key for key in ("primary", "secondary", "new1", "new2", "new3", "new4") if key in keys
        ]


def test_a_careful_worker_who_slips_is_seldom_suspected():
    rng = random.Random(0)
    histories = [[rng.random() > 0.15 for _ in range(12)] for _ in range(1000)]
    suspected = sum(any(suspicion(history[:n]) >= SUSPECTED for n in range(13)) for history in histories)
    assert suspected <= 30
    assert suspicion([True] * 50 + [False] * 4) >= SUSPECTED


def test_suggestions_follow_the_reviews(checked):
    for name, verdict in (("good", "approved"), ("poor", "set_aside")):
        decide(checked, [do(checked, name, "narration") for _ in range(4)], verdict)
    decide(checked, [do(checked, "unproven", "narration")], "approved")
    assert "4 of 4 reviewed" in run("workers", "suggest", checked.folder, "--apply").stdout
    assert checked.pairs("SELECT name, standing FROM workers") == {
        "good": "allowed",
        "poor": "blocked",
        "unproven": "new",
    }


def test_a_share_is_grounded_twice_and_agreement_is_reported_by_field(study):
    configure(study, quality__double_share=1)
    ready_to_ground(study, 2)
    for name, held in (("b", "primary"), ("b", "primary"), ("c", "primary"), ("c", "both")):
        do(study, name, "grounding", Grounding(held=held, external="{actor} acts."))
        if name == "b":
            approve_all(study)
    with pytest.raises(Refusal):
        take(study, "d", "grounding")
    agreement = {row.field: (row.agreed, row.pairs) for row in agreement_by_field(study)}
    assert (agreement["held"], agreement["observer"]) == ((1, 2), (2, 2))
    assert len(list(Outgoing(study).events())) == 2


def test_withdrawn_work_leaves_exports_and_is_collected_anew(study):
    configure(study, targets__normal=3)
    for narrator, grounder in (("leaver", "b"), ("a", "leaver"), ("a", "b")):
        ready_to_ground(study, narrator=narrator)
        do(study, grounder, "grounding")
        approve_all(study)
    assert withdraw(study, ensure_worker(study, "leaver")) == 2
    assert study.column("SELECT state FROM items ORDER BY id") == ["dropped", "grounding", "usable"]
    assert len(list(Outgoing(study).events())) == 1
    assert [take(study, "c", stage).stage for stage in ("narration", "grounding")] == [
        "narration",
        "grounding",
    ]


def test_erasing_waits_for_pay_then_leaves_no_trace_of_the_name(study):
    configure(study, budget__cap_cents=1000, narration__reward_cents=100)
    do(study, "Zebedee-Q", "narration")
    assert "owed money" in refusal("workers", "erase", study.folder, "zebedee-q", "--yes")
    study.execute("UPDATE ledger SET state = 'paid'")
    run("workers", "erase", study.folder, "zebedee-q", "--yes")
    assert not [path for path in study.folder.rglob("*.db*") if b"zebedee" in path.read_bytes().lower()]
    assert study.value("SELECT count(*) FROM submissions") == 1
