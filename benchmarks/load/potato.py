"""The crowd on Potato, with the narration form as five text boxes."""

import json
import re
import socket
import subprocess
import sys
from pathlib import Path

from aiohttp import ClientSession

from benchmarks.load.crowd import Answers, Load, NoWorkLeft, Task, measure, new_session, started, warm_up
from tests.support.studies import wait_until
from useevents.converters.objects import read_objects

REQUIREMENTS = ["potato-annotation==2.12.1", "gunicorn"]
PORT = 8000
MOST_TRIES = 100
# Its own deployments run one process with eight threads. Those race, and a page that fails is loaded again.
THREADS = (8, 1)
FIELDS = ("primary", "secondary_name", "secondary_description", "phrase", "narration")
_ITEM = re.compile(r'name="instance_id"[^>]* value="(\d+)"')
_THINGS = [thing.model_dump() for thing in read_objects(None)]


class PotatoBrowser:
    """Leaves out its page's lesser requests, such as those for spans and for tracking."""

    def __init__(self, session: ClientSession, name: str) -> None:
        self._session, self._name, self._cookie = session, name, ""
        self.retries = 0

    async def take(self) -> Task:
        if not self._cookie:
            await self._ask("POST", "auth", data={"email": self._name})
        if not (found := _ITEM.search(await self._ask("GET", "annotate"))):
            raise NoWorkLeft
        number = int(found[1])
        return {"form": "narration", "kind": "normal", "offered": _offered(number), "id": str(number)}

    async def pause(self, task: Task, answers: Answers) -> None:
        """Its page saves."""
        saved = {f"{name}:text_box": text for name, text in answers.items()}
        reply = await self._ask(
            "POST", "updateinstance", json={"instance_id": task["id"], "annotations": saved}
        )
        assert json.loads(reply)["status"] != "error", reply

    async def submit(self, task: Task, answers: Answers) -> None:
        await self.pause(task, answers)
        await self._ask("POST", "annotate", json={"action": "next_instance", "instance_id": task["id"]})

    async def _ask(self, method: str, path: str, **body: object) -> str:
        # With this header, moving on does not draw the next page twice.
        headers = {"Cookie": self._cookie, "X-Potato-Navigation": "1"}
        url = f"http://127.0.0.1:{PORT}/{path}"
        for _ in range(MOST_TRIES):
            async with self._session.request(
                method, url, headers=headers, allow_redirects=False, **body
            ) as reply:
                self._cookie = reply.headers.get("Set-Cookie", self._cookie).partition(";")[0]
                if reply.ok:
                    return await reply.text()
            self.retries += 1
        raise SystemExit(f"Potato keeps answering {reply.status} to {method} /{path}.")


def install_potato(folder: Path) -> Path:
    """Returns the Python of its own environment."""
    subprocess.run([sys.executable, "-m", "venv", folder], check=True)
    subprocess.run([folder / "bin/python", "-m", "pip", "install", "--quiet", *REQUIREMENTS], check=True)
    return folder / "bin/python"


async def potato_load(folder: Path, load: Load, python: Path) -> dict[str, object]:
    """The better of its set-ups."""
    runs = [await _run(folder / str(threads), load, python, threads) for threads in THREADS]
    best, other = sorted(runs, key=lambda run: -run["per_second"])
    return best | {"other": other}


async def _run(folder: Path, load: Load, python: Path, threads: int) -> dict[str, float]:
    _configure(folder, load)
    wait_until(lambda: not _is_listening())
    options = ["-k", "gthread", "--threads", threads, "--bind", f"127.0.0.1:{PORT}", "--keep-alive", 120]
    command = [
        python,
        "-m",
        "gunicorn",
        *options,
        "--timeout",
        0,
        "potato.flask_server:create_app('config.yaml')",
    ]
    with started(command, folder, _is_listening) as server:
        async with new_session() as session:
            browsers = [PotatoBrowser(session, f"scripted-{number}") for number in range(load.workers)]
            await warm_up(browsers)
            figures = await measure(browsers, server, load)
    states = [json.loads(path.read_text()) for path in folder.glob("output/*/user_state.json")]
    saved = sum(len(state["instance_id_to_label_to_value"]) for state in states)
    assert saved >= load.workers + figures["acknowledged"], "Potato did not take the scripted answers"
    return figures | {"threads": threads, "retries": sum(browser.retries for browser in browsers)}


def _offered(number: int) -> list[dict[str, str]]:
    return _THINGS[number % 100 :][:5]


def _configure(folder: Path, load: Load) -> None:
    items = (
        {"id": str(n), "text": "\n".join(f"{one['name']}: {one['description']}" for one in _offered(n))}
        for n in range(load.items)
    )
    folder.mkdir()
    (folder / "items.jsonl").write_text("".join(json.dumps(item) + "\n" for item in items))
    config = {
        "annotation_task_name": "Narration",
        "task_dir": ".",
        "output_annotation_dir": "output",
        "data_files": ["items.jsonl"],
        "item_properties": {"id_key": "id", "text_key": "text"},
        "annotation_schemes": [
            {"annotation_type": "text", "name": name, "description": name} for name in FIELDS
        ],
        "num_annotators_per_item": 1,
        "max_annotations_per_user": load.items // load.workers,
        "require_password": False,
        "user_config": {"allow_all_users": True},
        "host": "127.0.0.1",
        "secret_key": "a benchmark on loopback has nothing to keep secret",
    }
    (folder / "config.yaml").write_text(json.dumps(config))


def _is_listening() -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", PORT)) == 0
