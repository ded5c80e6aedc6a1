"""Model-written records, and a loopback server that serves one form as the real server does."""

import asyncio
import threading

import pytest
from aiohttp import web

from useevents.events import Grounding, Narration, Thing
from useevents.frontends.forms import Frame
from useevents.frontends.pages import STATIC_FOLDER, render

FRAME = Frame(key="work", check_url="/check", submit_url="/submit", seconds_left=1500)


class FormServer:
    def __init__(self):
        self.form = None
        self.frame = FRAME
        self.received = []
        """Each accepted submission, as (record, characters pasted)."""
        self.replies = []
        """Responses to give to the next submissions instead of handling them."""
        app = web.Application()
        app.router.add_get("/", self.show)
        app.router.add_get("/done", self.done)
        app.router.add_post("/check", self.check)
        app.router.add_post("/submit", self.submit)
        app.router.add_static("/static", STATIC_FOLDER)
        self.runner = web.AppRunner(app, shutdown_timeout=0.1)

    async def start(self):
        await self.runner.setup()
        await web.TCPSite(self.runner, "127.0.0.1", 0).start()
        self.url = f"http://127.0.0.1:{self.runner.addresses[0][1]}"

    @staticmethod
    def html(text):
        policy = {"Content-Security-Policy": "default-src 'self'"}
        return web.Response(text=text, content_type="text/html", headers=policy)

    async def show(self, _):
        return self.html(self.form.page(self.frame))

    async def done(self, _):
        return self.html(
            render("message.html", title="Thank you", message="Saved.", link=("/", "Do another"))
        )

    async def check(self, request):
        checked = self.form.check((await request.json())["answers"])
        return web.json_response(
            {"problems": [p._asdict() for p in checked.problems], "preview": checked.preview}
        )

    async def submit(self, request):
        if self.replies:
            return self.replies.pop(0)
        body = await request.json()
        checked = self.form.check(body["answers"])
        if checked.problems:
            return web.json_response({"problems": [p._asdict() for p in checked.problems]}, status=422)
        self.received.append((checked.record, body["pasted"]))
        return web.json_response({"next": "/done"})


@pytest.fixture
def server():
    loop = asyncio.new_event_loop()
    thread = threading.Thread(target=loop.run_forever)
    thread.start()
    server = FormServer()
    asyncio.run_coroutine_threadsafe(server.start(), loop).result()
    yield server
    asyncio.run_coroutine_threadsafe(server.runner.cleanup(), loop).result()
    loop.call_soon_threadsafe(loop.stop)
    thread.join()
    loop.close()


@pytest.fixture
def open_form(server, page):
    """Opens a form in the browser. The test fails if the page breaks the content security policy."""
    logged = []
    page.on("console", lambda message: logged.append(message.text))

    def open_form(form):
        server.form = form
        page.goto(server.url)

    yield open_form
    assert not [line for line in logged if "Content Security Policy" in line]


@pytest.fixture(scope="session")
def frame():
    return FRAME


@pytest.fixture(scope="session")
def offered():
    return [
        Thing(name="iron ladle", description="A long-handled ladle, black from the fire."),
        Thing(name="fishing net", description="A weighted net that smells of the river."),
        Thing(name="wax seal", description="A red seal stamped with a heron."),
        Thing(name="rusty key", description="A heavy key with one tooth missing."),
    ]


@pytest.fixture(scope="session")
def narration():
    return Narration(
        kind="normal",
        primary=Thing(name="lit torch", description="A pitch-soaked torch with a steady flame."),
        secondary=Thing(name="wax idol", description="A small yellow idol that rattles when shaken."),
        phrase="melt the idol with the torch",
        narration="You hold the torch under the idol until it slumps into a puddle. "
        "A tiny silver key is left lying in the warm wax.",
    )


@pytest.fixture(scope="session")
def draft(narration):
    return Grounding(
        alternate="You melt the idol down with your torch and uncover a tiny silver key in the wax.",
        external="{actor} melts a wax idol with a torch, uncovering a silver key.",
        primary_required=("burning",),
        secondary_required=("meltable", "solid"),
        final=[
            {"key": "primary", "location": {"place": "held"}, **narration.primary.model_dump()},
            {
                "key": "secondary",
                "name": "puddle of wax",
                "description": "A soft puddle of yellow wax.",
                "location": {"place": "original", "of": "secondary"},
                "gained": ["warm"],
                "lost": ["solid"],
            },
            {
                "key": "new1",
                "name": "silver key",
                "description": "A tiny silver key, smeared with wax.",
                "location": {"place": "in", "of": "secondary"},
            },
        ],
    )
