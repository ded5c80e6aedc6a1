import pytest

from tests.support.worlds import forge, play
from useevents.world.triples import graph
from useevents.world.updates import apply_update
from useevents.world.world_updates import update_world

GET_NAIL = "ADD: smith IS_CARRYING nail\nDEL: nail IS_INSIDE forge"


@pytest.mark.parametrize("text", [GET_NAIL, GET_NAIL.replace("\n", " "), f" {GET_NAIL}\r\n", "NO_MUTATION\n"])
def test_a_sound_update_executes(text):
    assert apply_update(graph(forge()), text).executes


@pytest.mark.parametrize(
    "text",
    [
        "",
        "You pick it up.",
        "ADD: smith carries nail",
        "ADD: smith IS_CARRYING",
        "ADD: smith IS_CARRYING nail IS_INSIDE forge",
        f"{GET_NAIL}\nand so on",
        f"NO_MUTATION\n{GET_NAIL}",
        f"{GET_NAIL} NO_MUTATION",
    ],
)
def test_other_text_does_not_parse(text):
    assert apply_update(graph(forge()), text)[:2] == (False, False)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("DEL: smith IS_CARRYING nail", "not in the graph"),
        ("ADD: nail IS_INSIDE forge", "already there"),
        ("ADD: smith IS_CARRYING nail", "two places"),
        ("DEL: nail IS_INSIDE forge", "nowhere"),
        ("ADD: harp IS_INSIDE forge", "no type"),
        ("ADD: anvil HAS_DESCRIPTION New.", "two values"),
        ("ADD: anvil IS_FOOD maybe", "not a value"),
        ("ADD: smith HAD_SAID hello", "not part of"),
        ("ADD: anvil IS_CARRYING nail DEL: nail IS_INSIDE forge", "cannot hold"),
        ("ADD: chest IS_INSIDE horseshoe DEL: chest IS_INSIDE forge", "inside itself"),
        ("ADD: smith IS_INSIDE moon DEL: smith IS_INSIDE forge", "does not exist"),
    ],
)
def test_an_unsound_update_parses_but_changes_nothing(text, words):
    world = forge()
    verdict, after = update_world(world, text)
    assert (verdict.parses, verdict.executes, verdict.graph) == (True, False, graph(world))
    assert words in verdict.reason
    assert after is world


def test_a_character_may_leave_the_graph_of_one_room():
    world = forge()
    assert apply_update(graph(world, "forge"), "\n".join(play(world, "go north").update)).executes


def test_play_goes_on_from_an_applied_update():
    text = "ADD: pie IS_TYPE object ADD: pie IS_FOOD true ADD: smith IS_CARRYING pie"
    _, world = update_world(forge(), text)
    assert play(world, "eat pie").ok
