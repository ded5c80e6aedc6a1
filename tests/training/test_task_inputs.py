"""Dropout, the token budget and the input for a live action."""

from collections import Counter
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.events import AWKWARD_TEXTS
from tests.support.task_scenes import bart_counter, bart_tokenizer, dairy, starter_tasks
from useevents.errors import UserError
from useevents.training.tasks.action_questions import action_questions
from useevents.training.tasks.dropout import DROPOUTS, drop_out
from useevents.training.tasks.playthroughs import Move
from useevents.training.tasks.recipes import RECIPES
from useevents.training.tasks.rendering import render_input
from useevents.training.tasks.scenes import Setting, Step, model_input, named_in, scene_of, step_of
from useevents.world.actions import act
from useevents.world.nodes import new_object
from useevents.world.vocabulary import RESERVED_WORDS

HISTORY = (
    Step("drover", 'You say, "Good day."', 'The drover says, "Good day."', speech="Good day."),
    Step("maid", "You put on the bonnet.", update=["ADD: maid IS_WEARING bonnet"]),
)


def lines_after(rates, seed=0):
    """From a player who is in no element, so that nothing is spared."""
    scene = scene_of(dairy(), "maid", HISTORY)._replace(player="nobody")
    scene = drop_out(scene, (), Random(seed), rates)
    return set(render_input(scene, (), "?", graph=True, budget=None, count_tokens=len).split("\n"))


def live(action, *, graph=True, budget=None, history=HISTORY, predict="narration"):
    return model_input(
        dairy(),
        "maid",
        history,
        action,
        predict=predict,
        graph=graph,
        budget=budget,
        count_tokens=bart_counter(),
    )


DROPPED = {
    "Room Name": ("dairy IS_TYPE room", 1),
    "Room Description": ("dairy HAS_DESCRIPTION", 1),
    "Room Backstory": ("dairy HAS_BACKSTORY", 1),
    "Room Objects": ("ladle IS_TYPE", 16),
    "Room Characters": ("drover IS_TYPE", 29),
    "Contained Objects": ("butter IS_INSIDE churn", 5),
    "Worn Objects": ("maid IS_WEARING bonnet", 5),
    "Wielded Objects": ("drover IS_WIELDING goad", 5),
    "Carried Objects": ("maid IS_CARRYING cheese", 5),
    "Attribute": ("churn IS_CONTAINER true", 10),
    "Persona": ("drover HAS_PERSONA", 2),
    "Physical Description": ("stool HAS_DESCRIPTION", 9),
    "Character Inside Room": ("drover IS_INSIDE dairy", 2),
    "Character Type": ("drover IS_TYPE character", 2),
    "Object Inside Room": ("stool IS_INSIDE dairy", 3),
    "Object Type": ("stool IS_TYPE object", 7),
    "Dialogue History": ("drover HAD_SAID Good day.", 1),
    "State Mutations History": ("maid HAD_ACTED ADD:", 1),
    "Game Text": ("maid HAS_PLAYER_CONTEXT", 9),
}


@pytest.mark.parametrize("name", [name for name in DROPOUTS if name != "Graph State"])
def test_each_dropout_removes_its_own_lines_and_no_others(name):
    none = dict.fromkeys(DROPOUTS, 0)
    gone = lines_after(none) - lines_after({**none, name: 1})
    start, count = DROPPED[name]
    assert any(line.startswith(start) for line in gone)
    assert len(gone) == count


def test_lines_survive_at_the_rates_of_table_5():
    kept = Counter(line for seed in range(1500) for line in lines_after(DROPOUTS, seed))
    for line, rate in {
        "dairy IS_TYPE room": 0.9,
        "stool IS_INSIDE dairy": 0.8 * 0.9,
        "drover IS_WIELDING goad": 0.8,
        "drover HAD_SAID Good day.": 0.75,
    }.items():
        assert kept[line] / 1500 == pytest.approx(rate, abs=0.035)


