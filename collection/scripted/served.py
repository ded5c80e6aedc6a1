"""A study served by a child process, for the demo and benchmarks."""

import signal
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from useevents.errors import UserError


@contextmanager
def served(folder: Path) -> Iterator["subprocess.Popen[str]"]:
    """Runs `useevents serve` on a free loopback port. Once it is up, `Study.url` is its address."""
    command = [sys.executable, "-P", "-m", "useevents", "serve", str(folder), "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout is not None
            if not server.stdout.readline():
                raise UserError("The study's server did not start; its own message is above.")
            yield server
        finally:
            server.send_signal(signal.SIGTERM)
