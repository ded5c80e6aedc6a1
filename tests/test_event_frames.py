import pandas
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.events import executable_events, make_event, unchanged_event
from useevents.converters.parquet import write_parquet
from useevents.errors import UserError
from useevents.event_files import events_from_frame, events_to_frame, save_events

EVENTS = [make_event(), unchanged_event(id="idle", alternate="You wait."), make_event(id="gone", final=[])]


@given(st.lists(executable_events(), max_size=3))
def test_any_events_come_back_from_a_frame(events):
    assert events_from_frame(events_to_frame(events)) == events


def test_what_pandas_reads_from_an_export_gives_its_events(tmp_path):
    save_events(EVENTS, tmp_path / "train.jsonl")
    write_parquet((tmp_path / "train.jsonl").read_bytes().splitlines(True), tmp_path / "train.parquet")
    for frame in (
        pandas.read_parquet(tmp_path / "train.parquet"),
        pandas.read_json(tmp_path / "train.jsonl", lines=True),
    ):
        assert list(frame.columns) == list(events_to_frame(EVENTS).columns)
        assert events_from_frame(frame) == EVENTS


def test_an_edit_is_kept_and_a_bad_one_is_refused_by_its_row():
    frame = events_to_frame(EVENTS).iloc[1:].copy()
    frame.loc[1, "phrase"] = "wait"
    assert [event.phrase for event in events_from_frame(frame)] == ["wait", EVENTS[2].phrase]
    frame.loc[2, "kind"] = "dull"
    with pytest.raises(UserError, match="Row 2: kind"):
        events_from_frame(frame)
