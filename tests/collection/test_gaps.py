from collections import Counter

import pytest

from tests.support.commands import command
from tests.support.events import make_event
from tests.support.studies import approve_all, configure, do, draft_unchanged, make_study, take
from tests.support.tiny_bart import tiny_tasks, trained_bart
from useevents.collection.dashboard.insights import _insights_page
from useevents.collection.reports.hints import hint_tallies
from useevents.collection.reports.repeats import is_collected
from useevents.collection.stages.gaps import Gaps
from useevents.collection.stages.registry import stages_of
from useevents.collection.store.outcome_kinds import latest_outcomes
from useevents.collection.transfer.importing import import_work
from useevents.collection.workflow.questions import whole_form
from useevents.collection.workflow.reviews import decide
from useevents.collection.workflow.weak_spots import WeakSpots, find_weak_spots, save_weak_spots, weak_spots
from useevents.errors import UserError
from useevents.events import Grounding, Narration
from useevents.frontends.forms import Frame
from useevents.frontends.hints import HINTS
from useevents.training.tasks.sources import STARTER_EVENTS


def final(key, place="room", of=None):
    return {"key": key, "name": f"{key} thing", "location": {"place": place, "of": of}}


FINALS = {
    "made": [final("primary"), final("secondary"), final("new1")],
    "used_up": [final("secondary")],
    "worn": [final("primary", "worn"), final("secondary")],
    "put_inside": [final("primary", "in", "secondary"), final("secondary")],
}


@pytest.fixture
def study(tmp_path):
    with make_study(tmp_path / "study", normal=500, narration={"hints": True}) as study:
        yield study


def bring(study, *outcomes):
    events = [
        make_event(id=name, phrase=f"do {name}", primary={"name": f"{name} pot"}, final=FINALS.get(name))
        for name in outcomes
    ]
    import_work(study, [], events)


def hints(study, one_object=False):
    gaps = Gaps(study)
    return Counter(gaps.hint(worker, one_object) for worker in range(200))


def test_each_kind_of_outcome_is_told_from_the_others(study):
    bring(study, *FINALS, "nothing")
    assert [event.outcomes for event in latest_outcomes(study)][::-1] == [*([name] for name in HINTS), []]


def test_only_rare_outcomes_and_a_models_weak_ones_are_hinted_at(study):
    bring(study, "made", "used_up")
    assert set(hints(study)) == {"worn", "put_inside"}
    assert set(hints(study, one_object=True)) == {"worn"}
    spots = find_weak_spots(study, {"Do made.": 3.0, "do used_up": 1.0, "another's": 9.0})
    assert spots == WeakSpots(events=2, mean=2, objects={"made pot": 3}, outcomes={"made": 3})
    save_weak_spots(study, spots)
    assert hints(study).most_common(1)[0][0] == "made"
    command("steer", study.folder, "--off")
    assert "made" not in hints(study)
    configure(study, narration__hints=False)
    assert set(hints(study)) == {None}
    with pytest.raises(UserError, match="from its export"):
        find_weak_spots(study, {"another's": 9.0})


def test_a_hint_is_shown_and_counted_as_followed_or_not(study):
    bring(study, "made", "used_up", "put_inside")
    form = whole_form(stages_of(study)["narration"], take(study, "reader", "narration"))
    assert HINTS["worn"] in form.page(Frame("key", "/check", "/submit", 60))
    for name in ("ann", "bo"):
        do(study, name, "narration")
    approve_all(study)
    draft_unchanged(study)
    for outcome in ("worn", "made"):
        do(study, "cy", "grounding", Grounding(external="{actor} does it.", final=FINALS[outcome]))
    approve_all(study)
    assert hint_tallies(study)[::2] == [("made", 0, 0, 2, 5), ("worn", 1, 2, 0, 3)]
    assert "50%" in _insights_page(study, None).partition("Hints followed")[2].partition("</dl>")[0]


def test_an_object_that_a_model_is_weak_on_is_offered_about_twice_as_often(study):
    study.execute("DELETE FROM objects WHERE id > 30")
    weak = study.value("SELECT name FROM objects")
    save_weak_spots(study, WeakSpots(objects={weak.casefold(): 1}))
    with study.transaction():
        claims = [take(study, f"w{n}", "narration") for n in range(240)]
    offers = Counter(row["name"] for claim in claims for row in claim.payload["objects"])
    assert 1.5 < offers.pop(weak) / max(offers.values()) < 2.5


def test_a_trained_model_finds_weak_spots_among_the_studys_events(study, tmp_path_factory):
    command("import", study.folder, STARTER_EVENTS)
    model, tasks = trained_bart(tmp_path_factory, "A", 4), tiny_tasks(tmp_path_factory)
    said = command("steer", study.folder, "--model", model, "--tasks", tasks.path).stdout
    spots = weak_spots(study)
    assert 0 < len(spots.objects) < spots.events
    assert max(spots.objects, key=spots.objects.get) in said


def test_a_repeat_is_known_by_its_kind_objects_and_verb_while_it_counts(study):
    objects = {"primary": {"name": "Mop"}, "secondary": {"name": "deck"}}
    told = do(
        study, "ann", "narration", Narration(kind="normal", **objects, phrase="swab it", narration="Ok.")
    )
    typed = {"primary": "mop", "secondary_name": "The Decks", "phrase": "Gently swab the decks"}
    assert is_collected(study, "normal", typed)
    assert is_collected(study, "normal", typed | {"primary": "deck", "secondary_name": "The Mops"})
    assert not is_collected(study, "failed", typed)
    for change in ({"phrase": "hit the deck"}, {"phrase": 3}, {"secondary_name": ""}, {"primary": "rag"}):
        assert not is_collected(study, "normal", typed | change)
    decide(study, [told], "rejected", "No.")
    assert not is_collected(study, "normal", typed)
