import sqlite3

import pytest

from tests.support.corrected import collect, exported, files_with
from tests.support.datasets import command
from tests.support.events import final, thing
from tests.support.studies import configure, take
from useevents.collection.dashboard.history import item_history
from useevents.collection.study.folder import Study
from useevents.collection.workflow.erasure import erase_text
from useevents.collection.workflow.reviews import decide
from useevents.collection.workflow.withdrawal import erase, withdraw
from useevents.collection.workflow.workers import find_worker
from useevents.errors import UserError


@pytest.mark.parametrize("name", ["Zebedee Quill", "zebedee", "zebedee@mail.example", "zebedee-q7"])
def test_an_erased_name_is_in_no_file_of_the_study(study, tmp_path, name):
    configure(study, quality__flags=True)
    own = collect(study, name, narration=f"You file the sickle, signed {name.upper()}.")
    collect(study, "other", name, external=f"{{actor}} thanks {name}.")
    command("edit", study.folder, own, f"phrase=file it for {name}")
    decide(study, [1], "approved", f"Good work by {name}.")
    (tmp_path / "batch.csv").write_text(f"worker,phrase\n{name},file it\n")
    with pytest.raises(UserError):
        command("import", study.folder, tmp_path / "batch.csv")
    erase(study, find_worker(study, name))
    assert not files_with(study.folder, "zebedee")
    assert exported(study)[own].narration == "You file the sickle, signed […]."
    with pytest.raises(sqlite3.IntegrityError, match="never edited"):
        study.execute("UPDATE submissions SET record = ''")


@pytest.mark.parametrize("name", ["Sickle", "approved", "primary"])
def test_a_name_that_is_also_a_word_spoils_nobody_elses_work(study, name):
    other = collect(study)
    collect(study, name)
    before = exported(study)[other]
    erase(study, find_worker(study, name))
    assert exported(study)[other] == before
    assert len(exported(study)) == 2


def test_erasing_refuses_while_the_researchers_own_file_holds_the_name(study):
    collect(study, "Zebedee Quill")
    (study.folder / "notes.txt").write_text("pay zebedee quill")
    with pytest.raises(UserError, match=r"notes\.txt holds that name"):
        erase(study, find_worker(study, "Zebedee Quill"))
    assert find_worker(study, "Zebedee Quill")


def test_erasing_fails_while_a_reader_keeps_old_pages_and_is_finished_by_a_second_run(study):
    collect(study, "Zebedee Quill")
    worker = find_worker(study, "Zebedee Quill")
    study.execute("PRAGMA busy_timeout = 0")
    with Study(study.folder) as reader:
        reader.execute("BEGIN")
        reader.rows("SELECT * FROM workers")
        with pytest.raises(UserError, match=f"Not wholly erased.*{worker.pseudonym}"):
            erase(study, worker)
    erase(study, find_worker(study, worker.pseudonym))
    assert not files_with(study.folder, "zebedee")


def test_a_withdrawn_workers_text_is_erased_with_all_that_retells_it(study):
    configure(study, quality__flags=True, targets__normal=9)
    told = {"secondary": thing("xylophone", "Of xylo wood.", ["xylose"]), "narration": "You play xylo music."}
    narrated = collect(study, "leaver", **told, external="{actor} plays xylo music.", final=None)
    command("edit", study.folder, narrated, "phrase=play xylo")
    collect(study, "other", "leaver", final=[final("new1", "xylo dust", "room", gained=["xylic"])])
    kept = collect(study, "other", "third", phrase="keep this")
    before = exported(study)[kept]
    withdraw(study, worker := find_worker(study, "leaver"))
    erase_text(study, worker)
    assert not files_with(study.folder, "xyl")
    assert exported(study) == {kept: before}
    assert all(item_history(study, item) for item in (1, 2))
    assert take(study, "third", "grounding").payload["narration"]["secondary"]["name"] == "sickle"
