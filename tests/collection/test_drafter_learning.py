"""`drafter train`, with the real model."""

import asyncio
import json
import signal
import subprocess

import pytest
from transformers import AutoConfig, AutoModelForSeq2SeqLM, AutoTokenizer

from tests.support.commands import command
from tests.support.program import PROGRAM, refusal, run
from tests.support.studies import approve_all, configure, do, make_study, ready_to_ground, wait_until
from useevents.collection.drafting.choice import choose_drafter, chosen_name, learned_drafters
from useevents.collection.drafting.learning import learn_from_study
from useevents.collection.drafting.queue import draft_all
from useevents.collection.reports.drafters import drafter_reports
from useevents.collection.reports.field_changes import count_new_groundings
from useevents.collection.store.drafts import draft_of
from useevents.collection.study.backup import back_up
from useevents.collection.study.folder import Study
from useevents.collection.workflow.withdrawal import withdraw
from useevents.collection.workflow.workers import find_worker
from useevents.grounding.small import built_in
from useevents.grounding.small.adapters import RECORD, AdapterRecord, read_record
from useevents.grounding.small.learning import Schedule, learn

pytestmark = pytest.mark.timeout(900)


def corrected(study, count, narrator="narrator"):
    ready_to_ground(study, count, narrator)
    for _ in range(count):
        do(study, "grounder", "grounding")
    approve_all(study)


def lessons(study, name):
    return json.loads((study.folder / "drafters" / name / "lessons.json").read_text())


def test_a_withdrawal_deletes_only_the_drafters_that_learned_from_that_worker(study):
    do(study, "stayer", "narration"), do(study, "leaver", "narration")
    for name, taught in (("learned-1", [1]), ("learned-2", [1, 2])):
        (folder := study.folder / "drafters" / name).mkdir(parents=True)
        (folder / RECORD).write_text("{}")
        (folder / "lessons.json").write_text(json.dumps({"taught": taught, "held_back": []}))
    choose_drafter(study, "learned-2")
    command("workers", "withdraw", study.folder, "leaver", "--yes")
    assert (list(learned_drafters(study)), chosen_name(study)) == (["learned-1"], "configured")


def test_too_few_corrections_are_refused(tmp_path):
    study = make_study(tmp_path / "study", 5)
    corrected(study, 5)
    assert "has 5 approved events" in refusal("drafter", "train", study.folder)
    assert "Choose from: configured" in refusal("drafter", "use", study.folder, "learned-1")


def miniature_adapter(folder):
    """It drafts nonsense, but learns in a moment."""
    tokenizer = AutoTokenizer.from_pretrained(built_in.BASE)
    sizes = {"d_model": 16, "d_kv": 8, "d_ff": 16, "num_layers": 1, "num_decoder_layers": 1, "num_heads": 2}
    base = AutoModelForSeq2SeqLM.from_config(AutoConfig.from_pretrained(built_in.BASE, **sizes))
    for part in (tokenizer, base):
        part.save_pretrained(folder / "base")
    events, adapter = built_in.training_events("short")[:2], folder / "adapter"
    learn(
        events, str(folder / "base"), None, Schedule(epochs=1, learning_rate=0), folder / "step.pt", adapter
    )
    (adapter / RECORD).write_text(
        AdapterRecord(name="small", base=str(folder / "base"), events=2).model_dump_json()
    )
    return adapter


def test_a_study_learns_switches_undoes_and_forgets_withdrawn_work(tmp_path, endpoint, monkeypatch):
    study = make_study(tmp_path / "study", 0, 30, drafter=endpoint.settings())
    corrected(study, 2, "leaver")
    corrected(study, 20)

    training = subprocess.Popen(
        [*PROGRAM, "drafter", "train", study.folder], stderr=subprocess.PIPE, text=True
    )
    wait_until((study.folder / "drafters/unfinished/progress.pt").exists, 600)
    training.send_signal(signal.SIGINT)
    assert "carries on from there" in training.communicate()[1]
    assert (training.returncode, learned_drafters(study)) == (130, {})

    finished = run("drafter", "train", study.folder)
    assert "Carrying on from step" in finished.stderr
    assert "now drafts with learned-1" in finished.stdout
    first = lessons(study, "learned-1")
    assert sorted(first["taught"] + first["held_back"]) == list(range(1, 23))
    assert len(endpoint.requests) == len(first["held_back"])

    do(study, "narrator", "narration")
    approve_all(study)
    asyncio.run(draft_all(study))
    assert (draft_of(study, 23).model, draft_of(study, 23).fallback) == ("learned-1", False)
    do(study, "grounder", "grounding")
    count_new_groundings(study)
    assert [
        (r.name, r.in_use, r.drafts, r.fallbacks, r.changes.groundings) for r in drafter_reports(study)
    ] == [
        ("none", False, 22, 22, 22),
        ("learned-1", True, 1, 0, 1),
    ]
    back_up(study, tmp_path / "copy")
    assert chosen_name(Study(tmp_path / "copy")) == "learned-1"

    run("drafter", "use", study.folder, "configured")
    assert chosen_name(study) == "configured"
    run("drafter", "use", study.folder, "learned-1")
    configure(study, drafter__model="another")
    assert chosen_name(study) == "configured"

    # A paid endpoint that drafted none of the held-back events cannot be compared without spending.
    configure(study, budget__cap_cents=100, drafter__input_price=1)
    withdraw(study, find_worker(study, "leaver"))
    asked = len(endpoint.requests)
    monkeypatch.setattr(built_in, "BUILT_IN_FOLDER", miniature_adapter(tmp_path / "miniature"))
    learned = learn_from_study(study)
    assert (learned.is_better, chosen_name(study), len(endpoint.requests)) == (False, "configured", asked)
    assert list(learned_drafters(study)) == ["learned-2"]
    second = lessons(study, "learned-2")
    assert second["taught"] == [item for item in first["taught"] if item > 2]
    assert read_record(learned_drafters(study)["learned-2"]).events == len(second["taught"])