@pytest.mark.parametrize("budget", [128, 256, 1024])
def test_inputs_fit_the_budget_by_barts_own_count_and_lose_whole_lines_only(budget):
    folder, recipe = starter_tasks(), RECIPES["I"]
    lengths = []
    for reference in folder.plan("train", recipe)[:400]:
        whole, fitted = (
            folder.render(reference, recipe, budget=limit, count_tokens=bart_counter()).input
            for limit in (None, budget)
        )
        remaining = iter(whole.split("\n"))
        assert all(line in remaining for line in fitted.split("\n"))
        assert fitted.endswith(whole.rpartition("\n")[2])
        lengths.append(len(bart_tokenizer().encode(fitted)))
    assert max(lengths) == budget


@given(st.integers(90, 400))
def test_the_objects_acted_on_outlast_everything_else(budget):
    about = [line for line in live("put cheese in churn").split("\n") if line.startswith(("cheese", "churn"))]
    lines = live("put cheese in churn", budget=budget).split("\n")
    assert {*about, "maid IS_CARRYING cheese"} <= set(lines)


def test_the_player_outlasts_namesakes_of_what_is_acted_on():
    world = dairy().copy()
    for number in range(9):
        world.add(new_object(f"spare {number}", "ladle", world["maid"].container, attributes=["gettable"]))
    fit = {"budget": 64, "count_tokens": bart_counter()}
    lines = model_input(world, "maid", (), "get ladle", predict="update", graph=True, **fit).split("\n")
    assert {"maid IS_INSIDE dairy", "ladle IS_INSIDE dairy", "ladle IS_GETTABLE true"} <= set(lines)


def test_without_the_graph_a_small_budget_keeps_the_line_that_lists_the_object():
    assert live("eat cheese", graph=False, budget=20).split("\n") == [
        "You are carrying a cheese.",
        "narrate from maid perspective: maid eat cheese",
    ]


def test_newer_history_outlasts_older():
    history = [Step("drover", "", f"The drover counts to {number}.") for number in range(8)]
    for budget in range(60, 180, 10):
        kept = [
            n
            for n in range(8)
            if f"counts to {n}" in live("wave", graph=False, budget=budget, history=history)
        ]
        assert kept == list(range(8))[8 - len(kept) :]
    assert len(kept) == 8


def test_a_prompt_over_the_budget_is_refused_rather_than_cut():
    with pytest.raises(UserError, match="Raise the budget"):
        live("get ladle", budget=8)


def test_a_live_action_gets_the_input_that_a_built_example_has():
    world = dairy()
    outcome = act(world, "drover", 'say "Good day."')
    history = (step_of(world, "drover", 'say "Good day."', outcome),)
    move = Move(Setting("dairy", world, "maid", history), "get ladle", act(world, "maid", "get ladle"))
    _, _, scene, named, (prompt,), _ = action_questions(move, scene_of(world, "maid", history), Random(0))[0]
    built = render_input(scene, named, prompt, graph=True, budget=200, count_tokens=bart_counter())
    assert live("get ladle", budget=200, history=history, predict="update") == built
    assert built.endswith("\nmodify graph after: maid get ladle")
    assert "drover HAD_SAID Good day.\n" in live("get ladle", history=history)


def test_an_action_that_the_engine_does_not_know_still_names_its_objects():
    assert named_in(dairy(), "maid", "bang the Ladles against the stool!") == ("ladle", "stool")


@pytest.mark.parametrize("text", AWKWARD_TEXTS)
def test_typed_text_cannot_forge_a_line_or_a_triple(text):
    world = dairy()
    history = [step_of(world, "drover", f"say {text}", act(world, "drover", f"say {text}"))]
    rendered = live(text, graph=False, history=history)
    assert not any(word in rendered for word in RESERVED_WORDS)
    assert rendered.count("\n") == live("wave", graph=False, history=HISTORY[:1]).count("\n")


def test_edges_and_update_words_are_one_token_each_and_decode_as_written():
    text = "ADD: maid IS_CARRYING cheese\nDEL: cheese IS_INSIDE churn\nNO_MUTATION"
    encoding = bart_tokenizer().encode(text, add_special_tokens=False)
    assert encoding.tokens[:4] == ["ADD:", "Ġmaid", " IS_CARRYING", "Ġcheese"]
    assert bart_tokenizer().decode(encoding.ids) == text
