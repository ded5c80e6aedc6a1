import hashlib
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.raw_events import left, pair_event, raw_event
from useevents.converters.cleanup import clean_record
from useevents.converters.splits import SPLITS, Cast, Placement, place, split_events
from useevents.errors import UserError


def casts_of(pairs):
    return [Cast(str(number), tuple(sorted(map(str, pair))), ()) for number, pair in enumerate(pairs)]


def pairs_by_split(casts, placement):
    return {name: [cast.pair for cast in casts if placement.splits[cast.id] == name] for name in SPLITS}


def split_pairs(pairs, seed=0):
    return pairs_by_split(casts_of(pairs), place(casts_of(pairs), seed, Placement()))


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


NAMES = st.integers(0, 45).map(str)
CASTS = st.lists(st.tuples(NAMES, NAMES, st.lists(NAMES, max_size=1)), min_size=30, max_size=120)


@given(CASTS, st.randoms())
def test_no_event_moves_and_nothing_held_out_is_ever_trained_on_as_events_come_and_go(listed, rng):
    casts = [
        Cast(str(n), tuple(sorted([a, b])), tuple({*made} - {a, b})) for n, (a, b, made) in enumerate(listed)
    ]
    placement, trained, unseen = Placement(), set(), set()
    for share in (0.4, 0.5, 0.8, 1):
        present = [cast for cast in casts if rng.random() < share]
        before, placement = placement, place(present, 0, placement)
        assert before.splits.items() <= placement.splits.items()
        assert not any(map(placement.leaks, present))
        trained |= {name for cast in present if placement.splits[cast.id] == "train" for name in cast.names}
        unseen |= objects(pairs_by_split(present, placement)["unseen"])
    assert not trained & unseen


def test_a_study_exported_as_it_grows_still_fills_its_held_out_splits():
    casts, placement = casts_of(long_tailed_pairs(2000)), Placement()
    for count in (5, 63, 133, 134, 700, 2000):
        placement = place(casts[:count], 0, placement)
    splits = pairs_by_split(casts, placement)
    assert all(100 <= len(splits[name]) <= 110 for name in ("valid", "test", "unseen"))
    assert not set(splits["train"]) & {*splits["valid"], *splits["test"]}


def test_a_first_split_is_the_one_that_release_0_1_made():
    """Upgrading a study works out its last export's splits from this."""
    splits = place(casts_of(long_tailed_pairs(300)), 7, Placement()).splits
    assert hashlib.sha256(repr(sorted(splits.items())).encode()).hexdigest()[:12] == "86d857952b7f"
