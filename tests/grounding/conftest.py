import pytest

from tests.support.fake_openai import FakeOpenAI
from useevents.events import Narration, Thing


@pytest.fixture
def narration():
    return Narration(
        kind="normal",
        primary=Thing(name="awl", description="A sharp awl."),
        secondary=Thing(name="belt", description="A leather belt."),
        phrase="pierce the belt with the awl",
        narration="You punch a new hole in the belt.",
    )


@pytest.fixture
def endpoint():
    with FakeOpenAI() as endpoint:
        yield endpoint
