"""Files as people bring them: other titles, platforms' exports, plain lists and the paper's formats."""

import json

import pandas
import pytest

from tests.support.datasets import command, events, export
from tests.support.imports import read_import
from tests.support.raw_events import left, raw_event, write_jsonl
from useevents.converters.cleanup import clean_file, clean_record
from useevents.converters.columns import Columns
from useevents.converters.objects import read_objects
from useevents.converters.worker_lists import read_worker_names
from useevents.errors import UserError
from useevents.events import content_json

STORY = "primary_name,secondary_name,phrase,narration"
TOLD = "oar,boat,row the boat,You row the boat across."


@pytest.fixture
def saved(tmp_path):
    def save(content, name="a.csv"):
        (tmp_path / name).write_text(content if isinstance(content, str) else json.dumps(content))
        return tmp_path / name

    return save


@pytest.mark.parametrize(
    ("title", "cell", "field"),
    [
        ("category", "failed", "kind"),
        ("What the oar is like", "A long ash oar.", "primary_description"),
        ("primary_text", "Long", "primary_description"),
    ],
)
def test_a_column_that_would_change_the_result_is_refused_until_mapped_or_left_out(saved, title, cell, field):
    path = saved(f"{STORY},{title},Notes\n{TOLD},{cell},checked by me twice\n")
    [reject] = read_import(path).rejects
    assert f"--column '{title}=" in reject.reason
    [(_, mapped)] = read_import(path, Columns([f"{title}={field}"])).narrations
    [(_, without)] = read_import(path, columns := Columns([f"{title}="])).narrations
    assert cell in mapped.model_dump_json()
    assert cell not in without.model_dump_json()
    assert columns.summary() == f"Read: {STORY.replace(',', ', ')}. Ignored: {title}, Notes."


@pytest.mark.parametrize(
    ("option", "cause"), [("nope=kind", "no column 'nope'"), ("phrase=verb", "field 'verb'"), ("x", "THEIRS")]
)
def test_a_mistyped_mapping_is_named(saved, option, cause):
    with pytest.raises(UserError, match=cause):
        read_import(saved(f"{STORY}\n{TOLD}\n"), Columns([option]))


def test_a_key_inside_an_object_is_not_dropped_either(tmp_path):
    final = [left("fence") | {"gained": ["white"], "lost": "bare"}]
    path = write_jsonl(
        tmp_path / "a.jsonl",
        [raw_event(final=final), raw_event(final=[left("fence") | {"now": "+wet"}], id="2")],
    )
    [event], [reject] = clean_file(path)
    assert (event.final[0].gained, event.final[0].lost) == (("white",), ("bare",))
    assert "'now' holds data" in reject.reason
    assert read_import(path, Columns(["now=attribute_changes"])).events[1].final[0].gained == ("wet",)


def test_cleaning_nothing_fails_and_keeps_the_earlier_output(saved, tmp_path):
    output = saved("earlier", "events.jsonl")
    with pytest.raises(UserError, match=r"No record .* line 2: external is missing"):
        command("clean", saved(f"{STORY}\n{TOLD}\n"), "-o", output)
    assert output.read_text() == "earlier"


def test_an_export_reads_back_from_each_of_its_files_and_from_pandas(tmp_path):
    twins = clean_record(raw_event("cup", "cup", [left("cup", "in secondary"), left("cup")], id="twins"))
    listed = sorted([*events(2), twins, clean_record(raw_event(final=[], id="gone"))], key=lambda e: e.id)
    export(listed, tmp_path)
    table = pandas.read_json(tmp_path / "train.jsonl", lines=True, dtype=False).assign(split="train")
    table.to_csv(tmp_path / "pandas.csv")
    for name in ("events.csv", "train.parquet", "pandas.csv"):
        read, rejects = clean_file(tmp_path / name)
        assert (rejects, [*map(content_json, read)]) == ([], [*map(content_json, listed)])


@pytest.mark.parametrize(
    ("name", "content", "described"),
    [
        ("a.csv", "Item,Item description (short)\noar,Long.\nnet,\n", "Long."),
        ("a.json", [{"name": "oar", "physical_description": "Long."}, {"name": "net"}], "Long."),
        ("a.json", {"oar": {"desc": "Long."}, "n1": {"name": "net"}}, "Long."),
        ("a.json", {"things": ["oar", "net"]}, ""),
        ("a.txt", "oar\n\nnet  # for fish, mostly\n", ""),
        ("a.txt", "- oar\n- net\n", ""),
        ("a.csv", "Objects\noar\nnet\n", ""),
    ],
)
def test_objects_are_read_in_the_shapes_that_people_keep_them(saved, name, content, described):
    things = read_objects(saved(content, name))
    assert [(thing.name, thing.description) for thing in things] == [("oar", described), ("net", "")]


def test_objects_under_unknown_titles_are_refused_with_the_titles_and_read_once_mapped(saved):
    path = saved("Term\tGloss (brief)\noar\ta pole for rowing\n", "a.tsv")
    with pytest.raises(UserError, match=r"starts with: Term, Gloss.*--column 'Term=FIELD'"):
        read_objects(path)
    with pytest.raises(UserError, match=r"--column 'Gloss .brief.=description'"):
        read_objects(path, Columns(["Term=name"]))
    [thing] = read_objects(path, Columns(["Term=name", "gloss=description"]))
    assert (thing.name, thing.description) == ("oar", "a pole for rowing")


@pytest.mark.parametrize("text", ["oar - a pole\nnet - a mesh\n", "Things:\noar\n", "oar\nnet,a mesh\n"])
def test_a_plain_list_with_more_than_names_is_refused(saved, text):
    with pytest.raises(UserError):
        read_objects(saved(text, "a.txt"))


