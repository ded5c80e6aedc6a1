"""Groundings that are sent on or back with their corrections, and work that would be paid but not used."""

import pytest

from tests.support.commands import command, refused
from tests.support.studies import approve_all, hand_in, ready_to_ground, take
from useevents.collection.providers.invites import Invites
from useevents.collection.reports.review_sheet import review_sheet
from useevents.collection.stages.registry import stages_of
from useevents.collection.workflow.claims import time_out_claims
from useevents.collection.workflow.redos import send_for_redo
from useevents.collection.workflow.refusal import Refusal
from useevents.collection.workflow.reviews import decide, undo
from useevents.collection.workflow.withdrawal import withdraw
from useevents.collection.workflow.workers import find_worker
from useevents.events import Grounding

MENDED = "{actor} does it with care."


@pytest.fixture
def first(study):
    """A grounding by an invited worker, who mended one field."""
    ready_to_ground(study)
    Invites(study).invite("ann")
    claim = take(study, "ann", "grounding")
    return hand_in(study, claim, Grounding.model_validate(claim.payload["draft"] | {"external": MENDED}))


def starts_from(study, claim):
    return stages_of(study)["grounding"].form(claim).draft


def has_no_work(study, name):
    with pytest.raises(Refusal) as raised:
        take(study, name, "grounding")
    return raised.value.cause == "no_work_yet"


def test_a_grounding_sent_on_keeps_its_corrections_until_its_author_withdraws(study, first):
    command("review", "send-on", study.folder, first)
    assert has_no_work(study, "ann")
    claim = take(study, "bo", "grounding")
    second = hand_in(study, claim, starts_from(study, claim))
    assert [row.correction for row in review_sheet(study, second).comparison if row.changed] == [MENDED]
    approve_all(study)
    withdraw(study, find_worker(study, "ann"))
    assert starts_from(study, take(study, "cy", "grounding")).external != MENDED


def test_a_grounding_sent_back_waits_for_its_author_with_the_note(study, first):
    assert "Give a reason" in refused("review", "send-back", study.folder, first)
    command("review", "send-back", study.folder, first, "--reason", "Say who holds it.")
    assert has_no_work(study, "bo")
    claim = take(study, "ann", "grounding")
    assert (starts_from(study, claim).external, claim.payload["note"]) == (MENDED, "Say who holds it.")
    time_out_claims(study, [claim.id])
    hand_in(study, claim)
    approve_all(study)
    assert study.column("SELECT state FROM items") == ["usable"]


def test_an_author_who_stays_away_does_not_stall_the_item(study, first):
    send_for_redo(study, first, "Say who holds it.", back=True)
    study.execute("UPDATE redos SET until = 1")
    claim = take(study, "bo", "grounding")
    assert (starts_from(study, claim).external, claim.payload.get("note")) == (MENDED, None)


def test_an_undo_calls_the_redo_off(study, first):
    send_for_redo(study, first, "Say who holds it.", back=True)
    undo(study)
    decide(study, [first], "set_aside")
    assert has_no_work(study, "ann")
    assert starts_from(study, take(study, "bo", "grounding")).external != MENDED


def test_the_grounding_of_a_dropped_event_says_that_it_will_not_be_used(study, first):
    assert not review_sheet(study, first).unused
    decide(study, [1], "set_aside")
    assert "will not be used" in command("review", "list", study.folder).stdout
    assert "can only be set aside" in refused("review", "send-on", study.folder, first)
