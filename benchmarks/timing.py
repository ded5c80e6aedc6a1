"""Timing the program as a user at a terminal sees it."""

import compileall
import os
import pty
import signal
import subprocess
import time
from contextlib import suppress
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from tests.support.program import PROGRAM

ROOT = Path(__file__).parents[1]
TERMINAL = {"COLUMNS": "100", "LINES": "40", "TERM": "xterm"}


class Taken(NamedTuple):
    seconds: float
    cpu_seconds: float
    silent_seconds: float = 0
    """The longest that the terminal stayed as it was."""
    peak_mb: int = 0


def compile_sources() -> None:
    """As installing does."""
    for folder in ("useevents", "collection", "converters", "frontends", "grounding", "training"):
        compileall.compile_dir(ROOT / folder, quiet=1)


def time_command(arguments, *, to_file=False, until_ready=False) -> Taken:
    """A server is ready once it prints its address."""
    screen, terminal = pty.openpty()
    moments, shown = [time.perf_counter()], b""
    process = subprocess.Popen(
        [*PROGRAM, *map(str, arguments)],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL if to_file else terminal,
        stderr=terminal,
        env=os.environ | TERMINAL,
    )
    os.close(terminal)
    is_ready = False
    with suppress(OSError):  # Linux's way of saying that the command has closed the terminal.
        while not is_ready and (text := os.read(screen, 1 << 16)):
            moments.append(time.perf_counter())
            shown = shown[-4000:] + text
            is_ready = until_ready and b"http://" in shown
    if is_ready:
        process.send_signal(signal.SIGKILL)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = status
    moments.append(time.perf_counter())
    os.close(screen)
    assert is_ready or status == 0, f"{arguments}\n{shown.decode(errors='replace')}"
    silence = max(later - earlier for earlier, later in pairwise(moments))
    return Taken(moments[-1] - moments[0], usage.ru_utime + usage.ru_stime, silence, usage.ru_maxrss // 1024)
