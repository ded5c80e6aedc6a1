import json
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.program import refusal, run
from tests.support.raw_events import left, pair_event, raw_event, write_jsonl
from useevents.converters.cleanup import clean_file, clean_record
from useevents.converters.refusal import Refusal
from useevents.converters.repairs import repair_event
from useevents.event_files import load_events
from useevents.world.simulation import execution_problems, simulate


def lowered(triples):
    return {tuple(part.lower() for part in triple) for triple in triples}


@pytest.mark.parametrize("name", ["paper", "messy"])
def test_every_reference_event_reaches_its_expected_outcome(shared, name):
    events, rejects = clean_file(shared / "events" / f"{name}.jsonl")
    by_id = {event.id: event for event in events}
    expectations = [*map(json.loads, (shared / "events" / f"{name}.expected.jsonl").read_text().splitlines())]
    assert {reject.id for reject in rejects} == {line["id"] for line in expectations if line.get("rejected")}
    for expected in (line for line in expectations if not line.get("rejected")):
        result = simulate(by_id[expected["id"]])
        after = lowered(result.after)
        assert lowered(expected.get("has", [])) <= after
        assert not lowered(expected.get("lacks", [])) & after
        assert not set(expected.get("gone", [])) & {part for triple in after for part in triple}
        assert (result.update == ["NO_MUTATION"]) == expected.get("unchanged", False)
        assert expected.get("external_has", "") in result.external


def test_misspelt_fields_and_choices_are_read():
    record = raw_event(kind=" Noraml", held="the fence", id=7)
    record["Narration "] = record.pop("narration")
    record["final"][0] = {"Name": "brush", "locaton": "held", "atribute_changes": "+wet"}
    event = clean_record(record)
    assert (event.id, event.kind, event.held, event.final[0].gained) == ("7", "normal", "secondary", ("wet",))
    assert {repair.field for repair in event.repairs} == {"kind", "held", "final.0.location"}


def test_a_tidy_event_has_no_repairs():
    final = [left("brush", "held by actor", "+wet, -dry"), left("fence", "original location of fence")]
    assert clean_record(raw_event("brush: dry, soft", "fence", final)).repairs == ()


def test_an_empty_list_destroys_both_objects_unless_nothing_may_change():
    assert clean_record(raw_event(final=[])).final == ()
    assert clean_record(raw_event(final=[], kind="boring")).final is None


@pytest.mark.parametrize(
    ("fields", "reason"),
    [
        ({"kind": "odd"}, "kind is 'odd'"),
        ({"held": "neither"}, "held is 'neither'"),
        ({"narration": "N/A"}, "narration is missing"),
        ({"narration": "long " * 700}, "narration"),
        ({"phrase": ["a"]}, "phrase must be text"),
        ({"final": [left(" ")]}, "final.0 has no name"),
        ({"final": [left("chip")] * 13}, "limit of 12"),
        ({"kind": "failed", "final": [left("brush")]}, "nothing changes"),
        ({"format_version": 3}, "format 3"),
    ],
)
def test_a_refusal_names_its_cause(fields, reason):
    with pytest.raises(Refusal, match=reason):
        clean_record(raw_event(**fields))


def test_bad_lines_and_repeated_ids_are_rejects_and_the_rest_is_kept(tmp_path):
    lines = ['{"id": "cut', json.dumps(raw_event()), "[1]", json.dumps(raw_event("mop")), "[" * 100_000]
    (tmp_path / "raw.jsonl").write_text("\n".join([*lines, json.dumps(raw_event(id="e2"))]))
    events, rejects = clean_file(tmp_path / "raw.jsonl")
    assert [(event.id, event.primary.name) for event in events] == [("e1", "brush"), ("e2", "brush")]
    assert [reject.where for reject in rejects] == ["line 1", "line 3", "line 4", "line 5"]
    assert (rejects[0].record, rejects[2].record) == (lines[0], raw_event("mop"))
    assert "line 2 has the same id" in rejects[2].reason


def test_a_missing_id_comes_from_the_content():
    first, again, other = (clean_record(raw_event(name, id=None)).id for name in ("mop", "mop", "rag"))
    assert first == again != other


def test_typed_events_get_the_text_repairs_once():
    final = {
        "key": "secondary",
        "name": "FENCE",
        "location": {"place": "room"},
        "gained": ["wet; -dry", "none"],
    }
    typed = pair_event(
        1, "brush", "fence", kind="normal", external="[Actor] paints.", alternate="n/a", final=[final]
    )
    event = repair_event(typed)
    assert (event.external, event.alternate) == ("{actor} paints.", None)
    assert (event.final[0].name, event.final[0].gained, event.final[0].lost) == ("fence", ("wet",), ("dry",))
    assert len(event.repairs) == 5
    assert repair_event(event) == event


def test_a_repair_never_stops_an_event_from_executing():
    final = {
        "key": "primary",
        "name": "brush",
        "location": {"place": "room"},
        "gained": ["wet."],
        "lost": ["wet"],
    }
    assert not execution_problems(repair_event(pair_event(1, "brush", "fence", kind="normal", final=[final])))


PIECES = [
    "in",
    "on",
    "the",
    "room",
    "held by",
    "actor",
    "{",
    "}",
    "box",
    "red",
    "+",
    "-",
    ",",
    "none",
    ".",
    "İ",
]
TYPED = st.lists(st.sampled_from([*PIECES, " ", " ", "\ud83d", "'"]), max_size=7).map("".join)
PLACES = st.sampled_from(["in room", "held", "in box", "on red box", "original location"])
JSON = st.recursive(
    st.none() | st.booleans() | st.floats() | TYPED,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from([*left("")]), inner),
    max_leaves=5,
)


@given(
    st.lists(st.builds(left, st.sampled_from(["box", "red box", "lid"]), PLACES, TYPED), max_size=3), TYPED
)
def test_a_cleaned_event_executes_and_cleaning_it_again_changes_nothing(final, external):
    with suppress(Refusal):
        event = clean_record(raw_event("red box", "lid", final, external=f"{external} waves"))
        assert not execution_problems(event)
        assert repair_event(event) == event
        assert clean_record(json.loads(event.model_dump_json())) == event


@given(
    st.dictionaries(st.sampled_from([*raw_event(), "held", "primary_name", "final_1_name"]), JSON, max_size=2)
)
def test_any_record_is_cleaned_or_refused(fields):
    try:
        assert not execution_problems(clean_record(raw_event() | fields))
    except Refusal as reason:
        assert str(reason)


def test_the_command_writes_events_and_rejects_and_spares_its_input(tmp_path):
    bad = raw_event(id="bad", final=[left("brush", "yonder \ud83d")])
    raw = write_jsonl(tmp_path / "raw.jsonl", [raw_event(), bad])
    assert "Refused 1" in run("clean", raw, "-o", tmp_path / "events.jsonl").stderr
    assert [event.id for event in load_events(tmp_path / "events.jsonl")] == ["e1"]
    reject = json.loads((tmp_path / "events.rejects.jsonl").read_text())
    assert (reject["id"], reject["record"]) == ("bad", bad)
    assert "yonder" in reject["reason"]
    assert "overwrite" in refusal("clean", raw, "-o", raw)
