import pytest

from tests.support.datasets import events, export
from tests.support.events import make_event, one_object_event, thing
from tests.support.imports import read_import
from useevents.converters.cleanup import clean_file, clean_record
from useevents.converters.editing import with_cells
from useevents.converters.refusal import Refusal
from useevents.converters.splits import split_events
from useevents.world.simulation import simulate

KICK = {
    "phrase": "kick the cellar door",
    "narration": "You kick the cellar door open.",
    "external": "{actor} kicks a cellar door open.",
    "primary": {"name": "cellar door", "attributes": "shut"},
    "final": [{"name": "cellar door", "location": "original location", "attribute_changes": "+open, -shut"}],
}


@pytest.mark.parametrize(
    "secondary", [{}, *({"secondary": s} for s in (None, "", "N/A", "none", {"name": ""}))]
)
def test_without_a_secondary_nothing_is_held(secondary):
    event = clean_record(KICK | secondary)
    run = simulate(event)
    assert (event.secondary, event.held) == (None, "none")
    assert ("cellar door", "IS_INSIDE", "room") in run.before
    assert run.update == ["ADD: cellar door HAS_ATTRIBUTE open", "DEL: cellar door HAS_ATTRIBUTE shut"]


@pytest.mark.parametrize(
    ("fields", "carried"),
    [
        ({"held": "cellar door"}, ["cellar door"]),
        ({"secondary": "boulder"}, ["cellar door"]),
        ({"secondary": "boulder", "held": "Nothing"}, []),
    ],
)
def test_either_kind_says_what_is_held(fields, carried):
    before = simulate(clean_record(KICK | fields)).before
    assert [value for _, edge, value in before if edge == "IS_CARRYING"] == carried


@pytest.mark.parametrize(
    ("fields", "reason"),
    [
        ({"held": "both", "final": None, "kind": "boring"}, "no secondary"),
        ({"secondary": {"name": "", "description": "A boot."}}, "secondary has no name"),
        ({"phrase": "use boot with cellar door"}, "uses two objects"),
        ({"final": [{"key": "secondary", "name": "boot", "location": "in room"}]}, "final.0.key"),
    ],
)
def test_a_sign_of_a_missing_second_object_is_refused(fields, reason):
    with pytest.raises(Refusal, match=reason):
        clean_record(KICK | fields)


@pytest.mark.parametrize(
    ("title", "cell", "read"), [("gear", "mop", 0), ("tool", "rag", 0), ("batch", "7", 1)]
)
def test_a_second_object_under_an_unknown_title_is_not_dropped(tmp_path, title, cell, read):
    path = tmp_path / "told.csv"
    path.write_text(f"primary_name,{title},phrase,narration\ndeck,{cell},swab the deck,You mop the deck.\n")
    imported = read_import(path)
    assert len(imported.narrations) == read
    assert [f"{title}=secondary_name" in reject.reason for reject in imported.rejects] == [True] * (1 - read)


def test_an_exported_table_reads_back(tmp_path):
    export([one_object_event(), make_event()], tmp_path / "out")
    read, rejects = clean_file(tmp_path / "out/events.csv")
    assert not rejects
    assert {e.id: e.model_copy(update={"repairs": ()}) for e in read}["kick-door"] == one_object_event()


def test_an_unseen_only_object_is_nowhere_in_train():
    alone = [one_object_event(id=f"a{n}", primary=thing(f"x{n % 90}"), final=None) for n in range(150)]
    splits = split_events([*events(50), *alone], 0)
    trained, unseen = (
        {t.name for e in splits[name] for t in e.objects.values()} for name in ("train", "unseen")
    )
    assert any(event.secondary is None for event in splits["unseen"])
    assert trained.isdisjoint(unseen)
    assert all(event.secondary for event in splits["partly_unseen"])


@pytest.mark.parametrize(("event", "name"), [(one_object_event(), "boot"), (make_event(), "")])
def test_an_edit_keeps_the_number_of_objects(event, name):
    with pytest.raises(Refusal, match="cannot add or take away"):
        with_cells(event, {"secondary_name": name})
