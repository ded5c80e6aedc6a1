"""A study's own setting, wording and objects."""

import asyncio
import json
import re
import shlex
import shutil
from pathlib import Path

import pytest

from tests.support.commands import command, refused
from tests.support.prolific import rehearsal
from tests.support.releases import unpack_release
from tests.support.studies import approve_all, configure, do, hand_in, ready_to_ground, take
from useevents.collection.drafting.queue import Drafting, draft_all
from useevents.collection.providers.previews import preview_path
from useevents.collection.stages.attention import planted_draft
from useevents.collection.stages.registry import stages_of
from useevents.collection.store.submissions import submission_by_id
from useevents.collection.study.folder import Study
from useevents.collection.web.onboarding import read_quiz
from useevents.collection.web.preview import Preview
from useevents.collection.workflow.allowlist import set_standing
from useevents.collection.workflow.instructions import wording_job
from useevents.collection.workflow.refusal import Refusal
from useevents.collection.workflow.workers import ensure_worker
from useevents.errors import UserError
from useevents.event_files import load_events
from useevents.frontends.forms import Frame
from useevents.frontends.narration_variants import VARIANTS

KITCHEN = Path(__file__).parents[2] / "examples/kitchen"
FANTASY = re.compile(
    r"fantas|mediev|magic|\bimps?\b|wisp|gargoyle|portcullis|anvil|jailer|sword|tavern|tunic|quill|saddle",
    re.I,
)
PAPERS_RULE = "Keep to a medieval fantasy world."


def init(folder, setting="a modern kitchen"):
    command("init", folder, "--setting", setting, "--objects", KITCHEN / "objects.csv")
    return Study(folder)


def rewrite(study, name, old, new):
    """Returns the number of the line that it changed."""
    path = study.folder / "wording" / name
    text = path.read_text("utf-8")
    path.write_text(text.replace(old, new, 1), "utf-8")
    return text[: text.index(old)].count("\n") + 1


def take_up(study):
    asyncio.run(wording_job(study).run())


def preview_of(study):
    return Preview(study, stages_of(study), preview_path(study).split("/")[2])


def page_of(study, claim):
    return stages_of(study)[claim.stage].form(claim).page(Frame("key", "/check", "/submit", 60))


def use_endpoint(study, endpoint):
    configure(
        study, drafter__backend="openai", drafter__model="fake-model", drafter__base_url=endpoint.base_url
    )


def test_the_kitchen_example_goes_from_init_to_rendered_tasks_with_no_fantasy(
    tmp_path, monkeypatch, endpoint
):
    monkeypatch.chdir(shutil.copytree(KITCHEN, tmp_path / "kitchen"))
    blocks = re.findall(r"```sh\n(.*?)```", Path("README.md").read_text("utf-8"), re.DOTALL)
    before, after = ([shlex.split(line)[1:] for line in block.splitlines()] for block in blocks)
    assert "6 known-good" in [command(*words) for words in before][-1].stderr
    with Study("study") as study:
        use_endpoint(study, endpoint)
        printed = preview_of(study).printable()
        read = [printed]
        for _ in range(20):
            read.append(page_of(study, claim := take(study, "narrator", "narration")))
            hand_in(study, claim)
        approve_all(study)
        assert asyncio.run(draft_all(study)) == {"model": 20}
        planted = []
        while stages_of(study)["grounding"].work_left():
            read.append(page_of(study, claim := take(study, "grounder", "grounding")))
            hand_in(study, claim)
            planted += filter(None, [claim.payload.get("planted")])
        approve_all(study)
    rendered = [command(*words) for words in after][-1].stdout
    assert planted and all(
        note[part].startswith("kitchen-") for note in planted for part in ("source", "unrelated")
    )
    assert "kitchen" in rendered and any(
        f"the {name}" in rendered for name in ("kettle", "whisk", "grater", "lemon")
    )
    assert {event.provenance.setting for event in load_events("dataset/train.jsonl")} == {"a modern kitchen"}
    prompts, card = json.dumps(endpoint.requests), Path("dataset/README.md").read_text("utf-8")
    assert all("a modern kitchen" in text for text in (printed, read[1], prompts, card))
    files = [path.read_text("utf-8") for path in Path("study/wording").iterdir()]
    assert not FANTASY.findall(" ".join([*read, *files, prompts, card, rendered]))


