"""What the dashboard works out: diversity, changed fields, differences and scales."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markupsafe import Markup

from tests.support.large_study import index_narrations, make_large_study
from tests.support.studies import do, hand_in, ready_to_ground, take
from useevents.collection.reports.diversity import diversity, verb_of
from useevents.collection.reports.field_changes import count_new_groundings, field_changes
from useevents.collection.workflow.items import refresh_item
from useevents.collection.workflow.reviews import decide
from useevents.events import Event, Grounding, Invalid, Narration, Thing
from useevents.frontends.charts import count_chart, histogram, time_chart
from useevents.frontends.differences import marked_differences
from useevents.world.simulation import execution_problems


@pytest.mark.parametrize(
    ("phrase", "verb"),
    [
        ("Cut the rope", "cut"),
        ("I gently tap the egg", "tap"),
        ('"try to re-light it"', "re-light"),
        ("apply the salve", "apply"),
        ("fly the kite", "fly"),
        ("ignite it", "ignite"),
    ],
)
def test_the_verb_is_found_behind_pronouns_and_adverbs(phrase, verb):
    assert verb_of(phrase) == verb


def test_diversity_ignores_spelling_order_and_dropped_work(study):
    for primary, secondary, phrase in [
        ("rope", "Knife", "cut it"),
        ("knife", "a rope", "Cut it"),
        ("rope", "the knife", "fray it"),
        ("bell", "hammer", "ring it"),
    ]:
        things = {"primary": Thing(name=primary), "secondary": Thing(name=secondary)}
        last = do(
            study,
            "writer",
            "narration",
            Narration(kind="normal", phrase=phrase, narration="You do.", **things),
        )
    decide(study, [last], "set_aside")
    found = diversity(study)
    assert found.counts == {
        "picked objects": {"rope": 2, "knife": 1},
        "invented objects": {"knife": 2, "rope": 1},
        "verbs": {"cut": 2, "fray": 1},
    }
    assert (found.narrations, found.pairs) == (3, 1)
    assert dict(found.growth["verbs"]) == {0: 0, 1: 1, 2: 1, 3: 2}


def test_changed_fields_are_counted_once_and_follow_review(study):
    ready_to_ground(study, 4)

    def ground(**changes):
        claim = take(study, "grounder", "grounding")
        return hand_in(study, claim, Grounding.model_validate(claim.payload["draft"] | changes))

    ground()
    ground(held="both")
    weak = ground(held="both", external="{actor} waits.")
    do(study, "grounder", "grounding", Invalid(reason="Nonsense."))
    assert field_changes(study).uncounted == 4
    assert [count_new_groundings(study), count_new_groundings(study)] == [4, 0]
    counted = field_changes(study)
    assert counted.most_changed_first()[:3] == [("held", 2, 3), ("observer", 1, 3), ("outside context", 0, 3)]
    assert (counted.groundings, counted.untouched, counted.invalid, counted.uncounted) == (4, 1, 1, 0)
    decide(study, [weak], "set_aside")
    assert +field_changes(study).changed == {"held": 1}


def test_only_the_changed_words_are_marked():
    assert marked_differences("jar: in the room\nlid: held", "jar: in the <b>\nlid: held, wet") == (
        "jar: in the <del>room</del>\nlid: held",
        "jar: in the <ins>&lt;b&gt;</ins>\nlid: held<ins>, wet</ins>",
    )


texts = st.lists(st.sampled_from(["a", "jar", "é", " ", " ", "\n", ",", "<ins>", "&", "{}"])).map("".join)


@given(texts, texts)
def test_marking_keeps_both_texts_whole_and_leaves_the_same_words_unmarked(old, new):
    marked = marked_differences(old, new)
    assert [Markup(re.sub("</?(ins|del)>", "", text)).unescape() for text in marked] == [old, new]
    unmarked = [re.sub(r"(?s)<(ins|del)>.*?</\1>|\s", "", text) for text in marked]
    assert unmarked[0] == unmarked[1]


@given(st.lists(st.tuples(st.integers(0, 10**7), st.integers(0, 10**6)), min_size=1))
def test_lines_stay_inside_their_axes(points):
    for chart in (count_chart({"line": points}), time_chart({"line": points}, now=10**7)):
        assert all(0 <= float(number) <= 100 for number in re.split("[ ,]", chart.lines["line"]))
        assert 2 <= len(chart.x_ticks) <= 6
        assert (chart.y_ticks[0], chart.y_ticks[-1][0]) == ((100, "0"), 0)


@given(st.lists(st.integers(0, 10**6), min_size=1))
def test_a_histogram_counts_every_value_in_its_own_range(values):
    counts = histogram(values)
    assert counts == {span: sum(value in span for value in values) for span in counts}
    assert (sum(counts.values()), len(counts) <= 13) == (len(values), True)


def test_one_far_outlier_does_not_flatten_a_histogram():
    assert max(histogram([*range(1000, 1100), 10**6]).values()) == 11


def test_a_filled_study_is_what_the_product_would_have_derived(tmp_path):
    def derived():
        tables = ("items", "field_changes")
        return [[tuple(row) for row in study.rows(f"SELECT * FROM {table}")] for table in tables]

    with make_large_study(tmp_path / "study", 80, 8) as study, study.transaction():
        written = derived()
        events = [Event.model_validate_json(record) for record in study.column("SELECT record FROM events")]
        study.execute("DELETE FROM field_changes")
        count_new_groundings(study)
        for item_id in study.column("SELECT id FROM items"):
            refresh_item(study, item_id)
        assert derived() == written
        index_narrations(study)
        assert study.value("SELECT count(*) FROM wordings") == len(written[0])
    assert len(events) == 80
    assert not any(map(execution_problems, events))
