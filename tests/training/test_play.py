import json

import pytest
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st

from tests.support.tiny_bart import tiny_settings, tiny_tasks, trained_bart
from useevents.cli import cli
from useevents.errors import UserError
from useevents.training.models.run_record import Machine
from useevents.training.models.trainer import train
from useevents.training.play.action_kinds import action_kind
from useevents.training.play.checkpoints import Checkpoint
from useevents.training.play.game import Game, view_of
from useevents.training.play.rooms import Room, pick, read_rooms
from useevents.training.tasks.building import build_tasks
from useevents.world.nodes import new_room
from useevents.world.state import World
from useevents.world.triples import graph, node_triples
from useevents.world.world_files import save_world

DROP = "DEL: head cook IS_CARRYING nutmeg\nADD: nutmeg IS_INSIDE Castle kitchen"


@pytest.fixture(scope="module")
def kitchen():
    return read_rooms()[0].start(0)


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    return trained_bart(tmp_path_factory)


def play(*arguments, typed=""):
    return CliRunner(mix_stderr=False).invoke(
        cli, ["play", *map(str, arguments)], typed, catch_exceptions=False
    )


def test_play_goes_on_from_an_update_that_executes(kitchen):
    game = Game(kitchen)
    turn = game.advance("drop nutmeg", "It rolls away.", DROP)
    assert (turn.refusal, turn.agrees) == ("", True)
    assert view_of(game.setting).lately == ["It rolls away."]
    assert game.advance("get nutmeg", "", "NO_MUTATION").truth.narration == "You pick up the nutmeg."
    assert not game.turns[-1].agrees
    assert "carrying a nutmeg" not in view_of(game.setting).text


@pytest.mark.parametrize("update", ["", "the nutmeg falls", "ADD: nutmeg IS_INSIDE Castle kitchen"])
def test_an_update_that_does_not_execute_changes_nothing_and_is_not_remembered(kitchen, update):
    game = Game(kitchen)
    assert game.advance("drop nutmeg", "It rolls away.", update).refusal
    assert graph(game.setting.world) == graph(kitchen.world)
    assert not game.setting.history[-1].update


def test_an_update_cannot_remove_the_player(kitchen):
    world, game = kitchen.world, Game(kitchen)
    triples = [triple for node in world.subtree(kitchen.actor) for triple in node_triples(world, node)]
    assert "player" in game.advance("vanish", "", "\n".join(f"DEL: {one}" for one in triples)).refusal


def test_the_engine_speaks_only_of_actions_that_it_knows(kitchen):
    assert Game(kitchen).advance("juggle the nutmeg", "", "NO_MUTATION").truth is None
    assert Game(kitchen).advance("eat the hearth", "", "NO_MUTATION").truth.update == ["NO_MUTATION"]


def test_without_a_predicted_update_the_world_follows_the_engine(kitchen):
    game = Game(kitchen)
    game.advance("drop nutmeg", "It rolls away.")
    assert "carrying a nutmeg" not in view_of(game.setting).text
    game.advance("go up", "You climb.")
    assert not game.setting.history


def test_a_models_words_cannot_steer_the_terminal_or_pass_for_triples(kitchen, model):
    game = Game(kitchen)
    turn = game.advance("wave", "\x1b[2Jmoon\nmoon IS_TYPE room", "\x1b[2J")
    assert "\x1b" not in turn.narration + turn.update[0]
    request = Checkpoint(model).request(game.setting, "x\nsun IS_TYPE room", "narration", graph=False)
    assert "IS_TYPE" not in request.inputs["narration"]


def test_the_graph_is_given_or_withheld(kitchen, model):
    given, withheld = (
        Checkpoint(model).request(kitchen, "drop nutmeg", "narration", graph=graph).inputs["narration"]
        for graph in (True, False)
    )
    assert "head cook IS_CARRYING nutmeg" in given
    assert "IS_" not in withheld


