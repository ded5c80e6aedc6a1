"""Every interface, with its budget. A {name} is an attribute of `Trial`, in interface_trial.py."""

import re
from typing import NamedTuple


class Budget(NamedTuple):
    """In seconds, on two cores."""

    small: float
    large: float


FORM = Budget(0.05, 0.05)
PAGE = Budget(0.2, 0.5)
RECORD = Budget(0.5, 0.7)
"""For what only reads or changes a record."""
ALL_DATA = Budget(1.5, 5)
"""For what goes through all the data, and for starting a server."""

UNTIL_READY = "&"
"""Ends a command that runs until it is stopped. It is timed up to its first line."""
TO_FILE = ">"
"""Ends a command whose output is data. The others write to a terminal."""

COMMANDS = {
    "--help": RECORD,
    "init {new}": RECORD,
    "init {new} --objects {objects_csv}": ALL_DATA,
    "status {study}": RECORD,
    "configure {study} narration.minutes=20": RECORD,
    "wording {study}": RECORD,
    "survey {study}": RECORD,
    "consent show {study}": RECORD,
    "consent log {study}": RECORD,
    "consent minor {study} --file {new_consent}": RECORD,
    "objects add {study} {objects_csv}": ALL_DATA,
    "objects list {study}": RECORD,
    "objects retire {study} {thing}": RECORD,
    "invite {study} newcomer": RECORD,
    "invite {study} --file {names_txt}": RECORD,
    "review list {study}": RECORD,
    "review agreement {study}": RECORD,
    "review show {study} {waiting}": RECORD,
    "review approve {study} {waiting}": RECORD,
    "review set-aside {study} --worker {worker} --reviewed": RECORD,
    "review undo {study} {decision}": RECORD,
    "review reject {study} {waiting} --reason Nonsense.": RECORD,
    "review send-on {study} {waiting}": RECORD,
    "review send-back {study} {by_invited} --reason Mend.": RECORD,
    "workers list {study}": RECORD,
    "workers skips {study}": RECORD,
    "workers notes {study}": RECORD,
    "workers suggest {study}": RECORD,
    "workers allow {study} {worker}": RECORD,
    "workers block {study} {worker}": RECORD,
    "workers reset {study} {worker}": RECORD,
    "workers reset-quiz {study} {failed_worker}": RECORD,
    "workers import {study} {names_txt} --as allowed": RECORD,
    "events list {study}": RECORD,
    "events list {study} {word}": RECORD,
    "events show {study} {event}": RECORD,
    "events false-alarm {study} {held_back_event}": RECORD,
    "edit {study} {event} narration={narration}": RECORD,
    "drafter list {study}": RECORD,
    "drafter use {study} configured": RECORD,
    "drafter resume {study}": RECORD,
    "steer {study} --off": RECORD,
    "judgements plan {study}": RECORD,
    "judgements report {study}": ALL_DATA,
    "judgements export {study} -o {new}.jsonl": ALL_DATA,
    "pay report {study}": RECORD,
    "pay hourly {study}": RECORD,
    "pay bonus {study} --rate 13 --yes": ALL_DATA,
    "pay cancel {study} {bonus} --yes": RECORD,
    "pay sheet {study} -o {new}.csv": RECORD,
    "pay confirm {study} {sheet}": RECORD,
    "workers withdraw {study} {worker} --yes": RECORD,
    "workers withdraw {study} {worker} --erase-text --yes": ALL_DATA,
    "workers erase {study} {withdrawn_worker} --yes": ALL_DATA,
    "backup {study} -o {new}": ALL_DATA,
    "restore {study} --from {backup} --yes": ALL_DATA,
    "prolific status {on_prolific}": RECORD,
    "prolific publish {on_prolific} grounding --minutes 2 --places 2 --yes": RECORD,
    "prolific top-up {on_prolific} narration 2 --yes": RECORD,
    "prolific sync {on_prolific}": ALL_DATA,
    "prolific decide {on_prolific} {sitting} approve": ALL_DATA,
    "pay resolve {on_prolific} {unanswered_bonus} paid": RECORD,
    "prolific pause {on_prolific}": ALL_DATA,
    "prolific resume {on_prolific}": RECORD,
    "prolific stop {on_prolific}": ALL_DATA,
    "prolific check {served_on_prolific}": RECORD,
    "prolific fake --port 0 &": ALL_DATA,
    "preview {study} &": ALL_DATA,
    "serve {fresh_study} --port 0 &": ALL_DATA,
    "clean {raw_csv} -o {new}.jsonl": ALL_DATA,
    "clean {raw_xlsx} -o {new}.jsonl": ALL_DATA,
    "split {events_jsonl} -o {new}": ALL_DATA,
    "simulate {events_jsonl} >": ALL_DATA,
    "replay {world_json} {episodes_jsonl} >": ALL_DATA,
    "export {fresh_study} -o {new}": ALL_DATA,
    "export {fresh_study} -o {new} --format light": ALL_DATA,
    "import {fresh_study} {raw_csv}": ALL_DATA,
    "import {fresh_study} {dataset}/events.csv --update": ALL_DATA,
    "publish {dataset} {hub_repo} --yes": ALL_DATA,
    "data fetch {new} --only worlds --mirror {mirror}": ALL_DATA,
    "tasks build --events {dataset} -o {new} --examples {examples}": ALL_DATA,
    "tasks render {tasks} --limit 10 >": RECORD,
    "tasks render {tasks} --split test >": ALL_DATA,
    "tasks stats {tasks}": ALL_DATA,
    "evaluate --predictions {predictions_jsonl} --tasks {tasks} --splits test -o {new}": ALL_DATA,
}

