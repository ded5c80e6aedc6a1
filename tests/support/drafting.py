"""Running a drafter from a test."""

import asyncio

import pytest

from useevents.grounding.backend import DrafterUnavailable
from useevents.grounding.drafter import Drafter

KEY = "sk-test-0123456789"


def draft_all(settings, narrations):
    async def work():
        drafter = Drafter(settings)
        try:
            return await asyncio.gather(*map(drafter.draft, narrations))
        finally:
            await drafter.close()

    return asyncio.run(work())


def draft(settings, narration):
    return draft_all(settings, [narration])[0]


def unavailable(settings, narration):
    with pytest.raises(DrafterUnavailable) as caught:
        draft(settings, narration)
    assert "\n" not in str(caught.value)
    assert KEY not in str(caught.value)
    return caught.value
