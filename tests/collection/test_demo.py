import pytest

from useevents.collection.scripted.demo import CARELESS, DEMO_EVENTS, run_demo
from useevents.collection.scripted.work import CarefulWork, right_grounding
from useevents.collection.stages.registry import stages_of
from useevents.collection.store.review_queues import review_queue
from useevents.collection.study.folder import Study
from useevents.collection.workflow.workers import find_worker
from useevents.event_files import load_events
from useevents.events import Narration, Thing
from useevents.world.simulation import simulate


def test_the_demo_ends_with_a_dataset_that_executes_and_work_to_try(tmp_path, capsys):
    run_demo(tmp_path / "demo", None)
    events = [event for path in (tmp_path / "demo/dataset").glob("*.jsonl") for event in load_events(path)]
    assert len(events) == DEMO_EVENTS
    assert {(event.kind, simulate(event).update == ["NO_MUTATION"]) for event in events} == {
        ("normal", False),
        ("boring", True),
        ("failed", True),
    }
    assert "Scripted workers" in (tmp_path / "demo/dataset/README.md").read_text()
    assert "scripted" in capsys.readouterr().out
    with Study(tmp_path / "demo") as study:
        careless = find_worker(study, CARELESS)
        assert careless.standing == "blocked"
        assert careless.pseudonym not in {
            name for event in events for name in (event.narrator, event.grounder)
        }
        assert review_queue(study)
        assert all(stages_of(study)[stage].work_left() for stage in ("narration", "grounding"))


@pytest.mark.parametrize(
    ("name", "written"),
    [
        ("fence", "the fence"),
        ("a fence", "the fence"),
        ("The Fence.", "the Fence"),
        ("his fence", "his fence"),
    ],
)
def test_scripted_work_gives_a_name_one_article(name, written):
    offered = {"name": name, "description": ""}
    task = {"form": "narration", "kind": "normal", "offered": [offered], "one_object": True}
    answers = CarefulWork().answers(task)
    texts = {field: answers[field] for field in ("phrase", "narration")}
    grounding = right_grounding(Narration(kind="normal", primary=Thing(**offered), secondary=None, **texts))
    for text in (*texts.values(), grounding.external):
        assert written in text and f"the {written}" not in text
