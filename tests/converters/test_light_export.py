import json
import tempfile
from pathlib import Path

import pytest
from hypothesis import given

from tests.support.events import executable_events, final, make_event, thing, unchanged_event
from useevents.converters import light_export
from useevents.converters.light_export import write_light_worlds
from useevents.errors import UserError
from useevents.world.actions import act
from useevents.world.world_files import load_world

FILE = final("primary", "file", "held")
SICKLE = final("secondary", "sickle")


def exported(events, folder):
    """Each event's line of the report, with its world loaded."""
    write_light_worlds(events, folder)
    lines = [json.loads(line) for line in (folder / "losses.jsonl").read_text().splitlines()]
    return [(line, load_world(folder / line["world"])) for line in lines]


def stock_state(world):
    """What stock LIGHT can show of the objects."""
    return sorted(
        (node.name, node.description, world[node.container].name, sorted(node.flags), str(node.equipped))
        for node in world.of_kind("object")
    )


@pytest.mark.parametrize(
    ("fields", "kinds"),
    [
        ({"final": None}, []),
        ({"secondary": thing("sickle", "", ["weapon"]), "final": None}, []),
        ({"secondary": thing("sickle", "", ["dull"]), "final": None}, ["required"]),
        ({"primary": thing("file", "", ["weapon"]), "final": None}, ["required"]),
        ({"held": "both", "final": None}, ["held"]),
        ({"final": [FILE, final("secondary", "hook", gained=["sharp"]), final("new1", "dust", "room")]}, []),
        ({"final": [FILE]}, ["destroyed"]),
        ({"final": [FILE, final("secondary", "sickle", "wielded")]}, ["moved", "equipped"]),
        ({"final": [final("primary", "file", gained=["worn"]), SICKLE]}, ["used_object_changed"]),
        ({"final": [FILE, final("secondary", "sickle", lost=["dull"])]}, ["attribute"]),
        ({"final": [FILE, final("secondary", "+1 sickle")]}, ["text"]),
    ],
)
def test_the_report_lists_what_an_event_loses(tmp_path, fields, kinds):
    [(line, _)] = exported([make_event(**{"secondary": thing("sickle"), **fields})], tmp_path / "out")
    assert [loss["kind"] for loss in line["lost"]] == ["phrase", *kinds]


@given(executable_events())
def test_the_rule_fires_does_all_that_is_not_reported_lost_and_cannot_crash_light(event):
    with tempfile.TemporaryDirectory() as folder:
        [(line, world)] = exported([event], Path(folder) / "out")
    assert world.events == (event,)
    full = act(world, line["actor"], event.phrase)
    assert full.ok
    if event.held == "none":
        assert (line["command"], [loss["kind"] for loss in line["lost"]]) == (None, ["nothing_held"])
        return
    stock = act(world, line["actor"], line["command"], forgiving=False)
    assert (stock.narration, stock.external) == (full.narration, full.external)
    if {loss["kind"] for loss in line["lost"]} <= {"phrase", "held", "required", "attribute"}:
        assert stock_state(stock.world) == stock_state(full.world)

    [[rule]] = filter(None, (node.properties["on_use"] for node in world.of_kind("object")))
    assert rule["remaining_uses"] in ("inf", 1)
    for entry in rule["constraints"] + rule["events"]:
        params = entry["params"]
        if entry["type"] == "broadcast_message":
            assert params["room_view"].format(actor_text="Ann") == event.external.replace("{actor}", "Ann")
        elif entry["type"] in ("modify_attribute", "attribute_compare_value"):
            assert params["type"] == "in_used_target_item"
            value = params.get("value", "")
            assert not value.startswith(("+", "-", "=")) or value[1:].isdigit()


def test_events_with_the_same_objects_keep_their_own_rooms(tmp_path, monkeypatch):
    monkeypatch.setattr(light_export, "EVENTS_PER_WORLD", 2)
    events = [unchanged_event(id=f"e{n}", narration=f"Try {n}.") for n in range(3)]
    rooms = exported(events, tmp_path / "out")
    assert [act(world, line["actor"], line["command"]).narration for line, world in rooms] == [
        event.narration for event in events
    ]
    summary = write_light_worlds(events[:1], tmp_path / "out")
    assert (summary.worlds, summary.complete, summary.losses) == (1, 0, {"phrase": 1, "required": 1})
    assert len(list((tmp_path / "out/worlds").iterdir())) == 1


def test_an_event_that_does_not_execute_leaves_no_folder(tmp_path):
    with pytest.raises(UserError, match="does not execute"):
        write_light_worlds([make_event(), make_event(kind="boring")], tmp_path / "out")
    assert not list(tmp_path.iterdir())
