import pytest
from hypothesis import given

from tests.support.events import executable_events, make_event, unchanged_event
from useevents.converters.editing import edit_column, require_usable, with_cells
from useevents.converters.flat_events import flat_event
from useevents.converters.refusal import Refusal


def edited(event, cells):
    after = with_cells(event, {edit_column(field): text for field, text in cells.items()})
    require_usable(event, after)
    return after


@pytest.mark.parametrize("field", ["final.1.location", "final_2_location", "final.secondary.location"])
def test_a_final_object_goes_by_its_json_path_its_column_or_its_key(field):
    after = edited(make_event(), {field: "on the file"})
    assert flat_event(after) == flat_event(make_event()) | {"final_2_location": "on file"}


def test_a_mended_name_is_not_a_renaming():
    assert edited(make_event(), {"secondary.name": "scythe"}).final[1].name == "scythe"


def test_objects_are_added_and_taken_out():
    cells = {"final.0.location": "destroyed", "final.new1.name": "filings", "final.new1.location": "in room"}
    assert [final.key for final in edited(make_event(), cells).final] == ["secondary", "new1"]
    after = edited(
        unchanged_event(),
        {"kind": "Normal", "final.secondary.gained": "sharp", "final.secondary.lost": "dull"},
    )
    assert [final.gained for final in after.final] == [(), ("sharp",)]
    assert edited(make_event(), {"kind": "boring", "final": "null"}) == unchanged_event()


@pytest.mark.parametrize(
    ("cells", "reason"),
    [
        ({"naration": "x"}, "no field 'naration'"),
        ({"narration": " "}, "narration"),
        ({"kind": "failed"}, "nothing changes"),
        ({"final.0.location": "in file"}, "itself"),
        ({"final.1.gained": "becomes sharp"}, "not plainly"),
        ({"final.1.name": ""}, "needs a name"),
        ({"final.7.gained": "wet"}, "needs a name"),
        ({"final.new1.name": "filings"}, "not a known place"),
        ({"external": "You file it."}, "for the one who acts"),
    ],
)
def test_an_edit_that_would_spoil_the_event_is_refused(cells, reason):
    with pytest.raises(Refusal, match=reason):
        edited(make_event(), cells)


@given(executable_events())
def test_an_edit_changes_nothing_but_its_field(event):
    assert edited(event, {"phrase": "hone it"}) == event.model_copy(update={"phrase": "hone it"})
