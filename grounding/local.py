"""The local back end: a child process holds the model, so that its caller never imports torch or waits.

Each line to the child is a Job and each line back an Answer.
"""

import asyncio
import itertools
import sys
from asyncio.subprocess import PIPE, Process
from contextlib import suppress

from pydantic import TypeAdapter

from useevents.events import Record
from useevents.grounding.backend import Completion, DrafterUnavailable, Request
from useevents.grounding.settings import DrafterSettings

_LONGEST_LINE = 2**24
_CLOSED = "The drafter was closed before the draft was done."


class Job(Record):
    number: int
    request: Request


class Answer(Record):
    number: int
    completion: Completion


class Failure(Record):
    """The child's last line, if it cannot go on."""

    message: str


_FROM_CHILD: TypeAdapter[Answer | Failure] = TypeAdapter(Answer | Failure)


class _Child:
    """One run of the child process, and the jobs that it owes."""

    def __init__(self, process: Process) -> None:
        self.process = process
        self._numbers = itertools.count()
        self._waiting: dict[int, asyncio.Future[Completion]] = {}
        self._failure: str | None = None
        self.listener = asyncio.create_task(self._listen())

    def submit(self, request: Request) -> asyncio.Future[Completion]:
        assert self.process.stdin
        job = Job(number=next(self._numbers), request=request)
        self._waiting[job.number] = asyncio.get_running_loop().create_future()
        self.process.stdin.write(job.model_dump_json().encode() + b"\n")
        return self._waiting[job.number]

    async def stop(self) -> None:
        self._failure = _CLOSED
        with suppress(ProcessLookupError):
            self.process.kill()
        await asyncio.wait([self.listener])

    async def _listen(self) -> None:
        assert self.process.stdout
        async for line in self.process.stdout:
            if not line.endswith(b"\n"):
                break  # The child died while writing.
            message = _FROM_CHILD.validate_json(line)
            if isinstance(message, Failure):
                self._failure = message.message
            elif not (future := self._waiting.pop(message.number)).done():
                future.set_result(message.completion)
        status = await self.process.wait()
        failure = self._failure or (
            f"The local model's process ended with status {status}: "
            "if memory ran out, choose a smaller model under [drafter]."
        )
        for future in self._waiting.values():
            if not future.done():
                future.set_exception(DrafterUnavailable(failure))


class LocalProcess:
    """Starts the child on first use, and again after it has died."""

    def __init__(self, settings: DrafterSettings) -> None:
        self._settings = settings
        self._child: _Child | None = None
        self._changing = asyncio.Lock()
        self._closed = False

    async def complete(self, request: Request) -> Completion:
        async with self._changing:
            if self._closed:
                raise DrafterUnavailable(_CLOSED)
            if self._child is None or self._child.listener.done():
                self._child = _Child(await self._start())
            answer = self._child.submit(request)
        return await answer

    async def close(self) -> None:
        async with self._changing:
            self._closed = True
            if self._child:
                await self._child.stop()

    async def _start(self) -> Process:
        return await asyncio.create_subprocess_exec(
            sys.executable,
            "-P",
            "-m",
            "useevents.grounding.local_child",
            self._settings.model,
            str(self._settings.max_tokens),
            stdin=PIPE,
            stdout=PIPE,
            limit=_LONGEST_LINE,
            # Out of reach of the terminal's Ctrl-C. A new session would do that too, but Linux shares
            # the processor equally between sessions, whatever their priority.
            process_group=0,
        )
