import json

import pandas
import pytest

from tests.support.corrected import collect, exported
from tests.support.datasets import command
from tests.support.events import final, make_event, thing
from tests.support.studies import approve_all, configure, do, draft_unchanged, take
from useevents.collection.reports.event_search import find_events
from useevents.collection.store.flags import raise_flag
from useevents.collection.store.items import item_counts
from useevents.collection.transfer.importing import import_work
from useevents.collection.workflow.reviews import decide
from useevents.collection.workflow.withdrawal import withdraw
from useevents.collection.workflow.workers import find_worker
from useevents.errors import UserError
from useevents.events import content_json, split_event
from useevents.world.simulation import execution_problems


def untouchable(study):
    tables = ("submissions", "decisions", "ledger", "flags")
    return [[tuple(row) for row in study.rows(f"SELECT * FROM {table}")] for table in tables]


@pytest.mark.parametrize("is_imported", [False, True])
def test_edits_stack_and_are_undone_in_turn_and_touch_no_submission_or_pay(study, is_imported):
    configure(study, budget__cap_cents=1000, narration__reward_cents=100)
    name = "sharpen-sickle" if is_imported and import_work(study, [], [make_event()]) else collect(study)
    before, original = untouchable(study), exported(study)[name]
    command("edit", study.folder, name, "narration=You file it = well.")
    command("edit", study.folder, name, "kind=boring", "final=null")
    event = exported(study)[name]
    assert (event.narration, event.final, event.narrator) == ("You file it = well.", None, original.narrator)
    assert +item_counts(study) == {("boring", "usable"): 1}
    command("edit", study.folder, name, "--undo")
    assert exported(study)[name].final == original.final
    command("edit", study.folder, name, "--undo")
    assert (exported(study)[name], untouchable(study)) == (original, before)
    assert +item_counts(study) == {("normal", "usable"): 1}
    with pytest.raises(UserError, match="no edit to undo"):
        command("edit", study.folder, name, "--undo")


@pytest.mark.parametrize(
    ("change", "reason"),
    [("final.0.location=in file", "itself"), ("story=x", "no field"), ("x", "FIELD=VALUE")],
)
def test_a_refused_edit_stores_nothing(study, change, reason):
    with pytest.raises(UserError, match=reason):
        command("edit", study.folder, collect(study), "phrase=hone it", change)
    assert not study.rows("SELECT * FROM edits")


def test_a_new_narration_shows_although_the_grounder_rewrote_the_old_one(study):
    narration, grounding = split_event(make_event())
    do(study, "narrator", "narration", narration)
    approve_all(study), draft_unchanged(study)
    do(
        study,
        "grounder",
        "grounding",
        grounding.model_copy(update={"uses_context": True, "alternate": "You do."}),
    )
    approve_all(study)
    [name] = exported(study)
    command("edit", study.folder, name, "phrase=hone it")
    assert exported(study)[name].narration == "You do."
    command("edit", study.folder, name, "narration=You hone it.")
    assert exported(study)[name].narration == "You hone it."


def test_a_mended_narration_is_what_its_grounder_gets(study):
    do(study, "narrator", "narration", split_event(make_event())[0])
    name = study.value("SELECT event_id FROM items")
    with pytest.raises(UserError, match="not grounded yet"):
        command("edit", study.folder, name, "held=both")
    command("edit", study.folder, name, "secondary.name=scythe")
    approve_all(study), draft_unchanged(study)
    assert take(study, "grounder", "grounding").payload["narration"]["secondary"]["name"] == "scythe"


def test_another_grounding_keeps_the_mended_narration_and_still_executes(study):
    configure(study, quality__double_share=1.0)
    name = collect(study)
    second = do(study, "second", "grounding", split_event(make_event(held="both"))[1])
    command("edit", study.folder, name, "phrase=hone it", "kind=boring", "final=null", "held=either")
    decide(study, [second - 1], "set_aside")
    decide(study, [second], "approved")
    event = exported(study)[name]
    assert (event.phrase, event.held, execution_problems(event)) == ("hone it", "both", [])


def edit_export(folder, file):
    """Change one narration as a user would, with the library that reads that file."""
    read = {"csv": pandas.read_csv, "parquet": pandas.read_parquet}.get(file.partition(".")[2])
    table = read(folder / file) if read else pandas.read_json(folder / file, lines=True, dtype=False)
    table.loc[0, "narration"] = "You mend it."
    path = folder.parent / file
    if file.endswith("jsonl"):
        table.to_json(path, orient="records", lines=True)
    else:
        table.to_parquet(path) if file.endswith("parquet") else table.to_excel(
            path := path.with_suffix(".xlsx")
        )
    return path


