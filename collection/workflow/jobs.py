"""Background work, which the server runs for as long as it is up."""

from collections.abc import Awaitable, Callable
from typing import NamedTuple


class Job(NamedTuple):
    """`run` is called over and over, with a rest of `seconds` between. `stop` is called once, at the end."""

    seconds: float
    run: Callable[[], Awaitable[None]]
    stop: Callable[[], Awaitable[None]] | None = None
