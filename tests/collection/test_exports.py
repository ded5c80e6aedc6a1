import json

import pytest

from tests.support.corrected import collect, exported, files_with, homes
from tests.support.datasets import command, events
from tests.support.events import final, make_event
from tests.support.releases import unpack_release
from tests.support.studies import configure, do, make_study
from useevents.collection.store.events import usable_items
from useevents.collection.store.flags import flags_on
from useevents.collection.study.folder import Study
from useevents.collection.transfer.importing import import_work
from useevents.collection.workflow.allowlist import set_standing
from useevents.collection.workflow.withdrawal import withdraw
from useevents.collection.workflow.workers import ensure_worker, find_worker
from useevents.converters.split_files import dataset_version
from useevents.errors import UserError
from useevents.events import Repair, split_event
from useevents.grounding.drafter import Draft


@pytest.fixture
def folder(study):
    return study.folder.parent / "dataset"


def test_splits_stay_as_a_study_grows_and_its_seed_changes_unless_asked(study, folder, capsys):
    import_work(study, [], events(63))
    exported(study)
    first = homes(folder)
    import_work(study, [], events(133))
    configure(study, seed=5)
    exported(study)
    assert first.items() <= homes(folder).items()
    assert "Since version 1: 70 added, 0 changed, 0 removed." in capsys.readouterr().err
    exported(study, "--afresh")
    assert not first.items() <= homes(folder).items()
    assert "cannot be compared" in capsys.readouterr().err


def test_an_imported_event_whose_id_is_taken_is_stored_under_its_new_one(study):
    told = make_event(id='“theirs” "1"', phrase="whet the émeri")
    import_work(study, [], [make_event(id=told.id), told])
    first, second = (item.event for item in usable_items(study))
    assert first.id == told.id
    assert second == told.model_copy(update={"id": f"{study.id}-000002"})


def test_an_edit_cannot_bring_a_held_out_object_into_train(study, folder, capsys):
    import_work(study, [], events(20))
    written, by_split = exported(study), {split: name for name, split in homes(folder).items()}
    held_out = written[by_split["unseen"]].primary.name
    command("edit", study.folder, by_split["train"], f"primary.name={held_out}")
    assert written.keys() - exported(study).keys() == {by_split["train"]}
    assert "Left out 1" in capsys.readouterr().err


def test_a_released_studys_last_export_is_version_1_and_can_be_exported_over(tmp_path):
    unpack_release(tmp_path)
    first, old = homes(tmp_path / "dataset"), dataset_version(tmp_path / "dataset")
    with Study(tmp_path / "study") as study:
        assert json.loads(study.value("SELECT record FROM releases"))["content_hash"] == old["content_hash"]
        import_work(study, [], events(40))
        exported(study)
    assert first.items() <= homes(tmp_path / "dataset").items()
    release = json.loads((tmp_path / "dataset/export.json").read_text())["release"]
    assert (release["version"], len(release["added"]), release["changed"]) == (2, 40, [])


def test_a_withdrawn_event_is_listed_as_removed(study, folder):
    gone, _ = collect(study, "leaver"), collect(study)
    exported(study)
    withdraw(study, find_worker(study, "leaver"))
    assert gone not in exported(study)
    assert f"| Removed | 1 | {gone} |" in (folder / "README.md").read_text()


def test_each_field_says_where_it_came_from(study, folder):
    own = collect(study)
    drafted = [final("primary", "file", "room"), final("secondary", "sickle", gained=["sharp"])]
    draft = Draft.model_validate_json(study.value("SELECT record FROM drafts")).model_copy(
        update={"model": "tiny", "fallback": False, "grounding": split_event(make_event(final=drafted))[1]}
    )
    study.execute("UPDATE drafts SET record = ?", draft.model_dump_json())
    import_work(study, [], [make_event(id="theirs")])
    for name in (own, "theirs"):
        command("edit", study.folder, name, "phrase=hone it", "final.0.description=A worn file.")
    ours, theirs = (exported(study)[name].provenance for name in (own, "theirs"))
    assert (ours.drafter, ours.phrase, ours.narration, ours.external) == (
        "tiny",
        "researcher",
        "worker",
        "draft",
    )
    assert (ours.primary.name, ours.secondary.name, ours.secondary.attributes) == ("pool", "worker", "draft")
    assert [(one.description, one.location, one.lost) for one in ours.final] == [
        ("researcher", "worker", "draft"),
        ("draft", "draft", "worker"),
    ]
    assert (theirs.drafter, theirs.phrase, theirs.narration, theirs.outcome) == (
        (None, "researcher", "imported", "imported")
    )
    assert '"phrase final_1_description"' in (folder / "events.csv").read_text()


