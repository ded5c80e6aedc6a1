"""Prints what each dashboard page costs on a study: python -m tests.support.dashboard_times FOLDER"""

import asyncio
import sys
import time

from aiohttp import web
from aiohttp.test_utils import TestClient, TestServer

from useevents.collection.dashboard.app import attach_dashboard, dashboard_path
from useevents.collection.study import Study
from useevents.collection.web.site import STUDY

PAGES = ["", "/review", "/review?show=reviewed", "/workers", "/events?text=torch", "/events/1", "/insights"]


async def time_pages(study):
    app = web.Application()
    app[STUDY] = study
    attach_dashboard(app)
    async with TestClient(TestServer(app), raise_for_status=True) as client:
        await client.get(dashboard_path(study), allow_redirects=False)
        for page in PAGES:
            cpu, wall = time.process_time(), time.perf_counter()
            await (await client.get(f"/dashboard{page}")).read()
            cpu, wall = time.process_time() - cpu, time.perf_counter() - wall
            print(f"/dashboard{page:24} {cpu:.2f} s of CPU, {wall:.2f} s in all")


if __name__ == "__main__":
    asyncio.run(time_pages(Study(sys.argv[1])))
