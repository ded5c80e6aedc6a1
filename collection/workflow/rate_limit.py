"""A limit on how often one caller may ask."""

import time
from collections import OrderedDict

from useevents.collection.workflow.refusal import Refusal

BURST_REQUESTS = 200
REQUESTS_PER_SECOND = 50
MAX_TRACKED_CALLERS = 20_000


class RateLimit:
    """A token bucket for each caller. Callers are links, since behind a proxy everyone has one address."""

    def __init__(self) -> None:
        self._buckets: OrderedDict[object, tuple[float, float]] = OrderedDict()

    def spend(self, caller: object) -> None:
        now = time.monotonic()
        tokens, then = self._buckets.pop(caller, (BURST_REQUESTS, now))
        tokens = min(BURST_REQUESTS, tokens + (now - then) * REQUESTS_PER_SECOND)
        self._buckets[caller] = (tokens - 1 if tokens >= 1 else tokens, now)
        if len(self._buckets) > MAX_TRACKED_CALLERS:
            self._buckets.popitem(last=False)
        if tokens < 1:
            raise Refusal("too_frequent", "Too many requests", "Please wait a moment.", 429, temporary=True)
