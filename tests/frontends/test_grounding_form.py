import json
import re

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from tests.support.json_values import JSON, damaged
from useevents.events import KINDS, MAX_FINAL_OBJECTS, ROLES, Grounding, Invalid, assemble_event, one_line
from useevents.frontends.grounding_answers import answers_for
from useevents.frontends.grounding_form import GroundingForm
from useevents.world.simulation import execution_problems

TEXT = st.sampled_from(["N/A", "lit torch", "Actor waves", "a, b"]) | st.text(min_size=1, max_size=12).filter(
    one_line
)
ATTRIBUTES = st.lists(st.sampled_from(["wet", "none", "hot, dry", "+odd", "edible"]), max_size=2)


@st.composite
def groundings(draw):
    keys = draw(st.lists(st.sampled_from([*ROLES, "new1", "new7"]), unique=True))
    places = [
        ("room", None),
        ("worn", None),
        ("held", "primary"),
        ("original", None),
        ("original", "secondary"),
    ]
    places += [(place, key) for place in ("in", "on") for key in keys]
    final = [
        {
            "key": key,
            "name": draw(TEXT),
            "description": draw(st.just("") | TEXT),
            "location": dict(zip(("place", "of"), draw(st.sampled_from(places)), strict=True)),
            "gained": draw(ATTRIBUTES),
            "lost": draw(ATTRIBUTES),
        }
        for key in keys
    ]
    alternate = draw(st.none() | TEXT)
    return Grounding(
        held=draw(st.sampled_from(["primary", "secondary", "either", "both"])),
        uses_context=bool(alternate) and draw(st.booleans()),
        alternate=alternate,
        external=draw(TEXT),
        primary_required=draw(ATTRIBUTES),
        secondary_required=draw(ATTRIBUTES),
        final=draw(st.sampled_from([final, final, None])),
    )


@pytest.fixture
def form(narration, draft):
    return GroundingForm(narration, draft)


@pytest.fixture
def answers(narration, draft):
    return answers_for(draft, narration)


def embedded(page):
    return json.loads(re.search(r'id="task">(.*?)</script>', page)[1])


def faults(form, answers):
    checked = form.check(answers)
    assert checked.record is None
    return dict(checked.problems)


@settings(max_examples=100)
@given(drafted=groundings(), kind=st.sampled_from(["normal", *KINDS]))
def test_an_untouched_draft_comes_back_equal(narration, frame, drafted, kind):
    narration = narration.model_copy(update={"kind": kind})
    assume(not execution_problems(assemble_event("event", narration, drafted)))
    form = GroundingForm(narration, drafted)
    assert form.check(embedded(form.page(frame))["answers"] | {"valid": True}).record == drafted


@settings(max_examples=200)
@given(data=st.data())
def test_any_json_gives_problems_or_an_event_that_executes(narration, draft, data):
    near_misses = st.sampled_from(
        ["in:new1", "on:primary", "original:new1", "in:", "destroyed", "primary", "İ" * 80]
    )
    checked = GroundingForm(narration, draft).check(
        data.draw(JSON | damaged(answers_for(draft, narration), JSON | near_misses))
    )
    assert (checked.record is None) == bool(checked.problems)
    if isinstance(checked.record, Grounding):
        stored = Grounding.model_validate_json(checked.record.model_dump_json())
        assert not execution_problems(assemble_event("event", narration, stored))


def test_workers_must_judge_validity_themselves(form, frame):
    assert list(faults(form, embedded(form.page(frame))["answers"])) == ["valid"]


def test_an_invalid_interaction_needs_only_a_reason(form, narration):
    assert list(faults(form, {"valid": False})) == ["reason"]
    verdict = Invalid(reason="The torch is never used.")
    assert form.check(answers_for(verdict, narration)).record == verdict


def test_an_answer_that_cannot_execute_is_refused_at_its_field(form, answers):
    answers["objects"][0]["fate"] = answers["objects"][1]["fate"] = "destroyed"
    assert list(faults(form, answers)) == ["objects.2.location"]
    assert "no longer exists" in form.check(answers).preview


def test_an_attribute_cannot_be_both_gained_and_lost(form, answers):
    answers["objects"][1]["gained"] = ["Solid"]
    assert list(faults(form, answers)) == ["objects.1.gained"]


def test_a_short_phrase_is_one_attribute_and_two_adjectives_are_not(form, answers):
    answers["objects"][1]["gained"] = ["solid wax", "warm inside"]
    assert form.check(answers).record.final[1].gained == ("solid wax", "warm inside")
    answers["objects"][1]["gained"] = ["warm sticky"]
    assert "Write “warm, sticky”" in faults(form, answers)["objects.1.gained"]


def test_an_object_that_remains_needs_a_name(form, answers):
    answers["objects"][0] |= {"fate": "renamed", "name": " "}
    assert list(faults(form, answers)) == ["objects.0.name"]


def test_a_new_object_needs_a_name_description_and_place(form, answers):
    answers["objects"].append({"key": "new2"})
    assert set(faults(form, answers)) == {"objects.3.name", "objects.3.description", "objects.3.location"}


def test_too_many_objects_are_refused(form, answers):
    answers["objects"] += [answers["objects"][2] | {"key": f"new{n}"} for n in range(2, MAX_FINAL_OBJECTS)]
    assert list(faults(form, answers)) == ["objects"]


@pytest.mark.parametrize("rewrite", ["", "N/A", "ok", "Somebody melts the idol down with a torch.", None])
def test_outside_context_needs_a_rewrite_fit_to_be_the_narration(form, answers, narration, rewrite):
    rewrite = narration.narration.upper() if rewrite is None else rewrite
    assert list(faults(form, answers | {"uses_context": True, "alternate": rewrite})) == ["alternate"]


def test_typed_answers_are_tidied(form, answers):
    typed = {"alternate": "n/a", "external": "{Actor} melts it.", "primary_required": ["Hot; LIT", "", "hot"]}
    record = form.check(answers | typed).record
    assert (record.alternate, record.external) == (None, "{actor} melts it.")
    assert record.primary_required == ("hot", "lit")


def test_a_corrected_observers_narration_names_the_actor(form, answers):
    assert list(faults(form, answers | {"external": "You melt the idol."})) == ["external"]


@pytest.mark.parametrize("kind", ["boring", "failed"])
def test_the_short_form_cannot_change_the_world(narration, draft, answers, kind):
    form = GroundingForm(narration.model_copy(update={"kind": kind}), draft)
    assert form.check(answers).record == draft.model_copy(update={"final": None})


@pytest.mark.parametrize(
    ("field", "typed"),
    [
        ("gained", ["dull -> sharp"]),
        ("gained", ["- wet"]),
        ("name", "rope, cut"),
        ("description", "As before"),
    ],
)
def test_a_worker_is_told_what_cleanup_would_refuse(form, answers, field, typed):
    answers["objects"][0] |= {"fate": "renamed", field: typed}
    answers["primary_required"] = ["must be lit"]
    assert set(faults(form, answers)) == {"primary_required", f"objects.0.{field}"}
