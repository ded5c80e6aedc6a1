import json

import pytest
from hypothesis import given

from tests.support.events import executable_events, final, make_event, thing, unchanged_event
from tests.support.program import refusal, run
from tests.support.worlds import forge, forge_json, play
from useevents.errors import UserError
from useevents.event_files import save_events
from useevents.world.actions import named_nodes, play_event
from useevents.world.choices import valid_actions
from useevents.world.effects import stage_event
from useevents.world.simulation import execution_problems, simulate
from useevents.world.triples import graph
from useevents.world.updates import apply_update
from useevents.world.world_files import structure_problem
from useevents.world.world_updates import update_world

FILE = final("primary", "file", "held")


@pytest.mark.parametrize(
    ("finals", "field", "words"),
    [
        ([FILE, FILE], "final.1.key", "same object"),
        ([final("third", "file", "room")], "final.0.key", "primary object"),
        ([FILE, final("secondary", "sickle", "in", "secondary")], "final.1.location", "itself"),
        (
            [final("primary", "file", "on", "secondary")],
            "final.0.location",
            "“sickle”, which no longer exists",
        ),
        ([final("primary", "file", "in", "new1")], "final.0.location", "not in the list"),
        ([final("primary", "file", "in")], "final.0.location", "Choose which object"),
        ([final("new1", "dust", "original")], "final.0.location", "whose original place"),
        ([final("primary", "file", gained=["edible"], lost=["food"])], "final.0.gained", "both"),
    ],
)
def test_an_event_that_cannot_execute_is_told_where_and_why(finals, field, words):
    [problem] = execution_problems(make_event(final=finals))
    assert problem.field == field
    assert words in problem.message


def test_a_cycle_is_blamed_on_its_members_only():
    event = make_event(
        final=[
            final("new2", "dust", "in", "primary"),
            final("primary", "file", "in", "secondary"),
            final("secondary", "sickle", "on", "new1"),
            final("new1", "box", "in", "primary"),
        ]
    )
    assert [problem.field for problem in execution_problems(event)] == [
        f"final.{n}.location" for n in (1, 2, 3)
    ]
    with pytest.raises(UserError, match="does not execute"):
        simulate(event)


@pytest.mark.parametrize("kind", ["boring", "failed"])
def test_a_boring_or_failed_event_may_change_nothing(kind):
    assert [problem.field for problem in execution_problems(make_event(kind=kind))] == ["final"]
    assert not execution_problems(make_event(kind=kind, final=[FILE, final("secondary", "sickle", "room")]))
    assert simulate(unchanged_event(kind)).update == ["NO_MUTATION"]


def test_the_update_is_only_what_changed():
    result = simulate(make_event())
    assert result.update == ["ADD: sickle HAS_ATTRIBUTE sharp", "DEL: sickle HAS_ATTRIBUTE dull"]
    assert {("actor", "IS_CARRYING", "file"), ("sickle", "IS_INSIDE", "room")} <= set(result.before)
    assert result.external == "actor draws a file along a sickle until its edge gleams."


def test_objects_are_renamed_destroyed_and_created():
    event = make_event(
        final=[
            final("secondary", "hook", "worn", gained=["wearable"]),
            final("new1", "filings", "on", "secondary", gained=["edible", "grey"]),
            final("new2", "handle", "original", "primary"),
        ]
    )
    result = simulate(event)
    assert {
        ("actor", "IS_WEARING", "hook"),
        ("hook", "IS_WEARABLE", "true"),
        ("hook", "HAS_ATTRIBUTE", "dull"),
        ("filings", "IS_INSIDE", "hook"),
        ("filings", "IS_FOOD", "true"),
        ("filings", "HAS_ATTRIBUTE", "grey"),
        ("actor", "IS_CARRYING", "handle"),
    } <= set(result.after)
    assert not {"file", "sickle"} & {part for triple in result.after for part in triple}
    assert result.world_before[result.keys["secondary"]].name == "sickle"
    assert result.world_after[result.keys["secondary"]].name == "hook"


def test_a_new_object_takes_the_name_of_a_destroyed_one_without_a_number():
    result = simulate(make_event(final=[final("new1", "sickle", "held")]))
    assert ("actor", "IS_CARRYING", "sickle") in result.after


@given(executable_events())
def test_an_event_keeps_the_tree_and_its_update_gives_the_later_graph(event):
    assert execution_problems(event) == []
    for world in (None, forge()):
        result = simulate(event, world)
        assert structure_problem(result.world_after) is None
        verdict = apply_update(result.before, "\n".join(result.update))
        assert verdict.executes, verdict.reason
        assert sorted(verdict.graph) == sorted(result.after)
        _, updated = update_world(result.world_before, "\n".join(result.update))
        assert sorted(graph(updated, result.room)) == sorted(result.after)
        assert structure_problem(updated) is None


@pytest.mark.parametrize(
    "text", ["Sharpen sickle with a file!", "use file with sickle", "use the sickle with the file"]
)
def test_a_staged_event_is_played_by_its_phrase_or_its_objects(text):
    world, keys = stage_event(forge(), "smith", make_event())
    outcome = play(world, text)
    assert outcome.update == ["ADD: sickle HAS_ATTRIBUTE sharp", "DEL: sickle HAS_ATTRIBUTE dull"]
    assert outcome.external.startswith("The smith draws a file")
    assert set(keys.values()) <= set(named_nodes(world, "smith", text))


def test_an_event_is_refused_while_a_requirement_is_unmet():
    event = make_event()
    world, _ = stage_event(forge(), "smith", event)
    assert event.phrase in valid_actions(world, "smith")
    again = play(world, event.phrase, event.phrase)
    assert (again.ok, again.narration) == (False, "For that, the sickle would have to be dull.")
    assert event.phrase not in valid_actions(again.world, "smith")
    assert play(world, "drop file", event.phrase).narration == "You need to be holding the file for that."


@pytest.mark.parametrize(
    ("held", "ok"), [("either", True), ("both", False), ("secondary", True), ("primary", False)]
)
def test_what_must_be_held(held, ok):
    world, keys = stage_event(forge(), "smith", make_event(held="both"))
    world = play(world, "drop file").world
    assert play_event(world, "smith", make_event(held=held), keys).ok is ok


def test_the_staged_object_plays_rather_than_its_namesake():
    event = make_event(secondary=thing("nail"), final=[FILE], phrase="file the nail away")
    world, keys = stage_event(forge(), "smith", event)
    after = play(world, event.phrase).world
    assert keys["secondary"] not in after
    assert "nail_1" in after


def test_what_was_in_a_destroyed_object_is_left_behind():
    event = make_event(secondary=thing("chest"), final=[FILE])
    world, keys = stage_event(forge(), "smith", event)
    outcome = play_event(world, "smith", event, {**keys, "secondary": "chest"})
    assert "ADD: horseshoe IS_INSIDE forge" in outcome.update


def test_simulate_prints_a_line_per_event(tmp_path):
    events, world = tmp_path / "events.jsonl", tmp_path / "world.json"
    save_events([make_event(), unchanged_event(id="idle")], events)
    world.write_text(json.dumps(forge_json()))
    output = run("simulate", events, "--world", world, "--actor", "Apprentice").stdout
    first, second = map(json.loads, output.splitlines())
    assert list(first) == ["id", "before", "after", "update", "narration", "external"]
    assert ["apprentice", "IS_CARRYING", "file"] in first["before"]
    assert (second["id"], second["update"]) == ("idle", ["NO_MUTATION"])
    assert "no character 'king'" in refusal("simulate", events, "--world", world, "--actor", "king")
