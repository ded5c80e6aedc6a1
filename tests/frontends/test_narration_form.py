import json

import pytest
from hypothesis import given

from tests.support.json_values import JSON, damaged
from useevents.events import KINDS, MAX_TEXT, Thing
from useevents.frontends.narration_form import NarrationForm, answers_for
from useevents.frontends.narration_variants import EXAMPLES, VARIANTS

HONEY = EXAMPLES[0]
FORM = NarrationForm("normal", [HONEY.primary])


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda example: example.phrase)
def test_every_example_passes_its_own_form(example):
    checked = NarrationForm(example.kind, [example.primary], example.secondary is None).check(
        answers_for(example)
    )
    assert (checked.record, checked.problems) == (example, [])


@pytest.mark.parametrize("kind", KINDS)
def test_a_variant_shows_its_own_instructions_and_examples_only(kind, offered, frame):
    page = NarrationForm(kind, offered).page(frame)
    for other, variant in VARIANTS.items():
        shown = [variant.rules[0], *(example.phrase for example in variant.examples)]
        assert {text in page for text in shown} == {other == kind}


@pytest.mark.parametrize(
    ("field", "value", "advice"),
    [
        ("primary", "an object that was not offered", "Pick one"),
        ("primary", ["pot of honey"], "Pick one"),
        ("secondary_name", " \u200b ", "Name your second object"),
        ("secondary_name", "???", "in words"),
        ("secondary_name", "The Pot of Honey", "differs"),
        ("secondary_description", "bread", "3 words"),
        ("phrase", "pour", "what it is done to"),
        ("narration", "You pour it.", "a little more"),
        ("narration", "The young baker pours honey all over the loaf.", "“you”"),
        ("narration", "You pour the honey over the loaf.", "repeats the action phrase"),
        pytest.param("narration", "you " * MAX_TEXT, "Shorten", id="too long"),
    ],
)
def test_a_mistake_gets_one_message_at_its_field(field, value, advice):
    checked = FORM.check(answers_for(HONEY) | {field: value})
    assert checked.record is None
    [problem] = checked.problems
    assert problem.field == field
    assert advice in problem.message


@pytest.mark.parametrize("name", ["NA", "None", "007"])
def test_odd_names_are_kept(name):
    assert FORM.check(answers_for(HONEY) | {"secondary_name": name}).record.secondary.name == name


def test_line_breaks_and_half_emoji_are_tidied_away():
    typed = json.loads(r'"You tip the pot.\r\n\r\n  The loaf \ud83d softens. "')
    record = FORM.check(answers_for(HONEY) | {"narration": typed}).record
    assert record.narration == "You tip the pot. The loaf softens."


def test_of_two_offered_namesakes_the_one_shown_is_recorded(frame):
    form = NarrationForm("normal", [Thing(name="pot of honey", description="A cracked one."), HONEY.primary])
    assert "A cracked one." not in form.page(frame)
    assert form.check(answers_for(HONEY)).record == HONEY


@given(JSON | damaged(answers_for(HONEY)))
def test_any_json_gives_a_record_or_problems(answers):
    checked = FORM.check(answers)
    assert (checked.record is None) == bool(checked.problems)
