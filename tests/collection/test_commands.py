import json

import pandas as pd

from tests.support.events import make_event
from tests.support.program import refusal, run
from tests.support.studies import approve_all, do, ready_to_ground
from useevents.collection.store.workers import all_workers
from useevents.event_files import load_events, save_events


def status(folder):
    return json.loads(run("status", folder, "--json").stdout)


def exported(folder):
    return [event for path in sorted(folder.glob("*.jsonl")) for event in load_events(path)]


def test_init_makes_a_study_once(tmp_path):
    folder = tmp_path / "my study"
    run("init", folder, "--events", 10_000)
    report = status(folder)
    assert report["objects"] >= 150
    assert {kind: row["target"] for kind, row in report["kinds"].items()} == {
        "normal": 8000,
        "boring": 1000,
        "failed": 1000,
    }
    assert "holds other files" in refusal("init", folder)


def test_init_takes_all_of_lights_objects(tmp_path, shared):
    run("init", tmp_path / "study", "--objects", shared / "light/objects.json")
    assert status(tmp_path / "study")["objects"] == 3462


def test_a_bad_object_file_leaves_no_study_behind(tmp_path):
    (tmp_path / "objects.csv").write_text("colour,size\nred,3\n")
    assert "name" in refusal("init", tmp_path / "study", "--objects", tmp_path / "objects.csv")
    assert "not a study" in refusal("status", tmp_path / "study")
    assert [path.name for path in tmp_path.iterdir()] == ["objects.csv"]


def test_inviting_twice_gives_the_same_link(study):
    first, second = (run("invite", study.folder, name).stdout.split()[-1] for name in ("Ada", "ada"))
    assert first == second
    assert first.startswith("http://127.0.0.1:8765/invite/")


def test_review_on_the_command_line(study):
    ready_to_ground(study)
    grounding = do(study, "[bold]ben", "grounding")
    assert "[bold]ben" in run("review", "list", study.folder).stdout
    assert "correction" in run("review", "show", study.folder, grounding).stdout
    assert "Did you mean '[bold]ben'" in refusal("review", "approve", study.folder, "--worker", "[bold]bem")
    run("review", "set-aside", study.folder, "--worker", "[bold]ben", "--reason", "Thin.")
    assert status(study.folder)["stages"]["grounding"]["set_aside"] == 1
    run("review", "undo", study.folder)
    assert [row["id"] for row in json.loads(run("review", "list", study.folder, "--json").stdout)] == [
        grounding
    ]


def test_an_export_holds_pseudonyms_and_no_names(study, tmp_path):
    assert "no usable events" in refusal("export", study.folder, "-o", tmp_path / "dataset")
    ready_to_ground(study, 2, narrator="secret-narrator")
    for _ in range(2):
        do(study, "secret-grounder", "grounding")
    approve_all(study)
    run("export", study.folder, "-o", tmp_path / "dataset")
    grounder, narrator = (worker.pseudonym for worker in all_workers(study))
    assert [(event.narrator, event.grounder) for event in exported(tmp_path / "dataset")] == [
        (narrator, grounder)
    ] * 2
    for path in (tmp_path / "dataset").iterdir():
        text = pd.read_parquet(path).to_json() if path.suffix == ".parquet" else path.read_text()
        assert "secret-" not in text


def test_importing_twice_adds_nothing_and_refusals_are_kept(study, tmp_path):
    events = [make_event(id="first"), make_event(id="second", phrase="do it otherwise")]
    save_events(
        [event.model_copy(update={"narrator": "A1REALID"}) for event in events], tmp_path / "events.jsonl"
    )
    narration = {"kind": "boring", "phrase": "tap pot", "narration": "You tap the pot."}
    with (tmp_path / "events.jsonl").open("a") as file:
        print(json.dumps(narration | {"primary": {"name": "spoon"}, "secondary": {"name": "pot"}}), file=file)
        print(json.dumps(narration | {"id": "no-objects"}), file=file)
    assert "1 narrations and 2 events" in run("import", study.folder, tmp_path / "events.jsonl").stderr
    assert "Skipped 3" in run("import", study.folder, tmp_path / "events.jsonl").stderr
    assert "no-objects" in (study.folder / "rejects/events.jsonl.rejects.jsonl").read_text()
    assert status(study.folder)["kinds"]["boring"]["drafting"] == 1
    run("export", study.folder, "-o", tmp_path / "dataset")
    written = sorted(exported(tmp_path / "dataset"), key=lambda event: event.id)
    assert [event.model_copy(update={"provenance": None}) for event in written] == events
