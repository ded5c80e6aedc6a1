import csv
import json
import os
import pickle

import openpyxl
import pandas
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.imports import read_import
from tests.support.raw_events import left, raw_event, write_jsonl
from useevents.converters.cleanup import clean_file, clean_record
from useevents.converters.objects import read_objects
from useevents.converters.spreadsheets import write_sheet
from useevents.converters.tables import read_rows
from useevents.converters.worker_lists import read_worker_names
from useevents.errors import UserError

THINGS = [("NA", "Salt, of a sort"), ("None", "A gap; no more"), ("007", "A spy’s badge")]
RECORDS = [{"name": name, "description": description} for name, description in THINGS]


def saved(folder, name, text, encoding="utf-8"):
    (folder / name).write_bytes(text.encode(encoding))
    return folder / name


def pairs(path):
    return [(thing.name, thing.description) for thing in read_objects(path)]


@pytest.mark.parametrize(
    ("name", "text", "encoding"),
    [
        ("a.csv", 'name,description\nNA,"Salt, of a sort"\nNone,A gap; no more\n007,A spy’s badge', "utf-8"),
        (
            "a.CSV",
            "sep=;\r\nObjects, by name;\r\n;\r\n Name ;DESCRIPTION;\r\nNA;Salt, of a sort;\r\n;;\r\n"
            'None;"A gap; no more";\r\n007;A spy’s badge;\r\n',
            "utf-8-sig",
        ),
        ("a.txt", "Desc\tItem\rSalt, of a sort\tNA\rA gap; no more\tNone\rA spy’s badge\t007", "utf-16"),
        ("a.jsonl", "\n\n".join(map(json.dumps, RECORDS)), "utf-8-sig"),
        ("a.jsonl", "\n".join(json.dumps(record, indent=2) for record in RECORDS), "utf-8"),
        ("a.json", json.dumps(RECORDS, indent=2), "utf-8"),
        ("a.json", "[" + ",\n".join(map(json.dumps, RECORDS)) + "]", "utf-8"),
        ("a.txt", json.dumps({"objects": RECORDS}), "utf-8"),
    ],
)
def test_objects_read_the_same_however_they_were_saved(tmp_path, name, text, encoding):
    assert pairs(saved(tmp_path, name, text, encoding)) == THINGS


def test_a_workbook_is_read_as_it_is_shown(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Notes for the team"])
    sheet = book.create_sheet("Objects")
    for row in [["Our objects"], [], [None, "Name", "Description"], *([None, *thing] for thing in THINGS)]:
        sheet.append(row)
    sheet["B6"], sheet["B6"].number_format = 7, "000"
    book.save(tmp_path / "a.xlsx")
    assert pairs(tmp_path / "a.xlsx") == THINGS
    book.copy_worksheet(sheet)
    book.save(tmp_path / "a.xlsx")
    with pytest.raises(UserError, match="several sheets"):
        read_objects(tmp_path / "a.xlsx")


def test_a_single_column_keeps_its_commas(tmp_path):
    assert pairs(saved(tmp_path, "a.csv", "name\ngold, jewelled crown\n")) == [("gold, jewelled crown", "")]


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("a.csv", "rope,A rope\n", "no header row"),
        ("a.csv", "name,description\n", "no objects"),
        ("a.csv", "name,description\nrope,Long, thin\n", "line 2: the row has more cells"),
        ("a.csv", 'name,description\nrope,"Long\nmop,Wet\n', "line 2 has a stray quotation mark"),
        ("a.csv", "name,description\n,Long\n", "line 2 has no name"),
        ("a.csv", "name,Name\na,b\n", "two columns"),
        ("a.csv", "name\n" + "x" * 201, "line 2: name"),
        ("a.jsonl", '{"name": "rope"}\n{"name": \n', "line 2"),
        ("a.json", '[\n{"name": "rope"}\n{"name": "mop"}]', "line 3"),
        ("a.xlsx", "name\nrope", "not a workbook"),
        ("a.xls", "", "Save it as xlsx"),
        ("a.pkl", "name", "not a pickle"),
    ],
)
def test_an_unreadable_list_names_the_cause(tmp_path, name, text, cause):
    with pytest.raises(UserError, match=cause):
        read_objects(saved(tmp_path, name, text))


