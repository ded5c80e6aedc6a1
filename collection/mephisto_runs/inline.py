"""Running Mephisto's steps at once. Its hand-offs to threads and tasks cost more than the steps do."""

import threading
from collections import deque
from collections.abc import Callable, Coroutine
from contextlib import suppress
from typing import Any

from mephisto.operations.datatypes import LoopWrapper

Step = Coroutine[Any, Any, object]


class InlineWork:
    """Stands in for a run's loop wrapper."""

    def __init__(self, wrapper: LoopWrapper) -> None:
        self.loop = self
        self._wrapper = wrapper
        self._steps: dict[int, deque[Step]] = {}

    async def run_in_executor(self, executor: None, work: Callable[[], object]) -> object:
        return work()

    def execute_coro(self, step: Step) -> None:
        if (steps := self._steps.get(threading.get_ident())) is None:
            self._wrapper.execute_coro(step)
        else:
            steps.append(step)

    def finish(self, begin: Callable[[], object]) -> None:
        """Call `begin`, and take every step that it sets off before anything else gets a turn."""
        steps = self._steps[threading.get_ident()] = deque()
        try:
            begin()
            while steps:
                with suppress(StopIteration):
                    steps.popleft().send(None)
                    raise RuntimeError("a step of Mephisto's had to wait")
        finally:
            del self._steps[threading.get_ident()]
            for step in steps:
                step.close()