def test_a_setting_stays_text_wherever_it_is_put(tmp_path):
    setting = 'Zoë\'s "lab" \\ <b>{tasks}</b> 🧪'
    with init(tmp_path / "study", setting) as study:
        assert setting in study.wording.instructions.narration.rules[0]
        assert setting in study.wording.drafter_opening[0]["content"]
        assert "<b>{tasks}" not in page_of(study, take(study, "a", "narration"))


def test_a_setting_needs_objects_of_its_own(tmp_path):
    assert "--objects" in refused("init", tmp_path / "study", "--setting", "a ship")
    assert "1 to 200" in refused("init", tmp_path / "study", "--setting", " ")
    assert not (tmp_path / "study").exists()


@pytest.mark.parametrize(
    ("name", "old", "new", "cause"),
    [
        ("narration.toml", 'title = "Write a boring interaction"', "title = “Boring”", "not valid TOML"),
        ("narration.toml", 'phrase = "put the slipper', 'frase = "put the slipper', "frase: unknown key"),
        ("narration.toml", 'name = "anvil"', 'name = ""', "boring.examples.secondary.name"),
        (
            "narration.toml",
            '"Write it yourself, in your own words, and don\'t reuse the examples."',
            "3",
            "rules",
        ),
        ("one_object.toml", 'held = "none"', 'held = "both"', "does not fit the first example"),
        ("grounding.toml", "rules = []", 'rules = "Be kind."', "a list in square brackets"),
        ("grounding_quiz.toml", "answer = 1", "answer = 3", "from 0, for the first choice, to 2"),
        ("drafter_examples.toml", 'place = "gone"', 'place = "away"', "place"),
        ("drafter_examples.toml", 'observer = "{actor} wedges', 'observer = "He wedges', "{actor}"),
        *(
            ("advert.toml", "Do {tasks}", f"Do {typed}", f"{typed} would be shown")
            for typed in ("{task}", "{Tasks}", "{{tasks}}", "{ tasks }", "{tasks", "tasks}", "{reward}")
        ),
        ("grounding.toml", "rules = []", 'rules = ["Start with {actr}."]', "Write {actor}"),
        ("grounding.toml", "rules = []", 'rules = ["Do {tasks}."]', "{tasks} would be shown"),
    ],
)
def test_a_fault_is_named_by_file_and_line(study, name, old, new, cause):
    line = rewrite(study, name, old, new)
    message = refused("wording", study.folder)
    assert name in message and cause in message and re.search(rf"line {line}\b", message)


def test_other_braces_stay_text(tmp_path):
    (objects := tmp_path / "objects.txt").write_text("kettle\npan\nfork\nwhisk\nbowl\n")
    command("init", tmp_path / "study", "--setting", "a {curly} kitchen", "--objects", objects)
    with Study(tmp_path / "study") as study:
        (path := study.folder / "wording/grounding.toml").write_text(
            path.read_text().replace("rules = []", 'rules = ["Sets such as {a} are fine."]')
        )
        assert "a {curly} kitchen" in study.wording.advert.paragraphs[0]
        assert study.wording.instructions.grounding.rules == ("Sets such as {a} are fine.",)


def test_work_keeps_and_records_the_instructions_that_it_was_taken_with(study):
    early = take(study, "a", "narration")
    rewrite(study, "narration.toml", PAPERS_RULE, "Keep to a farm.")
    take_up(study)
    late = take(study, "b", "narration")
    assert PAPERS_RULE in page_of(study, early) and "Keep to a farm." in page_of(study, late)
    versions = [
        submission_by_id(study, hand_in(study, claim)).instructions_version for claim in (late, early)
    ]
    assert versions == [2, 1]
    assert PAPERS_RULE in command("wording", study.folder, "--show", 1).stdout

    rewrite(study, "narration.toml", "[boring]", "[boring")
    with pytest.raises(UserError, match="goes on with its earlier wording"):
        take_up(study)
    assert take(study, "c", "narration").instructions_version == 2


def test_answers_to_an_earlier_quiz_are_not_marked_against_the_new_one(study):
    form = {"try": "1", "q0": "1", "q1": "2", "q2": "0"}
    form["edition"] = study.wording.instructions.quizzes["narration"].edition
    assert read_quiz(form, study.wording.instructions.quizzes["narration"]) == (1, [1, 2, 0])
    rewrite(study, "narration_quiz.toml", "I rubbed", "We rubbed")
    take_up(study)
    with pytest.raises(Refusal) as refusal:
        read_quiz(form, study.wording.instructions.quizzes["narration"])
    assert refusal.value.cause == "quiz_changed"