def test_lights_own_files_give_every_object(shared, tmp_path):
    light = shared / "light"
    assert len(pairs(light / "objects.json")) == len(pairs(light / "objects.csv")) == 3462
    assert all(description for _, description in pairs(light / "objects.json"))
    (tmp_path / "a.pkl").write_bytes(pickle.dumps(json.loads((light / "environment_dev.json").read_text())))
    assert pairs(tmp_path / "a.pkl") == pairs(light / "environment_dev.json")
    assert len(pairs(tmp_path / "a.pkl")) == 251


def test_the_starter_set_is_the_default():
    assert len(dict(pairs(None))) >= 150


def test_a_pickle_cannot_run_code(tmp_path):
    class MakesFolder:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "made"),)

    (tmp_path / "a.pkl").write_bytes(pickle.dumps(MakesFolder()))
    with pytest.raises(UserError, match="could run code"):
        read_objects(tmp_path / "a.pkl")
    assert not (tmp_path / "made").exists()


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.txt", "# Pilot\r\nNA\r\n\r\n 007 \r\nNA\r\n"),
        ("a.csv", "Workers\nname\nNA\n007\n"),
        ("a.csv", "```csv\nWorkers\nid,note\nNA,x\n007,y\n```\n"),
        ("a.csv", "NA,,\n007,,\n"),
        ("a.csv", "Pilot workers\n\nWorker;Note\nNA;good\n007;\n"),
        ("a.csv", "Submission id,Participant id,Name\n1,NA,x\n2,007,y\n"),
        ("a.jsonl", '{"workerId": "NA"}\n{"workerId": "007"}\n'),
        ("a.jsonl", '"NA"\n"007"\n'),
        ("a.json", '["NA", "007"]'),
    ],
)
def test_worker_lists_read_the_same_however_they_were_saved(tmp_path, name, text):
    assert read_worker_names(saved(tmp_path, name, text)) == ["NA", "007"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [("id,name\n1,w1\n", "both name and id"), ("w1,w2\n", "starts with: w1, w2"), ("\n", "no workers")],
)
def test_an_unclear_worker_list_is_refused(tmp_path, text, cause):
    with pytest.raises(UserError, match=cause):
        read_worker_names(saved(tmp_path, "a.csv", text))


@given(st.text("=+-@'\";,\t\n a1", max_size=6).map(lambda text: f"{text}x"))
def test_text_in_a_sheet_is_never_a_formula_and_reads_back(tmp_path_factory, text):
    path = tmp_path_factory.getbasetemp() / "sheet.csv"
    write_sheet(path, ["name", "balance"], [[text, -2]])
    with path.open(encoding="utf-8-sig", newline="") as file:
        _, (cell, number) = csv.reader(file)
    assert cell.lstrip()[0] not in "=+-@"
    assert number == "-2"
    assert [row.record["name"] for row in read_rows(path, {"name"}.__contains__, "")] == [text.strip()]


def test_raw_events_in_a_table_equal_those_in_json(tmp_path):
    record = raw_event(final=[left("brush", "held", "+wet"), left("white fence")], id="007")
    flat = {key: value for key, value in record.items() if isinstance(value, str)}
    flat |= {f"{role}.{key}": cell for role in ("primary", "secondary") for key, cell in record[role].items()}
    for number, final in enumerate([*record["final"], left("", "")], 1):
        flat |= {f"Final {number} {key}": cell for key, cell in final.items()}
    pandas.DataFrame([flat]).to_excel(tmp_path / "flat.xlsx")
    pandas.DataFrame([record]).to_csv(tmp_path / "nested.csv", sep=";")
    for name in ("flat.xlsx", "nested.csv"):
        assert clean_file(tmp_path / name) == ([clean_record(record)], [])


def test_an_import_sorts_narrations_events_and_rejects(tmp_path):
    narration = {"primary": "mop", "secondary": "floor", "phrase": "mop floor", "narration": "You mop."}
    clean = clean_record(raw_event(id="clean"))
    records = [narration, narration | {"id": 4, "kind": "Failed"}, raw_event(), clean.model_dump()]
    records += [narration | {"phrase": ""}, narration | {"id": "e1"}, raw_event(id="x", external="")]
    imported = read_import(write_jsonl(tmp_path / "a.jsonl", records))
    assert [(source, item.kind) for source, item in imported.narrations] == [
        (None, "normal"),
        ("4", "failed"),
    ]
    assert imported.events == [clean_record(raw_event()), clean]
    assert [reject.where for reject in imported.rejects] == ["line 5", "line 6", "line 7"]
