import sqlite3

import pytest

from tests.support.corrected import collect, exported, files_with
from tests.support.datasets import command
from tests.support.events import final, thing
from tests.support.studies import configure, do, ready_to_ground, take
from useevents.collection.dashboard.history import item_history, shown_work
from useevents.collection.stages.known_good import FEWEST_OWN_SOURCES
from useevents.collection.store.submissions import narration_of
from useevents.collection.study.folder import Study
from useevents.collection.workflow.allowlist import set_standing
from useevents.collection.workflow.redos import send_for_redo
from useevents.collection.workflow.reviews import decide
from useevents.collection.workflow.withdrawal import erase
from useevents.collection.workflow.workers import ensure_worker, find_worker
from useevents.errors import UserError
from useevents.events import Grounding, Invalid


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
    command("workers", "withdraw", study.folder, "leaver", "--erase-text", "--yes")
    assert not files_with(study.folder, "xyl")
    assert exported(study) == {kept: before}
    assert all(item_history(study, item) for item in (1, 2))
    assert take(study, "third", "grounding").payload["narration"]["secondary"]["name"] == "sickle"


def test_erased_text_leaves_the_planted_copies_that_others_were_given(study):
    configure(study, targets__normal=40)
    set_standing(study, [ensure_worker(study, "trusted")], "allowed")
    for number in range(FEWEST_OWN_SOURCES):
        collect(study, "leaver", "trusted", narration=f"You play xylo tune {number}.")
    decide(study, study.column("SELECT id FROM submissions"), "approved")
    ready_to_ground(study, 4, "other")
    configure(study, quality__planted_share=0.5)
    for _ in range(4):
        do(study, "tested", "grounding", Invalid(reason="The xylo tune is odd."))
    planted = study.column("SELECT payload FROM claims WHERE item_id IS NULL AND stage = 'grounding'")
    assert any("xylo" in payload for payload in planted)
    command("workers", "withdraw", study.folder, "leaver", "--erase-text", "--yes")
    assert not files_with(study.folder, "play xylo")
    assert all(shown_work(study, one) for one in study.column("SELECT submission_id FROM planted"))


def test_erased_text_leaves_a_grounding_that_started_from_it_and_the_narration_stays(study):
    ready_to_ground(study)
    narration, kept = narration_of(study, 1), Grounding(external="{actor} plays xylo music.")
    send_for_redo(study, do(study, "leaver", "grounding", kept), "", back=False)
    decide(study, [do(study, "next", "grounding", kept)], "approved")
    command("workers", "withdraw", study.folder, "leaver", "--erase-text", "--yes")
    assert not files_with(study.folder, "xylo")
    assert narration_of(study, 1) == narration


def test_a_first_name_alone_goes_only_from_the_reasons_on_their_own_work(study):
    for name in ("Zebedee Quill", "Zebedee Marsh"):
        decide(study, [do(study, name, "narration")], "approved", "Thanks, Zebedee.")
    erase(study, find_worker(study, "Zebedee Quill"))
    assert study.column("SELECT reason FROM decisions") == ["Thanks, […].", "Thanks, Zebedee."]
