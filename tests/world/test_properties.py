"""What must hold of any action in any world."""

from random import Random

from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.events import texts
from tests.support.worlds import forge, forge_json
from useevents.world.actions import act, named_nodes
from useevents.world.choices import invalid_actions, valid_actions
from useevents.world.game_text import game_text
from useevents.world.rules import RULES
from useevents.world.triples import graph
from useevents.world.updates import apply_update, parse_triple
from useevents.world.vocabulary import RESERVED_WORDS
from useevents.world.world_files import read_world, structure_problem, world_to_json
from useevents.world.world_updates import update_world

syntax = st.lists(
    st.sampled_from([*RESERVED_WORDS, " ", "\n", "\u2028", "\u200b", "IS_", "INSIDE", "x"])
).map("".join)
seeds = st.integers(0, 1 << 30).map(Random)


@st.composite
def worlds(draw):
    """The forge, with some nodes given names and prose that repeat or look like syntax."""
    fields = st.fixed_dictionaries({"name": texts | syntax, "desc": texts | syntax})
    return forge(**draw(st.dictionaries(st.sampled_from(list(forge_json()["nodes"])), fields, max_size=6)))


def playthrough(world, rng, steps=12):
    """Pairs of a world and the outcome of a random action in it, valid or not."""
    for _ in range(steps):
        actor = rng.choice(world.of_kind("character")).id
        options = invalid_actions(world, actor, rng) if rng.random() < 0.25 else []
        options = options or [action for action in valid_actions(world, actor) if " " in action] or ["nod"]
        outcome = act(world, actor, rng.choice(options), rng)
        yield world, outcome
        world = outcome.world


@settings(max_examples=25)
@given(worlds(), seeds)
def test_applying_an_update_to_the_earlier_graph_gives_the_later_one(world, rng):
    for before, outcome in playthrough(world, rng):
        verdict, updated = update_world(before, "\n".join(outcome.update))
        assert verdict.executes, verdict.reason
        assert sorted(verdict.graph) == sorted(graph(outcome.world)) == sorted(graph(updated))


@settings(max_examples=25)
@given(worlds(), seeds)
def test_containment_stays_a_tree_that_can_be_saved(world, rng):
    for _, outcome in playthrough(world, rng):
        assert structure_problem(outcome.world) is None
    saved = world_to_json(outcome.world)
    assert world_to_json(read_world(saved)) == saved


@given(
    worlds(), st.sampled_from(list(RULES)), texts, st.sampled_from(["", " in ", " from ", " with "]), texts
)
def test_any_text_leaves_the_earlier_world_alone_and_a_refusal_changes_nothing(
    world, verb, first, joint, second
):
    nodes = dict(world.nodes)
    outcome = act(world, "smith", f"{verb} {first}{joint}{second if joint else ''}")
    assert world.nodes == nodes
    assert outcome.ok or (outcome.world.nodes, outcome.update) == (nodes, ["NO_MUTATION"])


@settings(max_examples=25)
@given(worlds(), seeds)
def test_valid_actions_are_accepted_and_invalid_ones_refused(world, rng):
    *_, (world, _) = playthrough(world, rng, steps=6)
    actor = world.of_kind("character")[0].id
    for action in valid_actions(world, actor):
        outcome = act(world, actor, action)
        assert outcome.ok, (action, outcome.narration)
        assert set(outcome.targets) - {world[actor].container} <= set(named_nodes(world, actor, action))
    for action in invalid_actions(world, actor, rng, 5, absent=["harp"]):
        assert not act(world, actor, action).ok


@given(texts)
def test_two_objects_with_one_name_stay_distinct(name):
    world = forge(nail_1={"name": name}, nail_2={"name": name})
    first, second = world["nail_1"].label, world["nail_2"].label
    assert first.casefold() != second.casefold()
    after = graph(act(world, "smith", f"get {second}").world)
    assert ("smith", "IS_CARRYING", second) in after
    assert (first, "IS_INSIDE", "forge") in after


@given(worlds(), syntax)
def test_no_text_can_forge_a_triple(world, speech):
    triples = graph(world)
    assert [parse_triple(line) for line in "\n".join(map(str, triples)).splitlines()] == triples
    said = act(world, "smith", f"say {speech}")
    prose = game_text(world, "smith") + said.narration + said.external
    assert not any(word in prose for word in RESERVED_WORDS)
    assert not apply_update(triples, prose).parses
