from random import Random

import pytest

from tests.support.worlds import forge, play
from useevents.world.actions import act, named_nodes
from useevents.world.game_text import game_text, game_text_lines
from useevents.world.triples import graph, node_triples


@pytest.mark.parametrize(
    ("actions", "update"),
    [
        (["get nail"], ["ADD: smith IS_CARRYING nail", "DEL: nail IS_INSIDE forge"]),
        (["get nail #2"], ["ADD: smith IS_CARRYING nail #2", "DEL: nail #2 IS_INSIDE forge"]),
        (
            ["Take the shoe from the chest."],
            ["ADD: smith IS_CARRYING horseshoe", "DEL: horseshoe IS_INSIDE chest"],
        ),
        (["drop ale"], ["ADD: ale IS_INSIDE forge", "DEL: smith IS_CARRYING ale"]),
        (["put ale on satchel"], ["ADD: ale IS_INSIDE satchel", "DEL: smith IS_CARRYING ale"]),
        (["give ale to apprentice"], ["ADD: apprentice IS_CARRYING ale", "DEL: smith IS_CARRYING ale"]),
        (["wear apron"], ["ADD: smith IS_WEARING apron", "DEL: smith IS_CARRYING apron"]),
        (["wear apron", "remove apron"], ["ADD: smith IS_CARRYING apron", "DEL: smith IS_WEARING apron"]),
        (["go north"], ["ADD: smith IS_INSIDE yard", "DEL: smith IS_INSIDE forge"]),
        *(([text], ["NO_MUTATION"]) for text in ("hug apprentice", "examine anvil", "nod", "say hi", "look")),
    ],
)
def test_an_accepted_action_gives_its_update(actions, update):
    outcome = play(forge(), *actions)
    assert (outcome.ok, outcome.update) == (True, update)


@pytest.mark.parametrize(
    ("actions", "reason"),
    [
        (["get anvil"], "not_gettable"),
        (["get millstone"], "no_space"),
        (["get horseshoe"], "missing"),
        (["get nail from anvil"], "not_container"),
        (["drop nail"], "not_held"),
        (["put satchel in satchel"], "itself"),
        (["put ale in satchel", "put loaf in satchel"], "no_space"),
        (["wield hammer", "wield poker"], "slots_full"),
        (["wear apron", "wear apron"], "already_equipped"),
        (["wear apron", "give apron to apprentice"], "equipped"),
        (["steal cap from apprentice"], "equipped"),
        (["remove apron"], "not_equipped"),
        (["eat ale"], "not_food"),
        (["hug anvil"], "not_character"),
        (["go hatch"], "locked"),
        (["go forge"], "already_here"),
        (["use hammer with anvil"], "no_use"),
        (["give ale"], "incomplete"),
        (["juggle"], "unknown"),
        ([""], "unknown"),
        (["get " + "a from " * 5000], "unknown"),
    ],
)
def test_a_refusal_has_a_reason(actions, reason):
    outcome = play(forge(), *actions)
    assert (outcome.ok, outcome.reason, outcome.update, outcome.external) == (
        False,
        reason,
        ["NO_MUTATION"],
        "",
    )


def test_actor_and_observer_read_different_narrations():
    outcome = play(forge(), "put ale in chest")
    assert outcome.narration == "You place the ale in the chest."
    assert outcome.external == "The smith places the ale in the chest."
    assert play(forge(), 'say "Mind the {0}!"').external == 'The smith says, "Mind the {0}!"'
    assert play(forge(), "cry").external == "The smith cries."
    assert play(forge(), "examine chest").narration.endswith("The chest holds a horseshoe.")


def test_a_name_with_an_article_is_found_unless_lights_parser_is_asked_for():
    assert play(forge(), "get ship in a bottle").ok
    assert not play(forge(), "get ship in a bottle", forgiving=False).ok


def test_eating_and_wielding_change_levels():
    eaten = play(forge(), "eat loaf")
    assert "ADD: smith HAS_HEALTH_LEVEL 8" in eaten.update
    assert "loaf" not in eaten.world
    assert "ADD: smith HAS_DAMAGE_LEVEL 2" in play(forge(), "wield poker").update


@pytest.mark.parametrize(
    ("action", "chance"), [("hit apprentice", 1 / 3), ("steal purse from apprentice", 2 / 21)]
)
def test_hits_and_thefts_succeed_as_often_as_in_light(action, chance):
    world, rng = forge(), Random(0)
    outcomes = [act(world, "smith", action, rng) for _ in range(2000)]
    assert all(outcome.ok and outcome.random for outcome in outcomes)
    share = sum(outcome.update != ["NO_MUTATION"] for outcome in outcomes) / len(outcomes)
    assert share == pytest.approx(chance, abs=0.025)


def test_a_dead_character_becomes_a_container_and_cannot_act():
    outcome = play(forge(loaf={"food_energy": -6}), "eat loaf")
    assert {"ADD: smith IS_DEAD true", "ADD: hammer IS_INSIDE smith"} <= set(outcome.update)
    assert act(outcome.world, "smith", "nod").reason == "dead"
    assert act(outcome.world, "apprentice", "get hammer from smith").ok


def test_a_follower_comes_along():
    outcome = play(forge(apprentice={"following": {"target_id": "smith"}}), "n")
    assert "ADD: apprentice IS_INSIDE yard" in outcome.update


def test_named_nodes_do_not_depend_on_the_outcome():
    world = forge()
    assert named_nodes(world, "smith", "get horseshoe") == ["horseshoe"]
    assert named_nodes(world, "smith", "get the horseshoe from the chest") == ["horseshoe", "chest"]
    assert (
        named_nodes(world, "smith", "get nail")
        == named_nodes(world, "smith", "eat nail")
        == ["nail_1", "nail_2"]
    )


def test_the_graph_of_a_room_is_traced_to_nodes():
    world = forge()
    about = {triple: node.id for node in world.subtree("forge") for triple in node_triples(world, node)}
    assert list(about) == graph(world, "forge")
    assert about["apprentice", "IS_WEARING", "cap"] == "cap"
    assert about["forge", "HAS_BACKSTORY", "It is old."] == "forge"
    assert ("yard", "IS_TYPE", "room") not in about


def test_a_scene_numbers_namesakes_afresh():
    world = play(forge(), "get nail #2", "go yard").world
    assert ("smith", "IS_CARRYING", "nail") in graph(world.scene("yard"))


def test_game_text_leaves_out_what_is_hidden():
    world = play(forge(), "wear apron").world
    shown = ["an anvil", "You are wearing an apron.", "apprentice"]
    hidden = " ".join(line.text for line in game_text_lines(world, "smith", {"anvil", "apron", "apprentice"}))
    assert all(text in game_text(world, "smith") and text not in hidden for text in shown)
    assert "a millstone" in hidden