def test_the_card_is_filled_from_the_study_and_keeps_the_researchers_sections(tmp_path):
    settings = {"narration": {"reward_cents": 110}, "budget": {"cap_cents": 9000}}
    with make_study(tmp_path / "study", **settings, dataset={"licence": "CC BY 4.0"}) as study:
        configure(study, quality__double_share=1.0, dataset__citation="@misc{ours,\n  year = 2027}")
        collect(study)
        do(study, "second", "grounding", split_event(make_event(held="both"))[1])
        study.execute("UPDATE submissions SET seconds = 360")
        study.execute("UPDATE workers SET name = 'secret-' || id")
        (study.folder / "card.md").write_text("## Motivation\n\nWe *wanted* to {know}.\n")
        for _ in range(2):
            exported(study)
    card = (tmp_path / "dataset/README.md").read_text()
    for said in (
        *("license: cc-by-4.0", "@misc{ours,\n  year = 2027}", "## Motivation\n\nWe *wanted* to {know}."),
        *("| Mean pay for a narration | 1.10 USD |", "| Workers | 2, of whom 1 narrated and 1 grounded |"),
        *("| Drafts left untouched | 0 of 1 (0%) |", "| held | 0% | 1 |", "| observer | 100% | 1 |"),
        *(
            "| Hourly pay | ",
            "| Collected | 20",
            "\nTaking part is voluntary",
            "- Write it yourself",
            "## Limits",
        ),
    ):
        assert said in card
    assert not files_with(tmp_path / "dataset", "secret-")


def test_personal_details_are_flagged_and_not_approved_automatically(study):
    set_standing(study, [ensure_worker(study, "trusted")], "allowed")
    told = split_event(make_event(narration="You file it. Write to kim@mail.example for more."))[0]
    submission = do(study, "trusted", "narration", told)
    assert "kim@mail.example" in flags_on(study, submission)["personal_details"]
    assert study.value("SELECT verdict FROM submissions") == "pending"


def test_personal_details_leave_only_once_mended_or_cleared(study, folder, tmp_path, capsys):
    mail = collect(study, narration="You file it for kim@mail.example today.")
    with pytest.raises(UserError, match="Held back 1 "):
        exported(study)
    serial = collect(study, external="{actor} reads the number 2025550143.")
    quoted = Repair(field="alternate", before="n/a kim@mail.example", after="")
    import_work(study, [], [make_event(id="clean", repairs=[quoted])])
    assert list(exported(study)) == ["clean"]
    command("export", study.folder, "-o", tmp_path / "light", "--format", "light")
    assert capsys.readouterr().err.count("Held back 2 ") == 2
    assert not [name for where in (folder, tmp_path / "light") for name in files_with(where, "kim@")]

    command("edit", study.folder, mail, "narration=You file it today.")
    command("events", "list", study.folder, "--flag", "personal_details", "--json")
    assert [row["id"] for row in json.loads(capsys.readouterr().out.splitlines()[-1])] == [serial]
    command("events", "false-alarm", study.folder, serial)
    assert exported(study).keys() == {mail, serial, "clean"}
    assert not files_with(folder, "kim@")
    command("edit", study.folder, serial, "phrase=call 202-555-0199")
    assert serial not in exported(study)


def test_a_platforms_export_allows_the_approved_and_blocks_everyone(study, tmp_path, capsys):
    (tmp_path / "a.csv").write_text("Who,Status\nkim,APPROVED\nlee,RETURNED\n")
    for standing, count in (("allowed", 1), ("blocked", 2)):
        command(
            "workers", "import", study.folder, tmp_path / "a.csv", "--as", standing, "--column", "Who=worker"
        )
        assert study.column("SELECT standing FROM workers") == [standing] * count
    assert "Read: Who, Status. Left out 1: 1 returned." in capsys.readouterr().err
