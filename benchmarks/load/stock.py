"""The crowd on stock Mephisto."""

import shutil
import subprocess
import sys
import uuid
from importlib.util import find_spec
from pathlib import Path

from aiohttp import ClientSession

from benchmarks.load.crowd import Answers, Load, NoWorkLeft, Task, measure, new_session, started

# Fewer than our side has open, which favours the baseline: it scans every unit on each arrival.
UNITS_PER_WORKER = 5
PORT = 3000


class StockBrowser:
    def __init__(self, session: ClientSession, name: str) -> None:
        self._session, self._name = session, name

    async def take(self) -> Task:
        who = {"worker_name": self._name, "agent_registration_id": uuid.uuid4().hex}
        details = (await self._post("request_agent", {"provider_data": who}))["data"]
        if details["failure_reason"]:
            raise NoWorkLeft
        return {**details["init_task_data"], "agent": details["agent_id"]}

    async def pause(self, task: Task, answers: Answers) -> None:
        """Its page sends nothing."""

    async def submit(self, task: Task, answers: Answers) -> None:
        await self._post("submit_task", {"USED_AGENT_ID": task["agent"], "final_data": answers})

    async def _post(self, path: str, body: object) -> dict:
        async with self._session.post(f"http://127.0.0.1:{PORT}/{path}", json=body) as reply:
            reply.raise_for_status()
            return await reply.json()


def install_router(folder: Path) -> None:
    router = Path(find_spec("mephisto").origin).parent / "abstractions/architects/router/node"
    shutil.copytree(router, folder / "router")
    subprocess.run(["npm", "install", "--silent", "--ignore-scripts"], cwd=folder / "router", check=True)


async def stock_load(folder: Path, load: Load) -> dict[str, float]:
    script, units = Path(__file__).with_name("stock_server.py"), UNITS_PER_WORKER * load.workers
    with started(
        [sys.executable, "-P", script, folder, PORT, units], folder, (folder / "ready").exists
    ) as server:
        async with new_session() as session:
            return await measure(
                [StockBrowser(session, f"scripted-{n}") for n in range(load.workers)], server, load
            )
