"""Sharing a long loop among the cores."""

import atexit
import gc
import os
import signal
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias, TypeVar

from useevents.errors import UserError

if TYPE_CHECKING:
    from concurrent.futures import ProcessPoolExecutor

MOST_HELPERS = 3
QUEUED_FOR_EACH = 4
MOST_AHEAD = 20
FEWEST_CHUNKS = 5
"""With fewer, the work is done before a helper could start."""
_LARGE_BYTES = 1 << 20
_OBJECTS_BETWEEN_RARE_COLLECTIONS = 2_000_000

T = TypeVar("T")
R = TypeVar("R")
Started: TypeAlias = "ProcessPoolExecutor | None"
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


@contextmanager
def head_start(function: Callable[..., object], source: Path | None) -> Iterator[Started]:
    """If `source` is large, helpers that import `function` while the caller reads it."""
    if not (_helpers and source and source.is_file() and source.stat().st_size > _LARGE_BYTES):
        yield None
        return
    with _pool(None) as pool:
        with _interrupts_held():
            for _ in range(_helpers):
                pool.submit(callable, function)
        yield pool


def mapped(
    function: Callable[[T], R], items: Iterable[T], chunk_size: int, started: Started = None
) -> Iterator[R]:
    """As `map`, with other processes taking some chunks. All that goes in and out must pickle."""
    parts = chunks(items, chunk_size)
    first = list(islice(parts, FEWEST_CHUNKS))
    if not _helpers or len(first) < FEWEST_CHUNKS:
        yield from map(function, chain.from_iterable(chain(first, parts)))
        return
    yield from _shared(function, chain(first, parts), started)


@contextmanager
def meanwhile(
    function: Callable[[T], R], jobs: Sequence[T], started: Started = None, *, share: bool = True
) -> Iterator[Iterator[R]]:
    """As `map`, for a few long jobs that helpers start on while the caller does other work.

    The caller takes those that are left when it asks for the results.
    """
    if not (_helpers and share):
        yield map(function, jobs)
        return
    from concurrent.futures import ThreadPoolExecutor
    from multiprocessing import active_children

    def elsewhere(job: T) -> R:
        with _interrupts_held():
            future = pool.submit(function, job)
        return future.result()

    def results() -> Iterator[R]:
        own: dict[int, R] = {}
        for at, future in enumerate(futures):
            for later in range(at, len(jobs)):
                if not future.done() and later not in own and futures[later].cancel():
                    own[later] = function(jobs[later])
            if at not in own and isinstance(future.exception(), RecursionError):  # Too deep to pickle.
                own[at] = function(jobs[at])
            yield own.pop(at) if at in own else future.result()

    # A process pool would queue jobs ahead, and those cannot be taken back.
    with _pool(started) as pool, ThreadPoolExecutor(_helpers) as dealers:
        futures = [dealers.submit(elsewhere, job) for job in jobs]
        try:
            yield results()
        except BaseException:
            dealers.shutdown(wait=False, cancel_futures=True)
            # One that is only now starting is met on a later round.
            while not all(future.done() for future in futures):
                for helper in active_children():
                    helper.kill()
                time.sleep(0.01)
            raise


@contextmanager
def rare_collections() -> Iterator[None]:
    """For work that keeps many objects and leaves few cycles. Helpers that start meanwhile follow suit."""
    before = gc.get_threshold()
    gc.set_threshold(max(before[0], _OBJECTS_BETWEEN_RARE_COLLECTIONS))
    try:
        yield
    finally:
        if not gc.get_freeze_count():  # This makes them all old, or the next collection would scan them.
            gc.freeze()
            gc.unfreeze()
        gc.set_threshold(*before)


@contextmanager
def _pool(started: Started) -> Iterator["ProcessPoolExecutor"]:
    from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
    from multiprocessing import get_context

    # Not forked: the caller has threads, and perhaps an open database.
    pool = started or ProcessPoolExecutor(
        _helpers, get_context("spawn"), _start_helper, (gc.get_threshold(),)
    )
    try:
        with pool:
            yield pool
    except BrokenExecutor:
        raise UserError("A helper process was killed, perhaps for want of memory. Run it again.") from None


def _shared(function: Callable[[T], R], parts: Iterable[list[T]], started: Started) -> Iterator[R]:
    from concurrent.futures import Future

    ahead: deque[Future[list[R]]] = deque()
    with _pool(started) as pool:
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
    atexit.register(os._exit, 0)  # Or its parent would wait while it frees each object.
    threading.Thread(target=end_with_parent, daemon=True).start()
