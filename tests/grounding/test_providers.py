"""Endpoints as real providers answer."""

import json

import pytest

from tests.support.drafting import draft, draft_all, unavailable
from tests.support.fake_openai import COMPLETION_TOKENS, PROMPT_TOKENS
from useevents.grounding.backend import RepliesUnusable
from useevents.grounding.drafter import LONGEST_RUN, SUSPICIOUS_RUN

FLAGGED = {"error": {"code": 403, "message": "No.", "metadata": {"reasons": ["gore"], "flagged_input": "…"}}}
FAILED_CHOICE = {"choices": [{"message": {"content": '{"obs'}, "finish_reason": "error"}]}


def only_when(word, behaviour):
    return lambda request, _: behaviour if word in request["messages"][-1]["content"] else "valid"


def saying(wrap):
    def behaviour(request, completion):
        message = completion["choices"][0]["message"]
        message["content"] = wrap(message["content"])
        return 200, completion

    return behaviour


@pytest.mark.parametrize(
    "fault",
    [
        (403, FLAGGED),
        (200, FLAGGED),
        (200, FAILED_CHOICE),
        400,
        403,
        413,
        500,
        "filtered",
        "refuse",
        "not_json",
    ],
    ids=str,
)
def test_ten_narrations_that_fail_do_not_stop_the_other_twenty(endpoint, narration, fault):
    endpoint.default = only_when("gory", fault)
    gory = narration.model_copy(update={"narration": "You do something gory."})
    drafts = draft_all(endpoint.settings(), [gory] * 10 + [narration] * 20)
    assert [each.fallback for each in drafts] == [True] * 10 + [False] * 20
    assert all(each.cause and "the key" not in each.cause for each in drafts[:10])


def test_a_narration_that_always_stalls_is_given_up(endpoint, narration):
    endpoint.default = only_when("awl", "stall")
    assert "no draft within" in draft(endpoint.settings(timeout_seconds=2, attempts=1), narration).cause


def test_a_moderated_narration_is_sent_once(endpoint, narration):
    endpoint.default = (403, FLAGGED)
    assert "turned the narration away" in draft(endpoint.settings(), narration).cause
    assert len(endpoint.requests) == 1


@pytest.mark.parametrize(
    ("behaviour", "cause"),
    [("not_json", "no JSON"), ("cut_off", "reasoning_effort"), ((403, FLAGGED), "turned the narration away")],
)
def test_a_short_run_of_unusable_replies_stops_drafting_and_names_the_cause(
    endpoint, narration, behaviour, cause
):
    endpoint.default = behaviour
    settings = endpoint.settings(concurrency=1)
    with pytest.raises(RepliesUnusable, match=cause):
        draft_all(settings, [narration] * (SUSPICIOUS_RUN + 1))
    assert len(endpoint.requests) <= (SUSPICIOUS_RUN + 1) * settings.attempts + 1


def test_a_model_that_manages_only_the_harmless_narration_is_stopped_too(endpoint, narration):
    endpoint.default = only_when("awl", "cut_off")
    with pytest.raises(RepliesUnusable):
        draft_all(endpoint.settings(attempts=1), [narration] * (LONGEST_RUN + 1))


@pytest.mark.parametrize(
    "wrap",
    [
        lambda reply: f"```json\n{reply}\n```",
        lambda reply: f'<think>Say {{actor}}. Perhaps {{"observer": "{{actor}} hums."}}?</think>\n{reply}',
        lambda reply: f"Here it is: {json.dumps(json.loads(reply), indent=2)} Anything else?",
        lambda reply: json.dumps({"grounding": json.loads(reply) | {"confidence": 1}}),
        lambda reply: [{"type": "text", "text": reply[:9]}, {"type": "text", "text": reply[9:]}],
        lambda reply: [{"type": "thinking", "thinking": [{"text": "Hm"}]}, {"type": "text", "text": reply}],
    ],
)
def test_a_valid_answer_is_found_however_it_is_wrapped(endpoint, narration, wrap):
    plain = draft(endpoint.settings(), narration)
    endpoint.default = saying(wrap)
    assert draft(endpoint.settings(), narration) == plain


@pytest.mark.parametrize(
    ("usage", "charged"),
    [
        ({"prompt_tokens": 900, "completion_tokens": 120}, (900, 120)),
        ({"prompt_tokens": 900, "completion_tokens": 120, "total_tokens": 1500}, (900, 600)),
        ({"prompt_tokens": 900, "completion_tokens": None, "total_tokens": 1000}, (900, 100)),
        ({"completion_tokens": 120, "total_tokens": 1020}, (900, 120)),
        ({"prompt_tokens": 900}, (900, 2000)),
        ({"total_tokens": 1020}, (0, 1020)),
    ],
)
def test_tokens_are_charged_from_what_usage_there_is(endpoint, narration, usage, charged):
    endpoint.default = lambda request, completion: (200, completion | {"usage": usage})
    result = draft(endpoint.settings(), narration)
    assert (result.fallback, result.tokens) == (False, charged)


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ({"error": {"code": 502, "message": "Upstream is down"}}, "HTTP 502 (Upstream is down)"),
        ({"error": {"code": 402, "message": "No credit"}}, "quota"),
        ({"error": "Overloaded"}, "Overloaded"),
        (FAILED_CHOICE, "the model failed"),
    ],
)
def test_a_failure_under_http_200_is_a_failure(endpoint, narration, body, cause):
    endpoint.default = (200, body)
    message = str(unavailable(endpoint.settings(), narration))
    assert cause in message
    assert "base_url" not in message


def test_one_failure_under_http_200_leaves_no_fallback_and_is_charged(endpoint, narration):
    endpoint.script = [(200, FAILED_CHOICE | {"usage": {"prompt_tokens": 7, "completion_tokens": 3}})]
    result = draft(endpoint.settings(), narration)
    assert (result.fallback, result.tokens) == (False, (7 + 2 * PROMPT_TOKENS, 3 + 2 * COMPLETION_TOKENS))


@pytest.mark.parametrize(
    ("refused", "error", "used"),
    [
        ("max_completion_tokens", (422, {"message": {"detail": "max_completion_tokens"}}), "max_tokens"),
        (
            "max_tokens",
            (400, {"error": {"message": "Use 'max_completion_tokens'."}}),
            "max_completion_tokens",
        ),
    ],
)
def test_the_limit_is_sent_under_the_name_that_the_server_takes(endpoint, narration, refused, error, used):
    endpoint.default = lambda request, _: error if refused in request else "valid"
    drafts = draft_all(endpoint.settings(max_tokens=300, concurrency=1), [narration] * 2)
    assert [(each.fallback, each.attempts) for each in drafts] == [(False, 1)] * 2
    assert [request[used] for request in endpoint.requests[-2:]] == [300, 300]


def test_the_studys_request_fields_are_sent(endpoint, narration):
    fields = {"temperature": 0, "chat_template_kwargs": {"enable_thinking": False}}
    draft(endpoint.settings(reasoning_effort="low", request_fields=fields), narration)
    assert endpoint.requests[0].items() >= (fields | {"reasoning_effort": "low"}).items()
