from collections import Counter

from tests.support.corrected import exported
from tests.support.datasets import command
from tests.support.studies import approve_all, configure, do, draft_unchanged, make_study, take
from useevents.collection.reports.diversity import diversity
from useevents.collection.reports.review_sheet import review_sheet
from useevents.collection.study.settings_file import read_settings
from useevents.collection.workflow.reviews import decide


def test_the_share_is_set_at_init_and_outlasts_new_targets(tmp_path):
    command("init", tmp_path / "study", "--one-object-share", "0.3")
    command("configure", tmp_path / "study", "--events", "20")
    targets = read_settings(tmp_path / "study/study.toml").targets
    assert (targets.normal, targets.one_object_share) == (16, 0.3)


def test_only_a_share_in_the_settings_asks_for_one_object_and_work_in_hand_counts(study):
    assert not take(study, "a", "narration").payload["one_object"]
    configure(study, targets__one_object_share=0.5)
    assert [take(study, name, "narration").payload["one_object"] for name in "bcd"] == [True, True, False]


def test_each_kind_ends_with_its_share_although_some_are_refused(tmp_path):
    with make_study(tmp_path / "study", normal=4, boring=2, failed=2) as study:
        configure(study, targets__one_object_share=0.5)
        sheets = [review_sheet(study, do(study, "narrator", "narration")) for _ in range(8)]
        refused = [sheet.id for sheet in sheets if sheet.narration.secondary is None][:3]
        decide(study, refused, "set_aside", "Too short.")
        for _ in refused:
            do(study, "narrator", "narration")
        approve_all(study), draft_unchanged(study)
        sheets = [review_sheet(study, do(study, "grounder", "grounding")) for _ in range(8)]
        approve_all(study)
        alone = [event for event in exported(study).values() if event.secondary is None]
        assert Counter(event.kind for event in alone) == {"normal": 2, "boring": 1, "failed": 1}
        assert {(event.held, event.provenance.secondary) for event in alone} == {("none", None)}
        assert sum(("held", "nothing", "nothing") in sheet.comparison for sheet in sheets) == 4
        assert diversity(study).counts["invented objects"].total() == 4
        command("edit", study.folder, alone[0].id, "held=primary")
        assert exported(study)[alone[0].id].held == "primary"