@given(st.text(max_size=60), st.text(max_size=60))
def test_any_action_and_any_answer_can_be_played(kitchen, action, answer):
    game = Game(kitchen)
    game.advance(action, answer, answer)
    assert graph(game.setting.world) == graph(kitchen.world)
    assert action_kind(kitchen, action).objects in (0, 1, 2)


@pytest.mark.parametrize(
    ("action", "objects", "known"),
    [
        ("knock on door", 1, False),
        ("swing at the spit boy", 1, False),
        ("Hit the spit boy!", 1, True),
        ("I try to take the jug of buttermilk", 1, True),
        ("pick up the mitt carefully", 1, False),
        ("open the bin and look inside", 1, False),
        ("eat a bag of the king's nuts", 1, True),
        ("chop tree with the axe", 2, False),
        ("give spit boy nutmeg", 2, True),
        ("give the boy my apron", 2, True),
        ("put nutmeg in flour bin", 2, True),
        ("look around", 0, True),
        ("sit down", 0, False),
        ("smile", 0, True),
        ("say bring me the flour bin", 0, True),
    ],
)
def test_actions_are_sorted_by_objects_and_verb(kitchen, action, objects, known):
    assert action_kind(kitchen, action)[:2] == (objects, known)


def test_a_room_is_chosen_by_number_name_or_part_of_one():
    names = ["Old Mill", "Mill pond", "Mill"]
    assert [pick(names, given, "room") for given in ("2", " the MILL ", "pond")] == [1, 2, 1]
    for typed, cause in (("4", "no room '4'"), ("mil", "More than one")):
        with pytest.raises(UserError, match=cause):
            pick(names, typed, "room")


def test_an_empty_room_gets_a_visitor():
    assert "You are the traveller." in view_of(Room(World([new_room("r", "cell")]), "r").start(0)).text


def test_piped_actions_each_get_a_narration(model):
    typed = f"drop nutmeg\r\n\n/graph\n{'x' * 400}\n{'☃' * 200}\njuggle\n/quit\nwave\n"
    result = play(model, "--json", typed=typed)
    dropped, juggled = map(json.loads, result.stdout.splitlines())
    assert dropped["narration"] and dropped["update"] and juggled["narration"]
    assert (sorted(dropped["truth"]["update"]), juggled["truth"]) == (sorted(DROP.split("\n")), None)
    assert "withheld" in result.stderr
    assert result.stderr.count("Shorten it") == 2


def test_a_model_from_another_setting_starts_in_neutral_rooms(tmp_path_factory, tmp_path):
    (rooms := tmp_path / "rooms.csv").write_text("room,objects\nbar,cup\ncafe,mug\ndiner,fork\n")
    tasks = build_tasks(tmp_path / "tasks", light=[rooms], examples=40)
    train(tasks, tiny_settings(tmp_path_factory, max_steps=1), tmp_path / "model", Machine(precision="fp32"))
    listed = play(tmp_path / "model", "--list").stdout.lower()
    assert "storeroom" in listed and "smithy" not in listed


def test_a_room_and_character_can_come_from_a_world_file_or_held_out_rooms(tmp_path_factory, tmp_path, model):
    save_world(read_rooms()[1].world, tmp_path / "world.json")
    printed = play(
        model, "--light", tmp_path / "world.json", "--room", "smithy", "--character", "Farmer"
    ).stdout
    assert printed.startswith("You are the farmer.")
    tasks = tiny_tasks(tmp_path_factory)
    listed = play(model, "--tasks", tasks.path, "--list").stdout.splitlines()[2:]
    assert len(listed) == len({setting.room for setting in tasks.settings()})


def test_a_recipe_without_updates_shows_none(tmp_path_factory):
    result = play(trained_bart(tmp_path_factory, "A", 4), typed="drop nutmeg\n/state\n")
    assert "predicted" not in result.stdout
    assert "\nnutmeg IS_INSIDE Castle kitchen" in result.stdout
    assert "without the graph" in result.stderr
