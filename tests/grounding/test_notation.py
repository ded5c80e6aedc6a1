from contextlib import suppress

from hypothesis import given
from hypothesis import strategies as st

from useevents.events import Thing, split_event
from useevents.grounding.scoring import score_drafts
from useevents.grounding.small.built_in import training_events
from useevents.grounding.small.notation import read_answer, write_answer, write_question
from useevents.grounding.small.swapping import swap_objects
from useevents.world.simulation import execution_problems, simulate

EVENTS = training_events()
PIECES = [
    "Someone hums.",
    "|",
    " | awl: held, ",
    " | belt: loose, ",
    " | x: new, ",
    "#",
    "; now ",
    "; was ",
    ":",
]
PIECES += ["stays", "gone", "in other", "on new 1", "in first", "held", "plus ", "same", "wet", ","]


def test_the_training_events_are_many_distinct_and_execute():
    assert len({event.narration for event in EVENTS}) > 5000
    assert len({event.id for event in EVENTS}) == len(EVENTS)
    assert not [event.id for event in EVENTS if execution_problems(event)]


def test_no_reference_event_is_trained_on(shared):
    references = "".join(
        (shared / name).read_text() for name in ("drafts/reference.jsonl", "events/paper.jsonl")
    )
    assert not [e.id for e in EVENTS if e.narration in references or e.external in references]


def test_an_answer_reads_back_as_the_grounding_that_it_was_written_from():
    pairs = []
    for event in EVENTS[::10]:
        narration, grounding = split_event(event)
        again = read_answer(narration, write_answer(narration, grounding))
        assert [(f.name.lower(), f.description) for f in again.final or ()] == [
            (f.name.lower(), f.description) for f in grounding.final or ()
        ]
        assert set(again.primary_required) == set(grounding.primary_required) or event.kind != "normal"
        pairs.append((narration, again, grounding))
    assert score_drafts(pairs).mean == 1


def test_swapping_the_objects_leaves_the_outcome_alone():
    for event in EVENTS[::50]:
        if event.held != "either":
            assert set(simulate(swap_objects(event)).after) == set(simulate(event).after)


@given(st.lists(st.sampled_from(PIECES), max_size=14))
def test_any_text_is_a_grounding_or_a_value_error(pieces):
    with suppress(ValueError):
        assert read_answer(split_event(EVENTS[0])[0], "".join(pieces)).alternate is None


@given(st.lists(st.sampled_from(PIECES), min_size=1))
def test_a_workers_text_adds_no_field(pieces):
    text = f"a {''.join(pieces)}"[:200]
    narration, grounding = split_event(next(event for event in EVENTS if event.kind == "failed"))
    narration = narration.model_copy(
        update={"narration": text, "primary": Thing(name=text, description=text)}
    )
    assert write_question(narration).count("|") == 3
    assert read_answer(narration, write_answer(narration, grounding)).held == grounding.held