def test_a_running_drafter_takes_up_a_new_prompt_and_reserves_for_it(study, endpoint):
    use_endpoint(study, endpoint)

    async def draft_twice():
        drafting = Drafting(study)
        for prompt in ("First.", "Second. " * 500):
            (study.folder / "wording/drafter.md").write_text(prompt)
            await wording_job(study).run()
            do(study, "a", "narration"), approve_all(study)
            await drafting.draft_waiting()
            assert endpoint.requests[-1]["messages"][0]["content"] == prompt
            yield drafting._drafter.most_tokens(VARIANTS["normal"].examples[0]).prompt
        await drafting.close()

    async def bounds():
        return [bound async for bound in draft_twice()]

    first, second = asyncio.run(bounds())
    assert second - first > 4000


def test_errors_are_planted_only_once_the_setting_has_known_good_events(tmp_path):
    with init(tmp_path / "study") as study:
        configure(study, quality__planted_share=0.5, quality__flags=False, quality__audit_share=0)
        configure(study, targets__boring=0, targets__failed=0)
        newcomers = [ensure_worker(study, f"new{number}") for number in range(40)]
        assert not any(planted_draft(study, worker) for worker in newcomers)
        ready_to_ground(study, 3)
        for _ in range(3):
            do(study, "expert", "grounding")
        approve_all(study)
        set_standing(study, [ensure_worker(study, "expert")], "allowed")
        notes = [planted[2] for worker in newcomers if (planted := planted_draft(study, worker))]
        own = set(study.column("SELECT event_id FROM items"))
        assert notes and all({note["source"], note["unrelated"]} <= own for note in notes)


def test_objects_are_added_retired_and_brought_back(tmp_path):
    more = tmp_path / "more.csv"
    more.write_text("name,description\nwok,A round pan.\n")
    with init(tmp_path / "study") as study:
        configure(study, narration__objects_offered=20)

        def offered(name):
            return [row["name"] for row in take(study, name, "narration").payload["objects"]]

        held = take(study, "a", "narration")
        for _ in range(2):
            command("objects", "add", study.folder, more)
        assert "Did you mean 'kettle'" in refused("objects", "retire", study.folder, "egg", "ketle")
        names = offered("b")
        assert (len(names), names[0]) == (13, "wok")
        assert "no object to pick" in refused("objects", "retire", study.folder, *names)
        command("objects", "retire", study.folder, *(name.upper() for name in names if name != "egg"))
        assert offered("c") == ["egg"] and hand_in(study, held)
        command("objects", "add", study.folder, more)
        assert sorted(offered("d")) == ["egg", "wok"]
        more.write_text("name\nEgg\nKettle\n")
        assert "Added 0 and brought back 1" in command("objects", "add", study.folder, more).stderr


def test_a_backup_keeps_the_setting_and_the_wording(tmp_path):
    with init(tmp_path / "study") as study:
        rewrite(study, "advert.toml", "in English", "in plain English")
    command("backup", tmp_path / "study", "-o", tmp_path / "copy")
    with Study(tmp_path / "copy") as copy:
        assert copy.setting == "a modern kitchen" and "in plain English" in copy.wording.advert.paragraphs[0]


def test_a_released_study_keeps_the_papers_wording(tmp_path):
    unpack_release(tmp_path)
    with Study(tmp_path / "study") as study:
        assert study.wording.instructions.variant("normal", False) == VARIANTS["normal"]
        assert PAPERS_RULE in (study.folder / "wording/narration.toml").read_text("utf-8")


def test_prolific_advertises_the_study_in_its_own_words(tmp_path, monkeypatch):
    with rehearsal(tmp_path / "study", monkeypatch) as on:
        rewrite(on.study, "advert.toml", "a fantasy text adventure", "a <farm>")
        take_up(on.study)
        configure(on.study, targets__one_object_share=0.5)
        on.publish()
        (created,) = (call for call in on.fake.calls if call.operation == "create_study")
    assert (
        "Do 3 short narration tasks, in English, about scenes from a &lt;farm&gt;"
        in created.body["description"]
    )
    assert "just one object" in created.body["description"]


@pytest.mark.parametrize("stage", ["narration", "grounding"])
def test_a_quiz_speaks_of_one_object_only_while_the_study_asks_for_it(tmp_path, stage):
    with init(tmp_path / "study") as study:
        for share in (0, 0.3):
            configure(study, targets__one_object_share=share)
            assert ("kick the door" in preview_of(study).page(f"{stage}-quiz")) == bool(share)
