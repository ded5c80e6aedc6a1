"""The local back end, with the smallest real model."""

import asyncio
import os
import signal
import subprocess
import sys

import psutil
import pytest

from useevents.events import assemble_event
from useevents.grounding.backend import DrafterUnavailable
from useevents.grounding.drafter import Drafter
from useevents.grounding.settings import DrafterSettings
from useevents.world.simulation import execution_problems

SMALLEST = "HuggingFaceTB/SmolLM2-135M-Instruct"
PARENT = f"""
import asyncio, signal
from useevents.grounding.drafter import Drafter
from useevents.grounding.drafter import DrafterSettings
from useevents.grounding.chat.prompt import examples

async def main():
    signal.signal(signal.SIGINT, lambda *_: print("interrupted", flush=True))
    draft = asyncio.create_task(Drafter(DrafterSettings(model="{SMALLEST}")).draft(examples()[0].narration))
    await asyncio.sleep(0.5)
    print("started", flush=True)
    await draft

asyncio.run(main())
"""


def model_processes():
    children = (child for child in psutil.Process().children() if child.status() != psutil.STATUS_ZOMBIE)
    return [child for child in children if "useevents.grounding.local_child" in child.cmdline()]


async def started():
    while not (found := model_processes()):
        await asyncio.sleep(0.02)
    return found[0]


def test_a_real_model_drafts_events_that_execute_at_low_priority(narration):
    narrations = [narration, narration.model_copy(update={"kind": "failed"})]

    async def work():
        drafter = Drafter(DrafterSettings(model=SMALLEST))
        assert not model_processes()
        try:
            drafts = await asyncio.gather(*map(drafter.draft, narrations))
            [child] = model_processes()
            assert child.nice() == min(19, psutil.Process().nice() + 5)
            return drafts, drafter.most_tokens(narration)
        finally:
            await drafter.close()

    drafts, (most_prompt, most_completion) = asyncio.run(work())
    for each, draft in zip(narrations, drafts, strict=True):
        assert not draft.fallback
        assert draft.grounding.external.startswith("{actor} ")
        assert "belt" in draft.grounding.external
        assert (draft.grounding.final is None) == (each.kind == "failed")
        assert execution_problems(assemble_event("e", each, draft.grounding)) == []
        assert 0 < draft.prompt_tokens <= most_prompt
        assert 0 < draft.completion_tokens <= most_completion


def test_a_missing_model_is_named(narration, tmp_path):
    async def work():
        drafter = Drafter(DrafterSettings(model=str(tmp_path / "absent")))
        with pytest.raises(DrafterUnavailable, match=r"absent.*check model under \[drafter\]"):
            await drafter.draft(narration)
        await drafter.close()

    asyncio.run(work())


def test_a_killed_child_is_replaced_and_close_ends_it(narration):
    async def work():
        drafter = Drafter(DrafterSettings(model=SMALLEST))
        draft = asyncio.create_task(drafter.draft(narration))
        (await started()).kill()
        with pytest.raises(DrafterUnavailable, match="status -9"):
            await draft
        draft = asyncio.create_task(drafter.draft(narration))
        await started()
        await drafter.close()
        for late in (draft, drafter.draft(narration)):
            with pytest.raises(DrafterUnavailable, match="closed"):
                await late
        assert not model_processes()

    asyncio.run(work())


def test_the_child_ignores_ctrl_c_and_ends_with_its_parent():
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    parent = subprocess.Popen([sys.executable, "-c", PARENT], process_group=0, **pipes)
    try:
        assert parent.stdout.readline() == "started\n"
        [child] = psutil.Process(parent.pid).children()
        os.killpg(parent.pid, signal.SIGINT)
        assert parent.stdout.readline() == "interrupted\n"
        assert not psutil.wait_procs([child], timeout=0.5)[0]
    finally:
        parent.kill()
    # The child shares this standard error, which ends only when both have.
    assert parent.communicate(timeout=15) == ("", "")
