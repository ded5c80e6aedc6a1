import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from useevents.training.evaluation.intervals import difference, estimate, tally
from useevents.training.evaluation.metrics import cluster_of, judge, trivial_answer, word_f1
from useevents.training.tasks.examples import Example
from useevents.world.updates import parse_triple

GRAPH = tuple(
    map(
        parse_triple,
        [
            "hall IS_TYPE room",
            "old guard IS_TYPE character",
            "old guard IS_INSIDE hall",
            "axe IS_TYPE object",
            "axe IS_INSIDE hall",
        ],
    )
)
TAKE, LEAVE = "ADD: old guard IS_CARRYING axe", "DEL: axe IS_INSIDE hall"
GET = Example(
    "GameActions", "modify graph after: old guard get axe", f"{TAKE}\n{LEAVE}", "hall", True, True, GRAPH
)


@pytest.mark.parametrize(
    ("answer", "exact", "f1", "parses", "executes"),
    [
        (f"{LEAVE}\n{TAKE}", 1, (4, 4), 1, 1),
        (TAKE, 0, (2, 3), 1, 0),
        (f"ADD: old guard IS_WIELDING axe\n{LEAVE}", 0, (2, 4), 1, 1),
        ("NO_MUTATION", 0, (0, 2), 1, 1),
        ("You take the axe.", 0, (0, 2), 0, 0),
    ],
)
def test_an_update_is_judged_as_a_set_of_lines(answer, exact, f1, parses, executes):
    assert judge(GET, answer) == {
        "exact_match": (exact, 1),
        "triple_f1": f1,
        "parses": (parses, 1),
        "executes": (executes, 1),
        "accepted_accuracy": (exact, 1),
    }


def test_nonsense_is_not_the_right_answer_to_a_refused_action():
    refused = GET._replace(label="NO_MUTATION", accepted=False)
    assert judge(refused, "NO_MUTATION")["refused_accuracy"] == (1, 1)
    assert judge(refused, "")["refused_accuracy"] == (0, 1)


def test_word_f1_ignores_case_punctuation_and_articles():
    assert word_f1("you take an AXE!", "You take the axe.") == 1
    assert word_f1("You you drop it", "You take the axe.") == pytest.approx(2 / 7)
    assert word_f1("", "You take the axe.") == 0


def test_the_trivial_narration_says_the_action_back():
    example = GET._replace(
        task="GameActionsNarration",
        input="Ways out: north.\nnarrate from cook perspective: old guard get axe",
    )
    assert trivial_answer(example) == "You get axe."


def test_one_event_in_many_rooms_is_one_cluster():
    event = GET._replace(task="UseEventActions")
    assert cluster_of(event) == cluster_of(event._replace(room="yard"))
    assert cluster_of(GET) != cluster_of(GET._replace(room="yard"))


def test_perplexity_weights_tokens_not_examples():
    totals = tally([("hall", (1.0, 1)), ("yard", (27.0, 9))])
    assert estimate(totals, exponential=True).value == pytest.approx(math.exp(2.8))


def test_the_interval_agrees_with_scipys_bootstrap():
    random = np.random.default_rng(1)
    tokens = random.integers(5, 60, 50)
    losses = tokens * random.gamma(2, 0.5, 50)
    expected = stats.bootstrap(
        (losses, tokens),
        lambda above, below, axis: above.sum(axis) / below.sum(axis),
        paired=True,
        method="percentile",
        random_state=random,
    ).confidence_interval
    found = estimate(
        {str(room): pair for room, pair in enumerate(zip(losses, tokens, strict=True))}, exponential=False
    )
    assert found.interval == pytest.approx(tuple(expected), rel=0.02)


@given(
    st.lists(st.tuples(st.sampled_from("abcde"), st.tuples(st.integers(0, 9), st.integers(1, 9))), min_size=1)
)
def test_repeating_a_rooms_examples_does_not_narrow_the_interval(observations):
    assert estimate(tally(observations * 4), exponential=False) == estimate(
        tally(observations), exponential=False
    )


def test_pairing_finds_a_small_steady_gap_between_rooms_that_vary_widely():
    worse = {str(room): (room + 0.1, 1.0) for room in range(20)}
    better = {str(room): (room, 1.0) for room in range(20)}
    assert difference(better, worse, exponential=False).interval == pytest.approx((-0.1, -0.1))


def test_a_single_room_gives_no_interval():
    assert estimate({"hall": (3, 4)}, exponential=False).interval is None
