"""A stand-in for Prolific on loopback, for rehearsals, tests and benchmarks. No real money moves.

with FakeProlific() as fake:      # Set prolific.api_url to fake.url.
    submission = fake.start(new_id(), "narration")
    ...                           # Open submission.url and work.
    fake.finish(submission, code)
"""

import asyncio
import random
import socket
import threading
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Literal, Self

from aiohttp import web

from useevents.collection.prolific.fake.api import OPERATIONS, Api, Call
from useevents.collection.prolific.fake.contract import Contract
from useevents.collection.prolific.fake.pages import ParticipantPages
from useevents.collection.prolific.fake.platform import Platform, Refused
from useevents.errors import UserError

Failure = Literal[429, 500, "timeout"]
FAILURES: tuple[Failure, ...] = (429, 500, "timeout")


@dataclass(frozen=True)
class Fault:
    """Spoils the next call of `operation`. A timeout lasts until the caller gives up."""

    operation: str
    failure: Failure
    after_effect: bool = True


class FakeProlific(Platform):
    """`before_effect` and `after_effect` run in the fake's thread, while the caller waits for the reply."""

    def __init__(
        self,
        port: int = 0,
        *,
        openapi: Path | None = None,
        fault_share: float = 0,
        seed: int = 0,
        funds_cents: int = 10**8,
    ) -> None:
        super().__init__(funds_cents)
        self.api = Api(self)
        self.token: str | None = None
        """The only token accepted; None accepts any."""
        self.faults: list[Fault] = []
        self.fault_share = fault_share
        self.before_effect: Callable[[Call], object] = lambda call: None
        self.after_effect: Callable[[Call], object] = lambda call: None
        self.calls: list[Call] = []
        """Those that had their effect."""
        self.violations: list[str] = []
        """Requests and replies that broke the OpenAPI description."""
        self._contract = Contract(openapi) if openapi else None
        self._random = random.Random(seed)
        try:
            self._listener = socket.create_server(("127.0.0.1", port))
        except OSError as error:
            raise UserError(
                f"Cannot listen on port {port}: {error.strerror}. Choose another with --port."
            ) from None
        self.url = f"http://127.0.0.1:{self._listener.getsockname()[1]}"

    def __enter__(self) -> Self:
        self._loop = asyncio.new_event_loop()
        self._stop = asyncio.Event()
        self._thread = threading.Thread(
            target=self._loop.run_until_complete, args=[self._serve()], daemon=True
        )
        self._thread.start()
        return self

    def __exit__(self, *exception: object) -> None:
        self._loop.call_soon_threadsafe(self._stop.set)
        self._thread.join()
        self._loop.close()

    async def _serve(self) -> None:
        app = web.Application()
        for operation, (method, path, _) in OPERATIONS.items():
            app.router.add_route(method, f"/api/v1/{path}", partial(self._handle, operation))
        ParticipantPages(self).attach(app)
        runner = web.AppRunner(app, access_log=None, handler_cancellation=True, shutdown_timeout=0.1)
        await runner.setup()
        await web.SockSite(runner, self._listener).start()
        await self._stop.wait()
        await runner.cleanup()

    async def _handle(self, operation: str, request: web.Request) -> web.Response:
        scheme, _, token = request.headers.get("Authorization", "").partition(" ")
        if scheme != "Token" or not token or self.token not in (None, token):
            return _error(401, "The token is not valid.")
        try:
            body = await request.json() if request.can_read_body else None
        except ValueError:
            return _error(400, "The body is not JSON.")
        call = Call(operation, request.match_info.get("id", ""), dict(request.query), body)
        fault = self._fault_for(call)
        if fault is None:
            return self._answer(call)
        if fault.after_effect:
            self._answer(call)
        if fault.failure == "timeout":
            await self._stop.wait()
        return _error(429 if fault.failure == 429 else 500, "An injected fault.")

    def _fault_for(self, call: Call) -> Fault | None:
        if planned := next((fault for fault in self.faults if fault.operation == call.operation), None):
            self.faults.remove(planned)
            return planned
        if self._random.random() < self.fault_share:
            return Fault(call.operation, self._random.choice(FAILURES), self._random.random() < 0.5)
        return None

    def _answer(self, call: Call) -> web.Response:
        if self._contract and (faults := list(self._contract.request_faults(call))):
            self.violations += [f"{call.operation} request: {fault}" for fault in faults]
            return _error(400, "; ".join(faults))
        self.before_effect(call)
        try:
            with self.lock:
                reply = getattr(self.api, call.operation)(call)
        except Refused as refusal:
            return _error(refusal.status, str(refusal))
        status = OPERATIONS[call.operation][2]
        if self._contract:
            self.violations += [
                f"{call.operation} reply: {f}" for f in self._contract.reply_faults(call, status, reply)
            ]
        self.calls.append(call)
        self.after_effect(call)
        return web.json_response(reply, status=status)


def _error(status: int, detail: str) -> web.Response:
    error = {"status": status, "error_code": status, "title": "The request failed.", "detail": detail}
    return web.json_response({"error": error}, status=status)
