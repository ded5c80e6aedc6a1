from decimal import Decimal

import pytest
from pydantic import ValidationError

from useevents.grounding.settings import DrafterSettings

PAID = {"backend": "openai", "model": "m", "input_price": 0.15, "output_price": 0.6}


def test_the_default_is_local_and_free():
    assert DrafterSettings().backend == "local"
    assert DrafterSettings().cost(10**6, 10**6) == 0


def test_cost_is_exact():
    assert DrafterSettings(**PAID).cost(2000, 100) == Decimal("0.00036")


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        ({"modle": "m"}, "modle"),
        ({"base_url": "http://localhost:8000/v1"}, 'need backend = "openai"'),
        ({"backend": "openai"}, "needs a model"),
        ({"backend": "openai", "model": "m"}, "set input_price and output_price"),
        (PAID | {"base_url": "localhost:8000"}, "whole address"),
        (PAID | {"base_url": "http://me:sk-secret@localhost/v1"}, "password"),
        (PAID | {"api_key_env": "sk-secret"}, "not the key itself"),
        (PAID | {"request_fields": {"n": 5}}, "leave out n"),
        ({"reasoning_effort": "low"}, "need backend"),
        (PAID | {"api_key": "sk-secret"}, "api_key"),
        (PAID | {"input_price": float("nan")}, "input_price"),
    ],
)
def test_a_mistake_is_named_without_repeating_a_key(table, cause):
    with pytest.raises(ValidationError, match=cause) as caught:
        DrafterSettings(**table)
    assert "sk-secret" not in str(caught.value)
