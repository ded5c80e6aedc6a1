"""Sharing a long loop among the cores."""

import gc
import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import chain, islice
from typing import TypeVar

from useevents.errors import UserError

MOST_HELPERS = 3
QUEUED_FOR_EACH = 3
MOST_AHEAD = 20
FEWEST_CHUNKS = 5
"""With fewer, the work is done before a helper could start."""

T = TypeVar("T")
R = TypeVar("R")
_helpers = 0


def use_every_core() -> None:
    """For the program alone. A helper imports the main module, and would run a user's script again."""
    global _helpers
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    os.environ["PYTHONSAFEPATH"] = (
        "1"  # Or a helper would take a random.py in the current folder for Python's.
    )
    _helpers = min(cores - 1, MOST_HELPERS)


def chunks(items: Iterable[T], size: int) -> Iterator[list[T]]:
    rest = iter(items)
    while chunk := list(islice(rest, size)):
        yield chunk


def mapped(function: Callable[[T], R], items: Iterable[T], chunk_size: int) -> Iterator[R]:
    """As `map`, with other processes taking some chunks. All that goes in and out must pickle."""
    parts = chunks(items, chunk_size)
    first = list(islice(parts, FEWEST_CHUNKS))
    if not _helpers or len(first) < FEWEST_CHUNKS:
        yield from map(function, chain.from_iterable(chain(first, parts)))
        return
    from concurrent.futures import BrokenExecutor

    try:
        yield from _shared(function, chain(first, parts))
    except BrokenExecutor:
        raise UserError("A helper process was killed, perhaps for want of memory. Run it again.") from None


def _shared(function: Callable[[T], R], parts: Iterable[list[T]]) -> Iterator[R]:
    from concurrent.futures import Future, ProcessPoolExecutor
    from multiprocessing import get_context

    ahead: deque[Future[list[R]]] = deque()
    # Not forked: the caller has threads, and perhaps an open database.
    with ProcessPoolExecutor(_helpers, get_context("spawn"), _start_helper, (gc.get_threshold(),)) as pool:
        for chunk in parts:
            if sum(not one.done() for one in ahead) < QUEUED_FOR_EACH * _helpers:
                with _interrupts_held():
                    ahead.append(pool.submit(_each, function, chunk))
            else:
                ahead.append(own := Future[list[R]]())
                try:
                    own.set_result(_each(function, chunk))
                except Exception as error:  # Raised in its turn, after any that comes before it.
                    own.set_exception(error)
            while ahead and (ahead[0].done() or len(ahead) > MOST_AHEAD):
                yield from ahead.popleft().result()
        while ahead:
            yield from ahead.popleft().result()


def _each(function: Callable[[T], R], chunk: list[T]) -> list[R]:
    return [function(item) for item in chunk]


@contextmanager
def _interrupts_held() -> Iterator[None]:
    """A helper that starts meanwhile inherits this, and so leaves Ctrl-C to its parent."""
    before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _start_helper(threshold: tuple[int, int, int]) -> None:
    from multiprocessing import parent_process

    def end_with_parent() -> None:
        if parent := parent_process():
            parent.join()
            os._exit(1)

    gc.set_threshold(*threshold)
    threading.Thread(target=end_with_parent, daemon=True).start()
