import pytest

from tests.support.worlds import forge, play


def entry(kind, **params):
    return {"type": kind, "params": params}


def modify(key, value):
    return entry("modify_attribute", type="in_used_target_item", key=key, value=value)


def compare(key, cmp_type, values):
    return entry(
        "attribute_compare_value", type="in_used_target_item", key=key, cmp_type=cmp_type, list=values
    )


def with_rule(*events, constraints=(), **fields):
    return forge(hammer={"on_use": [{"constraints": list(constraints), "events": list(events), **fields}]})


def test_a_rule_fires_until_it_is_spent():
    spark = entry("create_entity", type="in_room", object={"name": "Spark"})
    world = with_rule(spark, remaining_uses=1)
    assert play(world, "use hammer with anvil").world["spark_0"].container == "forge"
    spent = play(world, "use hammer with anvil", "use hammer with anvil")
    assert (spent.ok, spent.update) == (True, ["NO_MUTATION"])


@pytest.mark.parametrize(
    ("constraint", "fires_on", "not_on"),
    [
        (entry("used_with_item_name", item="anvil"), "anvil", "chest"),
        ({"type": "used_with_agent"}, "apprentice", "anvil"),
        (compare("size", "greater", "[20]"), "millstone", "chest"),
        (compare("health", "eq", "[1, 2]"), "apprentice", "anvil"),
        (compare("gettable", "eq", "[1]"), "nail", "anvil"),
    ],
)
def test_constraints_choose_the_target(constraint, fires_on, not_on):
    world = with_rule(modify("desc", "Dented."), constraints=[constraint])
    assert f"ADD: {fires_on} HAS_DESCRIPTION Dented." in play(world, f"use hammer with {fires_on}").update
    assert play(world, f"use hammer with {not_on}").update == ["NO_MUTATION"]


def test_a_renamed_target_still_answers_to_its_old_name():
    outcome = play(with_rule(modify("name", "wreck"), modify("food", "=1")), "use hammer with chest")
    assert {"ADD: horseshoe IS_INSIDE wreck", "ADD: wreck IS_FOOD true"} <= set(outcome.update)
    assert play(outcome.world, "get horseshoe from chest").ok


def test_an_unknown_target_is_the_actor():
    assert (
        "ADD: smith HAS_HEALTH_LEVEL 5" in play(with_rule(modify("health", "-1")), "use hammer with x").update
    )


def test_messages_expand_only_lights_placeholders():
    message = entry(
        "broadcast_message", self_view="Clang {0}!", room_view="{actor_text} {{hits}} {recipient_text} {"
    )
    outcome = play(with_rule(message), "use hammer with anvil")
    assert (outcome.narration, outcome.external) == ("Clang {0}!", "The smith {hits} the anvil {")


@pytest.mark.parametrize("broken", [modify("size", True), modify("size", "big"), entry("explode")])
def test_a_malformed_rule_is_refused_whole(broken):
    world = with_rule(modify("desc", "Dented."), broken)
    outcome = play(world, "use hammer with anvil")
    assert (outcome.reason, outcome.world["anvil"].description) == ("broken_rule", "Pitted iron.")
