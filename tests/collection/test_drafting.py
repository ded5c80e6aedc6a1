import asyncio

import pytest

from tests.support.fake_openai import COMPLETION_TOKENS, PROMPT_TOKENS
from tests.support.studies import approve_all, configure, do, make_study
from useevents.collection.drafting.queue import draft_all
from useevents.collection.reports.status import study_status
from useevents.collection.store.drafts import draft_of
from useevents.collection.store.ledger import committed_cents
from useevents.errors import UserError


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
    endpoint.script = ["valid", 500]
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