@pytest.mark.parametrize(
    "text",
    [
        "kim@a.example  # slow, but good\nlee@b.example // new\n",
        "E-mail address\nkim@a.example\nlee@b.example\n",
    ],
)
def test_neither_a_comment_nor_a_heading_is_a_worker(saved, text):
    assert read_worker_names(saved(text, "a.txt")) == ["kim@a.example", "lee@b.example"]


def test_namesakes_are_not_taken_for_one_person(saved):
    path = saved("Name,Email\nKim,k1@a.example\nKIM,k2@a.example\nKim,k1@a.example\n")
    with pytest.raises(UserError, match="two people called KIM"):
        read_worker_names(path)
    assert read_worker_names(path, Columns(["Email=worker"])) == ["k1@a.example", "k2@a.example"]
    with pytest.raises(UserError, match="no header row"):
        read_worker_names(saved("Where to write\nk1@a.example\n"))


def test_only_the_approved_come_from_a_platforms_export(saved):
    rows = ["a,APPROVED", "b,TIMED-OUT", "c,APPROVED", "c,REJECTED", "d,RETURNED", "d,APPROVED", "e,ACTIVE"]
    path = saved("\n".join(["Participant id,Status", *rows]))
    assert read_worker_names(path, columns := Columns()) == ["a", "d"]
    assert "Left out 3: 1 timed out, 1 rejected, 1 active." in columns.summary()
    assert read_worker_names(path, Columns(["Status="])) == list("abcde")
    assert read_worker_names(saved("worker,status\na,student\n")) == ["a"]


@pytest.mark.parametrize(
    ("titles", "cells"),
    [
        ("Answer.phrase,Answer.narration", ["row it,You row it across.", "{},{}"]),
        (
            "Answer.taskAnswers",
            ['"[{""phrase"":""row it"",""narration"":""You row it across.""}]"', '"[{}]"'],
        ),
    ],
)
def test_an_mturk_batch_gives_its_approved_answers(saved, titles, cells):
    rows = [("Approved", cells[0]), ("Rejected", cells[0]), ("Approved", cells[1]), ("Submitted", cells[0])]
    header = f"HITId,Description,AssignmentId,AssignmentStatus,Input.primary,Input.secondary,{titles},Approve"
    lines = [f"h,Write a short story,a,{status},oar,boat,{answers}" for status, answers in rows]
    imported = read_import(saved("\n".join([header, *lines])))
    assert [narration.narration for _, narration in imported.narrations] == ["You row it across."]
    reasons = [reject.reason.split(";")[0].split(" is ")[1] for reject in imported.rejects]
    assert reasons == ["rejected", "missing", "awaiting review"]


def rowed(event):
    return [(final.key, final.name, final.location.place, final.gained, final.lost) for final in event.final]


ROWED = [("primary", "wet oar", "held", ("wet",), ("clean",)), ("secondary", "boat", "original", (), ())]
ACTION = {"raw_action": "row the boat", "action_desc": "You row the boat."}


def test_the_papers_events_file_is_read(saved):
    oar, boat, wet = ({"name": name, "desc": "Wooden.", "change": "-"} for name in ("oar", "boat", "wet oar"))
    record = ACTION | {
        "obj1": oar | {"is_food": False},
        "obj2": boat,
        "primary_type": "obj2",
        "action_desc_alternate": None,
        "action_desc_external": "{actor} rows.",
        "objects_afterwards": [wet, boat],
        "final_locations": {"Wet Oar": ["held", "actor"], "boat": ["at", "boat"]},
        "before_attributes": {
            "oar": [{"name": "clean", "removed": True}, {"name": "long", "removed": False}]
        },
        "after_attributes": {"wet oar": [{"name": "wet", "removed": False}]},
    }
    path = saved({"train": [record], "valid": [], "test": [record | {"final_locations": 3}]}, "events.json")
    imported = read_import(path, columns := Columns())
    [event] = imported.events
    assert (event.held, event.primary.attributes, rowed(event)) == ("secondary", ("clean", "long"), ROWED)
    assert [reject.where for reject in imported.rejects] == ["test record 1"]
    assert "Ignored: is_food" in columns.summary()


def test_the_papers_results_file_is_read(saved):
    told = ACTION | {"primary": "oar", "primary_desc": "Long.", "secondary": "boat", "secondary_desc": "Low."}
    told |= {"external_perspective": "Drafted.", "review_status": None, "edit_data": None}
    edit = {
        "interactionValid": True,
        "usesExternalContext": True,
        "updatedNarration": "You row.",
        "primaryItem": "boat",
        "externalPerspective": "{actor} rows.",
        "remainingObjects": ["wet oar", "boat"],
        "finalDescriptions": {"wet oar": "Wet.", "boat": "Low."},
        "finalLocations": {"wet oar": "held by actor", "boat": "original location"},
        "beforeAttributes": {"oar": {"magic": "Not required", "EXTRAS": "long, clean REMOVED"}},
        "afterAttributes": {"wet oar": {"wet": "It was in the water.", "EXTRAS": ""}},
    }
    results = {
        "1": told,
        "2": told | {"edit_data": edit},
        "3": told | {"edit_data": {"interactionValid": False}},
    }
    imported = read_import(saved(results, "results.json"))
    [event] = imported.events
    assert (event.narration, event.held, event.primary.attributes) == (
        "You row.",
        "secondary",
        ("long", "clean"),
    )
    assert rowed(event) == ROWED
    assert [narration.primary.description for _, narration in imported.narrations] == ["Long."]
    assert "not valid" in imported.rejects[0].reason
