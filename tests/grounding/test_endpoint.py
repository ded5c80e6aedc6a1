import asyncio
import json
import subprocess
import sys

import jsonschema
import pytest

from tests.support.drafting import KEY, draft, draft_all, unavailable
from tests.support.fake_openai import COMPLETION_TOKENS, PROMPT_TOKENS, FakeOpenAI, valid_reply
from useevents.events import KINDS, MAX_NAME, Thing, assemble_event
from useevents.grounding.backend import DrafterUnavailable
from useevents.grounding.chat.prompt import most_prompt_tokens
from useevents.grounding.drafter import Drafter, unchanged_grounding
from useevents.world.simulation import execution_problems

BAD_REPLIES = ["refuse", "cut_off", "not_json", "not_executable"]


@pytest.mark.parametrize("kind", KINDS)
def test_one_structured_call_drafts_an_event(endpoint, narration, kind):
    result = draft(endpoint.settings(), narration.model_copy(update={"kind": kind}))
    assert (result.fallback, result.attempts, result.model) == (False, 1, "fake-model")
    assert (result.prompt_tokens, result.completion_tokens) == (PROMPT_TOKENS, COMPLETION_TOKENS)
    assert result.grounding.external == "{actor} works at the belt with the awl."
    assert (result.grounding.final is None) == (kind != "normal")
    [request] = endpoint.requests
    schema = request["response_format"]["json_schema"]["schema"]
    jsonschema.validate(valid_reply(endpoint.questions[0]), schema)
    for part in [schema, *schema.get("$defs", {}).values()]:  # What OpenAI's strict mode demands.
        assert part["additionalProperties"] is False
        assert part["required"] == list(part["properties"])


@pytest.mark.parametrize("behaviour", BAD_REPLIES)
def test_a_bad_reply_is_retried_and_its_tokens_count(endpoint, narration, behaviour):
    endpoint.script = [behaviour]
    result = draft(endpoint.settings(), narration)
    assert (result.fallback, result.attempts, result.prompt_tokens) == (False, 2, 2 * PROMPT_TOKENS)


@pytest.mark.parametrize("behaviour", BAD_REPLIES)
def test_bad_replies_end_in_the_marked_fallback(endpoint, narration, behaviour):
    endpoint.default = behaviour
    result = draft(endpoint.settings(attempts=2), narration)
    assert (result.fallback, result.attempts, len(endpoint.requests)) == (True, 2, 2)
    assert result.grounding == unchanged_grounding(narration)
    assert result.cause


@pytest.mark.parametrize("kind", KINDS)
def test_the_fallback_executes(narration, kind):
    twin = Thing(name="x" * MAX_NAME)
    narration = narration.model_copy(update={"kind": kind, "primary": twin, "secondary": twin})
    assert execution_problems(assemble_event("e", narration, unchanged_grounding(narration))) == []


def test_a_retry_says_what_was_wrong(endpoint, narration):
    nameless = {"observer": "You hum.", "held": "both"}
    endpoint.script = ["not_executable", "valid", nameless]
    draft(endpoint.settings(), narration)
    draft(endpoint.settings(), narration.model_copy(update={"kind": "boring"}))
    first, cycle, _, no_actor = (question.get("mistake_to_avoid") for question in endpoint.questions)
    assert first is None
    assert "awl" in cycle
    assert "{actor}" in no_actor


def test_rate_limits_and_server_errors_are_waited_out(endpoint, narration):
    endpoint.script = [429, 503]
    result = draft(endpoint.settings(connection_retries=2), narration)
    assert (result.fallback, result.attempts, result.prompt_tokens) == (False, 1, PROMPT_TOKENS)


