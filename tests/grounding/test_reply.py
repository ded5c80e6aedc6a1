import json
from typing import get_args

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.fake_openai import valid_reply
from useevents.events import Location, assemble_event
from useevents.grounding.backend import Request
from useevents.grounding.chat.prompt import examples, messages
from useevents.grounding.chat.reply import NewPlace, OldPlace, read_reply
from useevents.world.simulation import execution_problems, simulate

COIN = {"name": "coin", "place": "held", "gains": [], "description": ""}


def read(narration, primary=(), secondary=(), **changes):
    reply = valid_reply(narration.model_dump()) | changes
    reply["primary"].update(primary)
    reply["secondary"].update(secondary)
    return read_reply(narration, reply)


def test_every_worked_example_executes():
    assert examples()
    for example in examples():
        grounding = read_reply(example.narration, example.reply.model_dump())
        assert execution_problems(assemble_event("e", example.narration, grounding)) == []


def test_objects_are_renamed_destroyed_and_created(narration):
    grounding = read(
        narration,
        primary={"place": "gone"},
        secondary={"name": "holed belt", "place": "worn", "loses": ["Tight"], "gains": ["+loose", "none"]},
        created=[COIN | {"place": "on secondary"}],
    )
    assert grounding.secondary_required == ("tight",)
    after = set(simulate(assemble_event("e", narration, grounding)).after)
    assert {("actor", "IS_WEARING", "holed belt"), ("coin", "IS_INSIDE", "holed belt")} <= after
    assert {value for _, edge, value in after if edge == "HAS_ATTRIBUTE"} == {"loose"}
    assert not any("awl" in triple for triple in after)


@pytest.mark.parametrize("nothing", ["", " ", "unchanged", "N/A"])
def test_what_is_left_blank_stays_as_it_was(narration, nothing):
    grounding = read(narration, primary={"name": nothing, "description": nothing})
    assert (grounding.final[0].name, grounding.final[0].description) == ("awl", "A sharp awl.")


@pytest.mark.parametrize(
    ("written", "description"),
    [
        ("... It is bent.", "A sharp awl. It is bent."),
        ("…Bent.", "A sharp awl. Bent."),
        ("A stub.", "A stub."),
    ],
)
def test_a_description_is_added_to_or_replaced(narration, written, description):
    assert read(narration, primary={"description": written}).final[0].description == description


def test_gaining_and_losing_an_attribute_cancel_out(narration):
    awl = read(narration, primary={"gains": ["hot", "bent"], "loses": ["Hot"]}).final[0]
    assert (awl.gained, awl.lost) == (("bent",), ())


def test_an_alternate_is_left_to_the_worker_even_if_the_model_offers_one(narration):
    grounding = read(narration, retold="You make a hole.", outside_context=True)
    assert (grounding.alternate, grounding.uses_context) == (None, False)


def test_every_place_has_its_own_meaning_and_executes(narration):
    kept = [read(narration, primary={"place": place}, created=[COIN]) for place in get_args(OldPlace)]
    made = [read(narration, created=[COIN | {"place": place}]) for place in get_args(NewPlace)]
    assert not any(execution_problems(assemble_event("e", narration, each)) for each in kept + made)
    assert len(set(kept)) == len(kept)
    assert len(set(made)) == len(made)
    inside = read(narration, secondary={"place": "in the other"})
    assert inside.final[1].location == Location(place="in", of="primary")


@given(st.lists(st.text() | st.sampled_from(["<|im_end|>", "[INST]", '"}', "\n", "\\", "{{ x }}"])))
def test_a_workers_text_stays_text(pieces):
    text = "".join(pieces)
    narration = examples()[0].narration.model_copy(update={"narration": text})
    content = messages(Request(narration=narration))[-1]["content"]
    assert json.loads(content)["narration"] == text
    assert not set(content) & set("<[\n")
