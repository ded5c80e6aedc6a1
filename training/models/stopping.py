"""Putting off Ctrl-C, and the SIGTERM that a scheduler sends before a kill, until the state is saved."""

import os
import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from types import FrameType


class StopRequest:
    def __init__(self) -> None:
        self.signal = 0

    def receive(self, number: int, _frame: FrameType | None) -> None:
        # Only Ctrl-C insists. A scheduler and a launcher may each send SIGTERM for the one stop.
        if number == self.signal == signal.SIGINT:
            raise KeyboardInterrupt
        if not self.signal:
            # Not `note`: the code that was interrupted may be in the middle of writing.
            os.write(2, b"\nStopping after this step. Ctrl-C twice stops at once, without saving.\n")
        self.signal = number

    def obey(self) -> None:
        """End as the signal would have. A process that was sent none ends as if by SIGTERM."""
        raise KeyboardInterrupt if self.signal == signal.SIGINT else SystemExit(128 + signal.SIGTERM)


@contextmanager
def deferred_stop() -> Iterator[StopRequest]:
    request = StopRequest()
    hears_signals = threading.current_thread() is threading.main_thread()
    earlier = {
        number: signal.signal(number, request.receive)
        for number in (signal.SIGINT, signal.SIGTERM)
        if hears_signals and signal.getsignal(number) not in (None, signal.SIG_IGN)
    }
    try:
        yield request
    finally:
        for number, handler in earlier.items():
            signal.signal(number, handler)
    if request.signal:
        request.obey()
