import json

import pytest

from tests.support.drafting import draft
from tests.support.events import make_event, one_object_event
from useevents.events import assemble_event, split_event
from useevents.grounding.checks import draft_problem
from useevents.grounding.drafter import unchanged_grounding
from useevents.grounding.small.notation import read_answer, write_answer, write_question
from useevents.grounding.small.swapping import swap_objects
from useevents.grounding.trials import score_against

NARRATION, GROUNDING = split_event(one_object_event())


@pytest.mark.parametrize(("held", "door"), [("none", "loose, stays"), ("primary", "held, held")])
def test_an_adapter_reads_and_writes_bare_hands(held, door):
    narration, grounding = split_event(swap_objects(one_object_event(held=held)))
    assert " | bare hands: Your own two hands. | normal: " in write_question(narration)
    text = write_answer(narration, grounding)
    assert text == (
        f"Someone kicks a cellar door open. | cellar door: {door}; now open; was shut"
        " | bare hands: held, held | splinter: new, room # It is open. | same | A sliver of pine."
    )
    again = read_answer(narration, text)
    assert (again.held, again.final[1:]) == (held, grounding.final[1:])
    assert score_against([one_object_event(held=held)], [again]).mean == 1


def test_whatever_is_said_of_the_hands_stays_out_of_the_draft():
    text = (
        "Someone kicks. | door: loose, in other | hands: held, room; now sore; needs big | x: new, on second"
    )
    grounding = read_answer(NARRATION, text)
    assert [(f.key, f.location.place) for f in grounding.final] == [("primary", "held"), ("new1", "held")]
    assert "secondary" not in grounding.model_dump_json(exclude_defaults=True)
    assert draft_problem(NARRATION, grounding) is None


def test_two_objects_that_are_not_held_can_be_learned():
    narration, grounding = split_event(make_event(held="none"))
    assert read_answer(narration, write_answer(narration, grounding)).held == "none"


@pytest.mark.parametrize("kind", ["normal", "failed"])
def test_an_endpoint_is_neither_told_nor_asked_of_a_secondary(endpoint, kind):
    drafted = draft(endpoint.settings(), NARRATION.model_copy(update={"kind": kind}))
    [request] = endpoint.requests
    assert (drafted.fallback, drafted.grounding.held) == (False, "none")
    assert "secondary" not in json.dumps([request["response_format"], request["messages"][-1]])


def test_the_fallback_executes_and_earns_nothing_for_an_absent_object():
    fallback = unchanged_grounding(NARRATION)
    assert draft_problem(NARRATION, fallback) is None
    destroyed = GROUNDING.model_copy(update={"final": ()})
    score = score_against([assemble_event("e", NARRATION, destroyed)], [fallback])
    assert (score.held, score.places, score.made_or_gone) == (1, 0, 0)
