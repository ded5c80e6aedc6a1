import asyncio

import pytest

from tests.support.fake_openai import COMPLETION_TOKENS, PROMPT_TOKENS
from tests.support.program import refusal, run
from tests.support.studies import approve_all, configure, do, make_study
from useevents.collection.drafting import background
from useevents.collection.drafting.queue import draft_all
from useevents.collection.reports.status import study_status
from useevents.collection.store.drafts import draft_of
from useevents.collection.store.ledger import committed_cents
from useevents.errors import UserError
from useevents.event_files import load_events, save_events
from useevents.grounding.small.built_in import training_events


def narrated(tmp_path, drafter, **tables):
    study = make_study(tmp_path / "study", drafter=drafter, **tables)
    for _ in range(4):
        do(study, "a", "narration")
    approve_all(study)
    return study


def test_each_draft_is_requested_once_and_its_tokens_recorded(tmp_path, endpoint):
    study = narrated(tmp_path, endpoint.settings(concurrency=2))
    assert asyncio.run(draft_all(study)) == {"model": 4}
    assert asyncio.run(draft_all(study)) == {}
    assert len(endpoint.requests) == 4
    assert (draft_of(study, 1).prompt_tokens, draft_of(study, 1).completion_tokens) == (
        PROMPT_TOKENS,
        COMPLETION_TOKENS,
    )


def test_a_failing_endpoint_loses_nothing_and_says_why(tmp_path, endpoint):
    study = narrated(tmp_path, endpoint.settings(concurrency=1))
    endpoint.script = ["valid", 500, 500]
    with pytest.raises(UserError):
        asyncio.run(draft_all(study))
    assert study_status(study)["drafts"] == 1
    assert "500" in study_status(study)["drafter_problem"]
    assert asyncio.run(draft_all(study)) == {"model": 3}
    assert study_status(study)["drafter_problem"] is None


def test_fractions_of_a_cent_add_up_before_they_are_rounded(tmp_path, endpoint):
    study = narrated(tmp_path, endpoint.settings(input_price=3, output_price=0), budget={"cap_cents": 500})
    asyncio.run(draft_all(study))
    assert 4 * PROMPT_TOKENS * 3 / 10_000 == 1.08
    assert committed_cents(study) == 2


def test_no_call_is_made_that_the_budget_might_not_cover(tmp_path, endpoint):
    study = narrated(tmp_path, endpoint.settings(input_price=100, output_price=100), budget={"cap_cents": 5})
    with pytest.raises(UserError, match="budget"):
        asyncio.run(draft_all(study))
    assert not endpoint.requests
    configure(study, budget__cap_cents=100_000)
    assert asyncio.run(draft_all(study)) == {"model": 4}


def test_status_gives_the_share_of_fallbacks(tmp_path, endpoint):
    study = narrated(tmp_path, endpoint.settings(concurrency=1))
    endpoint.script = ["filtered"]
    assert asyncio.run(draft_all(study)) == {"model": 3, "fallback": 1}
    assert (
        "Drafting with fake-model. 4 drafts so far, 25% of them fallbacks."
        in run("status", study.folder).stdout
    )


def in_background(study, watch):
    """Run the server's drafting job until the coroutine ends."""

    async def work():
        job = background.drafting_job(study)

        async def repeat():
            while True:
                await job.run()
                await asyncio.sleep(0.01)

        running = asyncio.create_task(repeat())
        try:
            await asyncio.wait_for(watch(), 120)
        finally:
            running.cancel()
            await job.stop()

    asyncio.run(work())


async def until(condition):
    while not condition():
        await asyncio.sleep(0.02)


@pytest.mark.parametrize(
    ("behaviour", "most_requests", "cause"),
    [("stall", 4 + 1 + 2 + 2, "no draft within"), ("not_json", 13, "no JSON")],
)
def test_faults_that_cost_money_stop_drafting_until_it_is_resumed(
    tmp_path, endpoint, monkeypatch, behaviour, most_requests, cause
):
    monkeypatch.setattr(background, "FIRST_REST_SECONDS", 0.01)
    monkeypatch.setattr(background, "TICK_SECONDS", 0.01)
    timeout = 0.5 if behaviour == "stall" else 60
    settings = endpoint.settings(input_price=1, output_price=1, timeout_seconds=timeout)
    study = narrated(tmp_path, settings, budget={"cap_cents": 500})
    endpoint.default = behaviour

    async def watch():
        await until(lambda: "has stopped" in study.meta("drafter_problem"))
        spent, asked = committed_cents(study), len(endpoint.requests)
        await asyncio.sleep(0.7)
        assert (committed_cents(study), len(endpoint.requests)) == (spent, asked)
        assert 0 < asked <= most_requests
        assert cause in study_status(study)["drafter_problem"]
        assert study_status(study)["drafts"] <= 3
        endpoint.default = "valid"
        await asyncio.to_thread(run, "drafter", "resume", study.folder)
        await until(lambda: study_status(study)["drafts"] == 4)
        assert study_status(study)["drafter_problem"] is None

    in_background(study, watch)


def test_scoring_a_studys_paid_drafter_comes_out_of_its_budget(tmp_path, endpoint):
    paid = endpoint.settings(input_price=10, output_price=0)
    study = make_study(tmp_path / "study", drafter=paid, budget={"cap_cents": 5000})
    events = training_events("full")[:10]
    save_events(events, tmp_path / "events.jsonl")
    command = ["drafter", "score", tmp_path / "events.jsonl", "--study", study.folder, "-o"]
    printed = run(*command, tmp_path / "drafts.jsonl").stdout
    assert "objects unchanged" in printed
    assert "Cost 0.0900" in printed
    assert committed_cents(study) == 9
    drafts = list(load_events(tmp_path / "drafts.jsonl"))
    assert [(each.id, each.narration) for each in drafts] == [(each.id, each.narration) for each in events]
    assert all(" works at the " in each.external for each in drafts)
    assert "would replace" in refusal(*command, tmp_path / "events.jsonl")
