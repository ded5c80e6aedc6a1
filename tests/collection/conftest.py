import pytest

from tests.support.fake_openai import FakeOpenAI
from tests.support.studies import make_study


@pytest.fixture
def study(tmp_path):
    """Wants four normal events."""
    with make_study(tmp_path / "study") as study:
        yield study


@pytest.fixture
def endpoint():
    with FakeOpenAI() as endpoint:
        yield endpoint