# A POST has its body after it.
PAGES = {
    "GET /dashboard": PAGE,
    "GET /dashboard/review": PAGE,
    "GET /dashboard/review?show=reviewed": PAGE,
    "GET /dashboard/review/sheets?ids={waiting}": PAGE,
    "GET /dashboard/review/worker/{worker_id}": PAGE,
    "GET /dashboard/workers": PAGE,
    "GET /dashboard/skips": PAGE,
    "GET /dashboard/preview": PAGE,
    "GET /dashboard/events": PAGE,
    "GET /dashboard/events?text={word}": PAGE,
    "GET /dashboard/events/{item_id}": PAGE,
    "GET /dashboard/events/{item_id}/edit": PAGE,
    "GET /dashboard/insights": PAGE,
    "GET /dashboard/play": PAGE,
    "GET /dashboard/play/judgements": PAGE,
    "POST /dashboard/play/start seat=0.0": PAGE,
    "POST /dashboard/review/decide submission={waiting} verdict=approved": FORM,
    "POST /dashboard/review/undo decision={decision}": FORM,
    "POST /dashboard/review/worker/{busy_worker_id} verdict=approved latest=999999999": RECORD,
    "POST /dashboard/events/{item_id}/edit/0/{revision}/check answers={answers}": FORM,
    "POST /dashboard/events/{item_id}/edit/0/{revision}/save answers={answers}": FORM,
    "POST /dashboard/events/{item_id}/undo edit={edit}": FORM,
    "POST /dashboard/events/{held_back_item}/false-alarm revision={held_back_revision}": FORM,
    "POST /dashboard/workers/pseudonym name={worker}": FORM,
    "POST /dashboard/workers/standing standing=allowed workers={worker_ids}": FORM,
    "POST /dashboard/workers/import standing=allowed file_name=names.txt content={names_base64}": RECORD,
    "POST /dashboard/workers/access stage=evaluation access=closed": RECORD,
}

FORMS = {
    f"{stage} form: {step}": budget
    for stage in ("narration", "grounding")
    for step, budget in {"next item": PAGE, "check": FORM, "submit": FORM}.items()
}
"""Each is the slowest of a newcomer's first few items."""

# In one new process and in this order, so each pays for the imports that it is the first to need.
CALLS = {
    "load_events": ("events = list(load_events('{dataset}/train.jsonl'))", ALL_DATA),
    "save_events": ("save_events(events, '{new}.jsonl')", ALL_DATA),
    "execution_problems": ("execution_problems(events[0])", RECORD),
    "simulate": ("simulate(events[0])", RECORD),
    "events_to_frame": ("frame = events_to_frame(events)", ALL_DATA),
    "events_from_frame": ("events_from_frame(frame)", ALL_DATA),
    "load_world": ("world = load_world('{world_json}')", RECORD),
    "save_world": ("save_world(world, '{new}.json')", RECORD),
    "find_actor": ("actor = find_actor(world)", RECORD),
    "game_text": ("game_text(world, actor)", RECORD),
    "graph": ("list(graph(world, world[actor].container))", RECORD),
    "valid_actions": ("actions = valid_actions(world, actor)", RECORD),
    "invalid_actions": ("invalid_actions(world, actor, Random(0))", RECORD),
    "act": ("act(world, actor, actions[0], Random(0))", RECORD),
    "TaskFolder": ("tasks = TaskFolder('{tasks}')", RECORD),
    "load_tokenizer": ("fit = dict(budget=256, count_tokens=token_counter(load_tokenizer()))", RECORD),
    "TaskFolder.plan": ("plan = tasks.plan('train', RECIPES['I'])", RECORD),
    "TaskFolder.render": ("tasks.render(plan[0], RECIPES['I'], **fit)", RECORD),
    "TaskFolder.settings": ("setting = tasks.settings('test')[0]", RECORD),
    "model_input": ("model_input(*setting[1:], 'knock', predict='narration', graph=False, **fit)", RECORD),
    "build_tasks": ("build_tasks('{new}', events='{dataset}', examples=200)", ALL_DATA),
    "FakeProlific": ("with FakeProlific() as fake: fake.paid()", ALL_DATA),
    "data_browser": (
        "with data_browser('{fresh_study}') as browser: "
        "[browser.get_data_from_unit(unit) for unit in browser.get_units_for_task_name('grounding')]",
        ALL_DATA,
    ),
}
MODULES = {
    "event_files": ["load_events", "save_events", "events_to_frame", "events_from_frame"],
    "world.simulation": ["execution_problems", "simulate", "find_actor"],
    "world.world_files": ["load_world", "save_world"],
    "world.game_text": ["game_text"],
    "world.triples": ["graph"],
    "world.choices": ["valid_actions", "invalid_actions"],
    "world.actions": ["act"],
    "training.tasks.folder": ["TaskFolder"],
    "training.tasks.tokens": ["load_tokenizer", "token_counter"],
    "training.tasks.recipes": ["RECIPES"],
    "training.tasks.scenes": ["model_input"],
    "training.tasks.building": ["build_tasks"],
    "collection.prolific.fake.server": ["FakeProlific"],
    "collection.results": ["data_browser"],
}

# These run a model, and are timed apart: see drafts.py, corrections.py, training.py and generation.py.
MODEL_COMMANDS = {
    "demo",
    "draft",
    "drafter score",
    "drafter train",
    "drafter rebuild",
    "train",
    "sweep",
    "play",
}
MODEL_PAGES = {"POST /dashboard/play/move"}
MODEL_CALLS = {"train", "TrainSettings", "WorldModel"}


def with_imports(code: str) -> str:
    used = set(re.findall(r"\w+", re.sub(r"'.*?'|\w+=", "", code)))
    lines = [
        f"from useevents.{module} import {name}"
        for module, names in MODULES.items()
        for name in names
        if name in used
    ]
    return "\n".join(["from random import Random", *lines, code])
