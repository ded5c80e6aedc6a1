"""Files that are large, or only look it."""

import json
import re
import time
import tracemalloc
import zipfile

import openpyxl
import pytest

from tests.support.events import make_event
from tests.support.program import refusal, run
from tests.support.studies import make_study
from useevents.converters.spreadsheets import workbook_sheets
from useevents.errors import UserError
from useevents.files import numbered_lines


def workbook_with(path, change):
    book = openpyxl.Workbook()
    for row in (["name", None, "description"], [], ["lamp", None, "It is lit."]):
        book.active.append(row)
    book.save(plain := path.with_name("plain.xlsx"))
    with zipfile.ZipFile(plain) as source, zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as target:
        for name in source.namelist():
            content = source.read(name).decode("latin-1")
            target.writestr(name, (change(content) if "sheet1" in name else content).encode("latin-1"))
    return path


def test_a_million_styled_empty_cells_cost_little(tmp_path):
    letters = [openpyxl.utils.get_column_letter(number) for number in range(1, 101)]
    row = '<row r="#">' + "".join(f'<c r="{letter}#" s="0"/>' for letter in letters) + "</row>"
    empty = "".join(row.replace("#", str(number)) for number in range(4, 10_004))
    last = '<row r="10004"><c r="A10004" s="0"></c><c r="B10004"><v>7</v></c></row>'
    path = workbook_with(
        tmp_path / "a.xlsx", lambda xml: xml.replace("</sheetData>", f"{empty}{last}</sheetData>")
    )
    started = time.process_time()
    [grid] = workbook_sheets(path).values()
    assert time.process_time() - started < 2
    assert grid == [
        ("row 1", ["name", "", "description"]),
        ("row 3", ["lamp", "", "It is lit."]),
        ("row 10004", ["", "7", ""]),
    ]


def test_inline_text_stays_text_however_it_is_written(tmp_path):
    texts = [
        "<t>007</t>",
        '<t xml:space="preserve"> a &lt;b&gt; &amp; 5%b </t>',
        "<t></t>",
        "<r><t>ri</t></r><r><rPr><b/></rPr><t>ch</t></r>",
    ]
    cells = [
        f'<c r="{at}4" t="inlineStr"><is>{text}</is></c>' for at, text in zip("ABCD", texts, strict=True)
    ]
    row = f'<row r="4">{"".join(cells)}</row></sheetData>'
    path = workbook_with(tmp_path / "a.xlsx", lambda xml: xml.replace("</sheetData>", row))
    [grid] = workbook_sheets(path).values()
    assert grid[-1] == ("row 4", ["007", "a <b> & 5%b", "", "rich"])


def test_an_empty_cell_keeps_the_place_of_those_that_give_none(tmp_path):
    def unplaced(xml):
        return re.sub(r'<c r="C(\d)"', r'<c r="B\1"/><c', xml)

    [grid] = workbook_sheets(workbook_with(tmp_path / "a.xlsx", unplaced)).values()
    assert [cells for _, cells in grid] == [["name", "", "description"], ["lamp", "", "It is lit."]]


def test_lines_are_read_one_at_a_time_and_a_late_fault_has_its_line(tmp_path):
    (path := tmp_path / "a.jsonl").write_bytes(b'"a line of text"\r\n' * 50_000 + b'"caf\xe9"\n')
    tracemalloc.start()
    with pytest.raises(UserError, match=r"line 50001\)"):
        assert all(line == '"a line of text"' for _, line in numbered_lines(path))
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < path.stat().st_size / 4


def test_a_file_shared_among_the_cores_keeps_its_order_and_its_rejects(tmp_path):
    records = [
        make_event(id=f"e{n}", phrase=f"swing number {n}").model_dump(mode="json") for n in range(1100)
    ]
    records[3]["phrase"], records[1050]["id"] = "", "e7"
    (path := tmp_path / "a.jsonl").write_text("".join(json.dumps(record) + "\n" for record in records))
    with make_study(tmp_path / "study") as study:
        assert "no column 'absent'" in refusal("import", study.folder, path, "--column", "absent=phrase")
        assert not study.column("SELECT id FROM items")
        told = run("import", study.folder, path).stderr
        imported = study.column("SELECT event_id FROM items WHERE state = 'usable' ORDER BY id")
    assert imported == [f"e{n}" for n in range(1100) if n not in (3, 1050)]
    assert "line 4 (e3): phrase" in told
    assert "line 1051 (e7): line 8 has the same id" in told
