import csv
import json

import pytest

from tests.support.commands import command
from tests.support.events import make_event
from tests.support.studies import approve_all, configure, make_study, ready_to_ground, take
from useevents.collection.reports.questions import survey_section
from useevents.collection.scripted.work import right_grounding
from useevents.collection.stages.registry import stages_of
from useevents.collection.store.surveys import survey_answers
from useevents.collection.workflow.erasure import erase_text
from useevents.collection.workflow.questions import is_survey_due, record_survey, whole_form
from useevents.collection.workflow.submissions import submit
from useevents.collection.workflow.withdrawal import withdraw
from useevents.collection.workflow.workers import ensure_worker, find_worker
from useevents.errors import UserError
from useevents.event_files import load_events
from useevents.events import Extra
from useevents.frontends.grounding_answers import answers_for

QUESTIONS = [
    {"name": "sure", "on": "grounding", "text": "How sure?", "scale": [1, 5], "required": True},
    {"name": "why", "on": "grounding", "text": "Why?"},
    {"name": "cooks", "on": "survey", "text": "Do you cook?", "choices": ["Yes", "No"]},
    {"name": "home", "on": "survey", "text": "Where do you live?"},
]


@pytest.fixture
def study(tmp_path):
    with make_study(tmp_path / "study", questions=QUESTIONS) as study:
        yield study


def check(study, claim, **extras):
    stage = stages_of(study)["grounding"]
    told = stage.form(claim).narration
    return whole_form(stage, claim).check(answers_for(right_grounding(told), told) | {"valid": True} | extras)


def ground(study, **extras):
    ready_to_ground(study)
    checked = check(study, claim := take(study, "ann", "grounding"), **extras)
    submit(stages_of(study)["grounding"], claim, checked.record, extras=checked.extras)
    approve_all(study)


def exported(study, folder):
    said = command("export", study.folder, "-o", folder)
    events = sorted((e for path in folder.glob("*.jsonl") for e in load_events(path)), key=lambda e: e.id)
    return [
        {extra.name: extra.value for extra in event.extras} for event in events
    ], said.stdout + said.stderr


def test_an_item_keeps_the_questions_that_it_was_handed_out_with(study):
    ready_to_ground(study)
    claim = take(study, "ann", "grounding")
    configure(study, questions=[QUESTIONS[1] | {"required": True}])
    for wrong in ({}, {"extra_sure": "6"}, {"extra_sure": ["1"]}):
        checked = check(study, claim, **wrong)
        assert (checked.record, [problem.field for problem in checked.problems]) == (None, ["extra_sure"])
    assert check(study, claim, extra_sure="5").extras == (Extra(name="sure", value="5"),)
    assert check(study, claim, valid=False, reason="It makes no sense.").record


def test_answers_are_exported_with_their_event_but_not_personal_details(study, tmp_path):
    ground(study, extra_sure="2", extra_why="=Because")
    ground(study, extra_sure="3", extra_why="Ask ann@example.org")
    extras, said = exported(study, out := tmp_path / "out")
    assert extras == [{"sure": "2", "why": "=Because"}, {"sure": "3"}]
    assert "Left out 1 extra" in said
    assert "How sure? (1 / 2 / 3 / 4 / 5)" in (out / "README.md").read_text()
    rows = csv.DictReader((out / "events.csv").read_text("utf-8-sig").splitlines())
    assert {row["extra_why"] for row in rows} == {"'=Because", ""}
    assert "Skipped 2" in command("import", study.folder, out / "events.csv").stderr
    for name in ("events.csv", "train.parquet"):
        with make_study(tmp_path / f"from-{name}") as other:
            command("import", other.folder, out / name)
            assert all(one in extras for one in exported(other, tmp_path / f"again-{name}")[0])


def test_erasing_a_workers_text_erases_their_answers(study):
    ground(study, extra_sure="2", extra_why='{"a":"marzipan"}')
    withdraw(study, ann := find_worker(study, "ann"))
    erase_text(study, ann)
    assert b"marzipan" not in (study.folder / "study.db").read_bytes()


def test_an_import_keeps_the_extra_fields_that_it_is_asked_to(study, tmp_path):
    record = make_event().model_dump(mode="json") | {"extras": {"n": 0}, "Level": "hard", "Name": "Bo"}
    (file := tmp_path / "in.jsonl").write_text(json.dumps(record))
    command("import", study.folder, file, "--column", "Level=extra_level")
    assert exported(study, tmp_path / "out")[0] == [{"n": "0", "level": "hard"}]
    (file := tmp_path / "told.csv").write_text(
        "primary_name,secondary_name,phrase,narration,Extra Mood\nmop,deck,swab the deck,You swab it.,calm\n"
    )
    command("import", study.folder, file)
    assert study.value("SELECT text FROM extras WHERE name = 'mood'") == "calm"


def test_the_survey_counts_once_and_the_card_has_only_large_totals(study):
    workers = [ensure_worker(study, f"w{n}") for n in range(7)]
    for worker, cooks in zip([*workers, workers[0]], ["Yes"] * 5 + ["No"] * 3, strict=True):
        record_survey(study, worker.id, [Extra(name="cooks", value=cooks), Extra(name="home", value="Oslo")])
    assert not is_survey_due(study, workers[0].id)
    card = survey_section(study, {worker.pseudonym for worker in workers})
    assert card.splitlines()[-2:] == ["| --- | --- | --- |", "| Do you cook? | Yes | 5 |"]
    assert "2  No" in command("survey", study.folder).stdout
    withdraw(study, workers[0])
    assert len(survey_answers(study)) == 12


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"name": "How Sure"}, "lower-case"),
        ({"name": "why"}, "two questions are named"),
        ({"choices": ["a", "b"]}, "both choices and a scale"),
        ({"scale": [5, 1]}, "lowest, highest"),
        ({"on": "survey"}, "can be skipped"),
        ({"choises": ["a", "b"]}, "Did you mean 'questions.0.choices'"),
    ],
)
def test_a_question_that_cannot_be_asked_is_refused_with_the_cause(study, change, cause):
    with pytest.raises(UserError, match=cause):
        configure(study, questions=[QUESTIONS[0] | change, QUESTIONS[1]])


def test_the_commented_example_works_once_uncommented(tmp_path):
    with make_study(tmp_path / "plain") as plain:
        before, table, after = plain.settings_path.read_text().partition("# [[questions]]")
        plain.settings_path.write_text(before + f"\n{table}{after}".replace("\n# ", "\n"))
        plain.reload_settings()
        assert plain.settings.questions_on("grounding")[0].options == [*"12345"]
