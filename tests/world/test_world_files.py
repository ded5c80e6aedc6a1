import json

import pytest

from tests.support.events import make_event
from tests.support.worlds import forge, forge_json, play
from useevents.errors import UserError
from useevents.world.effects import stage_event
from useevents.world.environment import environment_rooms
from useevents.world.triples import graph
from useevents.world.world_files import load_world, read_world, save_world, structure_problem, world_to_json


def test_lights_worlds_are_saved_with_nothing_lost(shared):
    paths = sorted((shared / "light/worlds").glob("*.json"))
    assert paths
    for path in paths:
        assert world_to_json(load_world(path)) == json.loads(path.read_text())


def test_a_played_world_keeps_its_state_events_and_unknown_keys(tmp_path):
    event = make_event()
    world, _ = stage_event(read_world({**forge_json(ale={"vintage": 1402}), "author": "x"}), "smith", event)
    world = play(world, "wield hammer", "eat loaf", "put ale in chest", event.phrase).world
    save_world(world, tmp_path / "world.json")
    saved, loaded = json.loads((tmp_path / "world.json").read_text()), load_world(tmp_path / "world.json")
    assert (saved["author"], saved["nodes"]["ale"]["vintage"]) == ("x", 1402)
    assert graph(loaded, "forge") == graph(world, "forge")
    assert loaded.events == (event,)
    assert play(loaded, "wield poker").reason == "slots_full"


def test_lights_defaults_apply():
    world = forge(purse={"is_surface": 1.0}, ale={"container": True})
    assert (world["purse"].size, world["purse"].space, world["purse"].flags) == (
        1,
        20,
        {"gettable", "surface"},
    )
    assert (world["ale"].size, world["smith"].space, world["forge"].space) == (20, 20, 100_000)


def inside(node_id):
    return {"container_node": {"target_id": node_id}}


@pytest.mark.parametrize(
    ("data", "words"),
    [
        ([], "not a LIGHT world"),
        ({"nodes": {}}, "rooms: Field required"),
        ({**forge_json(), "agents": ["ghost"]}, "lists 'ghost'"),
        (forge_json(ale={"size": "big"}), "node 'ale': mend size"),
        (forge_json(smith={"health": "fine"}), "node 'smith': mend health"),
        (forge_json(yard=inside("moon")), "'moon', which does not exist"),
        (forge_json(ale=inside("chest")), "container_node is another"),
        (forge_json(chest={"contained_nodes": {}}), "'horseshoe' is inside itself, or missing"),
        ({**forge_json(), "useevents": {"format_version": 2}}, "world format 2"),
    ],
)
def test_a_faulty_world_is_refused_with_the_cause(data, words):
    with pytest.raises(UserError, match=words):
        read_world(data)


ENVIRONMENT = {
    "rooms": {"7": {"setting": "Dairy", "in_characters": [1], "in_objects": [1, 1, 99], "neighbors": [5]}},
    "neighbors": {"5": {"destination": "meadow", "direction": "North"}},
    "characters": {"1": {"name": "milkmaid", "personas": ["I rise early."], "wearing_objects": [2, 98]}},
    "objects": {
        "1": {"name": "churn", "descriptions": ["Oak."], "is_gettable": 0.0, "is_container": 0.5},
        "2": {"name": "bonnet", "is_wearable": 1.0},
    },
}


def test_a_room_is_built_from_the_environment_file():
    [world] = environment_rooms(ENVIRONMENT)
    assert [triple for triple in graph(world) if triple.subject.startswith("churn")] == [
        ("churn", "IS_INSIDE", "Dairy"),
        ("churn", "IS_TYPE", "object"),
        ("churn", "HAS_DESCRIPTION", "Oak."),
        ("churn", "IS_CONTAINER", "true"),
    ]
    [milkmaid] = world.of_kind("character")
    assert play(world, "remove bonnet", "put bonnet in churn", "go north", actor=milkmaid.id).ok
    with pytest.raises(UserError, match=r"rooms\.7\.setting"):
        environment_rooms({**ENVIRONMENT, "rooms": {"7": {}}})


def test_every_room_of_lights_environment_is_a_tree(shared):
    rooms = list(environment_rooms(json.loads((shared / "light/environment_dev.json").read_text())))
    assert [structure_problem(room) for room in rooms] == [None] * 63
