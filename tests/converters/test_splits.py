import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.raw_events import left, pair_event, raw_event
from useevents.converters.cleanup import clean_record
from useevents.converters.splits import Cast, split_events, split_indices
from useevents.errors import UserError


def split_pairs(pairs, seed=0):
    casts = [Cast(str(number), tuple(sorted(map(str, pair))), ()) for number, pair in enumerate(pairs)]
    return {name: [casts[i].pair for i in indices] for name, indices in split_indices(casts, seed).items()}


def objects(pairs):
    return {name for pair in pairs for name in pair}


def long_tailed_pairs(count):
    """A pool object with an invented one, of which a few are common and most are rare."""
    rng = random.Random(1)
    invented = rng.choices(range(6000), [1 / rank for rank in range(1, 6001)], k=count)
    return [(rng.randrange(3462), other) for other in invented]


def test_a_full_size_study_has_500_in_each_held_out_split():
    splits = split_pairs(long_tailed_pairs(10_000))
    seen = objects(splits["train"])
    assert [len(splits[name]) for name in ("valid", "test", "unseen")] == [500, 500, 500]
    assert not objects(splits["unseen"]) & seen
    assert len(splits["partly_unseen"]) < 800  # Holding out the rarest pairs first leaves over 1,000.
    assert all(len(set(pair) & seen) == 1 for pair in splits["partly_unseen"])
    assert not set(splits["train"]) & {*splits["valid"], *splits["test"]}


def test_sizes_scale_down():
    splits = split_pairs(long_tailed_pairs(1000))
    assert [len(splits[name]) for name in ("valid", "test", "unseen")] == [50, 50, 50]


def test_a_small_pool_with_invented_partners_wastes_nothing():
    splits = split_pairs([(number % 150, f"new{number}") for number in range(10_000)])
    assert [len(pairs) for pairs in splits.values()] == [8500, 500, 500, 500, 0]


def test_train_survives_when_every_event_shares_an_object():
    splits = split_pairs([("knife", number) for number in range(100)])
    assert [len(pairs) for pairs in splits.values()] == [90, 5, 5, 0, 0]


@given(st.lists(st.tuples(st.integers(0, 25), st.integers(0, 40)), min_size=10, max_size=90), st.randoms())
def test_nothing_is_dropped_doubled_or_leaked_in_any_order(pairs, rng):
    events = [pair_event(number, f"x{a}", f"x{b}") for number, (a, b) in enumerate(pairs)]
    splits = split_events(events, 3)
    names = {key: {t.name for e in split for t in (e.primary, e.secondary)} for key, split in splits.items()}
    assert sorted(event.id for split in splits.values() for event in split) == sorted(e.id for e in events)
    assert not names["unseen"] & names["train"]
    assert splits["train"]
    assert split_events(rng.sample(events, len(events)), 3) == splits


def test_the_seed_changes_the_splits():
    pairs = long_tailed_pairs(400)
    assert split_pairs(pairs, 1)["test"] != split_pairs(pairs, 2)["test"]


def test_another_spelling_does_not_make_an_object_unseen():
    spellings = ["fire pit", "The Fire Pits", "firepit", "a fire-pit"]
    events = [pair_event(n, spellings[n] if n < 4 else "FIRE PIT", f"x{n}") for n in range(20)]
    assert not split_events(events, 0)["unseen"]


def test_an_object_that_an_event_makes_is_not_unseen():
    events = [pair_event(n, "saw", f"x{n}") for n in range(18)] + [pair_event(18, "plank", "nail")]
    assert split_events(events, 0)["unseen"] == events[-1:]
    events.append(clean_record(raw_event("saw", "log", [left("plank")], id="maker")))
    assert not split_events(events, 0)["unseen"]


def test_a_repeated_id_is_refused():
    with pytest.raises(UserError, match="'e1'"):
        split_events([pair_event(1, "a", "b"), pair_event(1, "c", "d")], 0)
