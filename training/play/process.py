"""Models in a child process, so that a server neither imports torch nor waits for it.

Each line to the child is a Request, and each line back a Reply.
"""

import asyncio
import sys
from asyncio.subprocess import PIPE, Process
from contextlib import suppress

from useevents.errors import UserError
from useevents.events import Record
from useevents.training.play.checkpoints import Request

PATIENCE_SECONDS = 180
"""For one request, which may have to import torch and load a model first."""


class Reply(Record):
    texts: tuple[str, ...] = ()
    failure: str | None = None


class ModelFailure(UserError):
    """The message is for the researcher: it may name the model."""


class ModelProcess:
    """Answers one request at a time, in order. It starts on first use, and again after it has died."""

    def __init__(self) -> None:
        self._child: Process | None = None
        self._loaded: set[str] = set()
        self._turn = asyncio.Lock()

    def has_loaded(self, request: Request) -> bool:
        return self._is_running() and request.fingerprint in self._loaded

    async def answer(self, request: Request) -> tuple[str, ...]:
        async with self._turn:
            try:
                async with asyncio.timeout(PATIENCE_SECONDS):
                    reply = await self._exchange(request)
            except BaseException as error:
                # Otherwise its late answer would be taken for that of the next request.
                await self.stop()
                if isinstance(error, OSError | EOFError):
                    raise ModelFailure(
                        f"The process that runs {request.folder} died or hung. "
                        "If memory ran out, list fewer models."
                    ) from None
                raise
        if reply.failure is not None:
            raise ModelFailure(reply.failure)
        self._loaded.add(request.fingerprint)
        return reply.texts

    async def stop(self) -> None:
        if child := self._child:
            self._child = None
            with suppress(ProcessLookupError):
                child.kill()
            await child.wait()

    def _is_running(self) -> bool:
        return self._child is not None and self._child.returncode is None

    async def _exchange(self, request: Request) -> Reply:
        if not self._is_running():
            self._loaded.clear()
            command = (sys.executable, "-P", "-m", "useevents.training.play.child")
            # A group of its own keeps it from the terminal's Ctrl-C.
            self._child = await asyncio.create_subprocess_exec(
                *command, stdin=PIPE, stdout=PIPE, process_group=0
            )
        assert self._child and self._child.stdin and self._child.stdout
        self._child.stdin.write(request.model_dump_json().encode() + b"\n")
        return Reply.model_validate_json(await self._child.stdout.readuntil())