@pytest.mark.parametrize(
    ("behaviour", "advice"),
    [(400, "JSON-schema"), (404, "fake-model"), (429, "quota"), (500, "HTTP 500"), ("web_page", "base_url")],
)
def test_a_failing_endpoint_gives_no_draft_but_reports_tokens(
    endpoint, narration, monkeypatch, behaviour, advice
):
    monkeypatch.setenv("DRAFT_KEY", KEY)
    endpoint.script, endpoint.default = ["cut_off"], behaviour
    error = unavailable(endpoint.settings(api_key_env="DRAFT_KEY"), narration)
    assert advice in str(error)
    assert error.tokens == (PROMPT_TOKENS, COMPLETION_TOKENS)


def test_drafting_resumes_when_a_dead_endpoint_returns(narration):
    with FakeOpenAI() as dead:
        drafter = Drafter(dead.settings())

    async def work():
        with pytest.raises(DrafterUnavailable, match="Cannot reach"):
            await drafter.draft(narration)
        with FakeOpenAI(port=dead.port):
            assert not (await drafter.draft(narration)).fallback
        await drafter.close()

    asyncio.run(work())


def test_a_stalled_request_is_not_repeated_and_is_charged_in_full(endpoint, narration):
    endpoint.default = "stall"
    settings = endpoint.settings(timeout_seconds=1, connection_retries=3, attempts=1)
    error = unavailable(settings, narration)
    assert "timeout_seconds" in str(error)
    assert [question["primary"]["name"] for question in endpoint.questions] == ["awl", "apple"]
    assert error.tokens == Drafter(settings).most_tokens(narration)


def test_a_request_that_is_taken_and_then_cut_off_is_charged_in_full_and_not_repeated(endpoint, narration):
    endpoint.default = "hang_up"
    error = unavailable(settings := endpoint.settings(attempts=1, connection_retries=3), narration)
    assert "closed the connection" in str(error)
    assert [question["primary"]["name"] for question in endpoint.questions] == ["awl", "apple"]
    assert error.tokens == Drafter(settings).most_tokens(narration)


def test_a_reply_without_usage_is_charged_in_full(endpoint, narration):
    endpoint.default = "no_usage"
    settings = endpoint.settings(attempts=1)
    result = draft(settings, narration)
    assert result.tokens == (most_prompt_tokens(narration), settings.max_tokens)


def test_the_reservation_covers_every_byte_sent(endpoint, narration):
    endpoint.script = [500, "valid"] * 3
    narration = narration.model_copy(update={"narration": "You <🔥> " * 300})
    draft(endpoint.settings(), narration)
    most_prompt, most_completion = Drafter(endpoint.settings()).most_tokens(narration)
    texts = [turn["content"] for request in endpoint.requests for turn in request["messages"]]
    texts += [json.dumps(request["response_format"]) for request in endpoint.requests]
    assert len("".join(texts).encode()) <= most_prompt
    assert sum(request["max_tokens"] for request in endpoint.requests) == most_completion


def test_the_key_comes_from_the_named_variable(narration, monkeypatch):
    with FakeOpenAI(key="right") as endpoint:
        settings = endpoint.settings(api_key_env="DRAFT_KEY")
        assert "DRAFT_KEY holds no key" in str(unavailable(settings, narration))
        monkeypatch.setenv("DRAFT_KEY", KEY)
        assert "refused the key (HTTP 401): check DRAFT_KEY" in str(unavailable(settings, narration))
        monkeypatch.setenv("DRAFT_KEY", "right\n")
        assert not draft(settings, narration).fallback


def test_the_openai_key_goes_to_no_other_endpoint(endpoint, narration, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    draft(endpoint.settings(), narration)
    assert endpoint.authorizations == ["Bearer none"]


def test_concurrency_is_used_and_bounded(narration):
    with FakeOpenAI(delay=0.3) as endpoint:
        draft_all(endpoint.settings(concurrency=3), [narration] * 9)
    assert endpoint.most_at_once == 3


def test_importing_the_drafter_is_light():
    code = "import sys, useevents.grounding.drafter; print({'torch', 'openai'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