@pytest.mark.parametrize("file", ["events.csv", "train.jsonl", "train.parquet"])
def test_an_edited_export_updates_its_events_on_request_and_they_keep_their_authors(study, file, capsys):
    first, second = collect(study, "leaver"), collect(study, phrase="=hone it", kind="normal", final=[])
    before = exported(study)
    path = edit_export(study.folder.parent / "dataset", file)
    command("import", study.folder, path)
    assert "add --update" in capsys.readouterr().err
    assert exported(study) == before

    # The file is older than these edits, and does not take them back.
    for name in (first, second):
        command("edit", study.folder, name, "held=both")
    for _ in range(2):
        command("import", study.folder, path, "--update")
    assert study.value("SELECT count(*) FROM edits") == 3
    after = exported(study)
    assert content_json(after[second]) == content_json(before[second].model_copy(update={"held": "both"}))
    assert (after[first].narration, after[first].held) == ("You mend it.", "both")
    assert after[first].narrator == before[first].narrator

    withdraw(study, find_worker(study, "leaver"))
    command("import", study.folder, path)
    assert list(exported(study)) == [second]


def test_a_few_columns_are_enough_to_update_and_an_unknown_id_adds_nothing(study, tmp_path, capsys):
    name = collect(study)
    (tmp_path / "a.csv").write_text(f'id,final_2_gained\n{name},"sharp, shiny"\n7,wet\n')
    command("import", study.folder, tmp_path / "a.csv", "--update")
    assert "line 3 (7): the study has no event with this id" in capsys.readouterr().err
    assert [event.final[1].gained for event in exported(study).values()] == [("sharp", "shiny")]


def test_a_mended_raw_file_is_a_clash_until_it_is_an_update_or_loses_its_ids(study, tmp_path):
    def imported(text, *options):
        header = "id,kind,primary_name,secondary_name,phrase,narration,external,final"
        (tmp_path / "a.csv").write_text(f"{header}\ne1,Boring.,oar,boat,tap it,{text},[Actor] taps.,\n")
        command("import", study.folder, tmp_path / "a.csv", *options)
        return [event.narration for event in exported(study).values()]

    assert imported("You tpa.") == imported("You tpa.") == ["You tpa."]
    with pytest.raises(UserError, match="another narration; add --update"):
        imported("You tap.")
    assert imported("You tap.", "--update") == ["You tap."]
    assert len(imported("You knock.", "--column", "id=")) == 2


def test_a_changed_extra_field_is_refused_and_not_dropped_in_silence(study, tmp_path):
    def imported(narration, mood, *options):
        header = "id,kind,primary_name,phrase,narration,external,final,extra_mood"
        (tmp_path / "a.csv").write_text(f"{header}\ne1,boring,oar,tap it,{narration},[Actor] taps.,,{mood}\n")
        command("import", study.folder, tmp_path / "a.csv", *options)
        [event] = exported(study).values()
        return event.narration, [extra.value for extra in event.extras]

    assert imported("You tap.", "calm") == imported("You tap.", "calm") == ("You tap.", ["calm"])
    for options in ([], ["--update"]):
        with pytest.raises(UserError, match="another extra_mood"):
            imported("You tap.", "cross", *options)
    assert imported("You rap.", "calm", "--update") == ("You rap.", ["calm"])
    assert imported("You hit.", "cross", "--update", "--column", "extra_mood=") == ("You hit.", ["calm"])


def test_events_are_found_by_any_text_and_by_object_worker_flag_and_id(study, capsys):
    first = collect(study, "Ada", final=[final("new1", "Épée", "room", gained=["razor-sharp"])])
    collect(study, "Ben", primary=thing("whetstone"), narration='You say "épée" aloud.', final=[])
    command("edit", study.folder, first, "phrase=beat it flat")
    raise_flag(study, 3, "pasted", "")
    for search, found in [
        ({"text": "épée"}, [2, 1]),
        ({"text": '"EPEE"'}, [2]),
        ({"text": "Razor-Sharp"}, [1]),
        ({"text": "beat it"}, [1]),
        ({"text": first}, [1]),
        ({"text": "primary"}, []),
        ({"thing": "epee"}, [1]),
        ({"thing": "sickle", "worker": "ben"}, [2]),
        ({"flag": "pasted"}, [2]),
    ]:
        assert find_events(study, **search) == found, search
    with pytest.raises(UserError, match="Choose from: pasted, personal_details"):
        find_events(study, flag="paste")
    command("events", "show", study.folder, first, "--json")
    shown = json.loads(capsys.readouterr().out.splitlines()[-1])
    assert shown["edits"] == [{"phrase": [make_event().phrase, "beat it flat"]}]
