"""Progress and notices, always on standard error so that standard output stays data."""

import shutil
import sys
import threading
import time
from collections.abc import Iterable, Iterator, Sized
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

if TYPE_CHECKING:
    from rich.progress import Progress

QUIET_SECONDS = 0.7
REDRAW_SECONDS = 0.25
_COUNTED_TOGETHER = 200
T = TypeVar("T")


@dataclass
class _Step:
    description: str
    total: int | None = None
    done: int = 0

    def __str__(self) -> str:
        of = "" if self.total is None else f" of {self.total:,}"
        return self.description + (f": {self.done:,}{of}" if self.done else "")


class _StatusLine:
    """The terminal's last line. Not rich's, which takes a tenth of a second to import."""

    def __init__(self) -> None:
        self.steps: list[_Step | None] = []
        """The last is shown. None leaves the terminal to something else."""
        self.lock = threading.RLock()
        self._width = 0

    def draw(self, text: str = "") -> None:
        with self.lock:
            if text or self._width:
                text = text[: shutil.get_terminal_size().columns - 1]
                print(f"\r{text.ljust(self._width)}\r", end="", file=sys.stderr, flush=True)
                self._width = len(text)

    def redraw_until(self, finished: threading.Event) -> None:
        started = time.monotonic()
        finished.wait(QUIET_SECONDS - REDRAW_SECONDS)
        while not finished.wait(REDRAW_SECONDS):
            with self.lock:
                if self.steps and (step := self.steps[-1]):
                    self.draw(f"{step} ({time.monotonic() - started:.0f} s)")

    @contextmanager
    def showing(self, step: _Step | None) -> Iterator[None]:
        with self.lock:
            self.draw()
            self.steps.append(step)
        try:
            yield
        finally:
            with self.lock:
                self.steps.pop()
                self.draw()


_LINE = _StatusLine()


def note(message: str) -> None:
    with _LINE.lock:
        _LINE.draw()
        print(message, file=sys.stderr, flush=True)


@contextmanager
def working(description: str) -> Iterator[None]:
    """On a terminal, say what is going on, unless it is soon over. Inside, write only through `note`."""
    finished = threading.Event()
    if not _LINE.steps and sys.stderr.isatty():
        threading.Thread(target=_LINE.redraw_until, args=[finished], daemon=True).start()
    try:
        with _LINE.showing(_Step(description)):
            yield
    finally:
        finished.set()


def tracked(items: Iterable[T], description: str, total: int | None = None) -> Iterator[T]:
    """`items`, counted on the line of the `working` around them, if there is one."""
    if not _LINE.steps or (step := _LINE.steps[-1]) is None:
        yield from items
        return
    before = vars(step).copy()
    step.description, step.done, step.total = (
        description,
        0,
        len(items) if isinstance(items, Sized) else total,
    )
    for item in items:
        yield item
        step.done += 1
    vars(step).update(before)


@contextmanager
def terminal_to_itself() -> Iterator[None]:
    """For a question or a bar inside `working`."""
    with _LINE.showing(None):
        yield


@contextmanager
def progress_bar() -> Iterator["Progress"]:
    """With the time that is left, for work that takes minutes."""
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn

    columns = TextColumn("{task.description}", markup=False), BarColumn(), MofNCompleteColumn()
    bar = Progress(*columns, TimeRemainingColumn(), console=Console(stderr=True), redirect_stdout=False)
    with terminal_to_itself(), bar:
        yield bar


class SharedCount:
    """Call it for each thing done, in any process. The count is the size of a file."""

    def __init__(self, path: Path) -> None:
        self._path, self._unsaved = path, 0

    def __reduce__(self) -> tuple[type, tuple[Path]]:
        return SharedCount, (self._path,)

    def __call__(self) -> None:
        self._unsaved += 1
        if self._unsaved == _COUNTED_TOGETHER:
            self.flush()

    def flush(self) -> None:
        with self._path.open("ab") as file:
            file.write(bytes(self._unsaved))
        self._unsaved = 0


@contextmanager
def shared_bar(description: str, total: int, path: Path) -> Iterator[SharedCount]:
    """A `progress_bar` for work in several processes. `path` names a new scratch file."""
    count, finished = SharedCount(path), threading.Event()
    count.flush()
    with progress_bar() as bar:
        task = bar.add_task(description, total=total)

        def follow() -> None:
            while not finished.wait(REDRAW_SECONDS):
                bar.update(task, completed=path.stat().st_size)

        (follower := threading.Thread(target=follow, daemon=True)).start()
        try:
            yield count
        finally:
            finished.set()
            follower.join()
        count.flush()
        bar.update(task, completed=path.stat().st_size)
