import pytest

from tests.support.raw_events import left, raw_event
from useevents.converters.cleanup import clean_record
from useevents.converters.refusal import Refusal
from useevents.converters.wording import normalise_actor, split_attributes


def changes(typed, required="dry"):
    final = clean_record(raw_event("brush", f"fence: {required}", [left("fence", changes=typed)])).final[0]
    return final.gained, final.lost


@pytest.mark.parametrize(
    "typed",
    [
        *[
            "+wet, -dry",
            "+Wet;-DRY.",
            "+wet -dry",
            "+ wet , - dry",
            "+wet and -dry",
            "+wet/-dry",
            "+wet\n-dry",
        ],
        *[
            "−dry, +wet",
            "wet, -dry",
            "-dry, wet",
            "+wet, +wet, -dry, N/A,",
            "wet, no longer dry",
            "+wet | –dry",
        ],
        *[
            "+wet, not dry",
            "['+wet', '-dry']",
            ["+wet", "-dry"],
            "wet+, dry-",
            "+wet, -dyr",
            "+wet,-dry,+none",
        ],
    ],
)
def test_attribute_changes_are_read_however_they_are_typed(typed):
    assert changes(typed) == (("wet",), ("dry",))


@pytest.mark.parametrize(
    "typed", ["", None, "none", "N/A", "n.a.", "-", "No change", "(none)", "+", "nothing."]
)
def test_none_is_no_attribute(typed):
    assert changes(typed) == ((), ())


def test_an_attribute_keeps_its_own_hyphens_and_words():
    assert changes("+red-hot, +black and white, +non-stick")[0] == ("red-hot", "black and white", "non-stick")
    assert split_attributes("Sharp; +heavy, and old, sharp, none") == ("sharp", "heavy", "old")
    assert split_attributes("-dull, blunt", "-") == ("dull", "blunt")


def test_a_misspelt_flag_is_mended_but_a_like_word_is_not():
    assert changes("+wearble, +weldable, +tearable")[0] == ("wearable", "weldable", "tearable")


@pytest.mark.parametrize("typed", ["+wet, -wet", "-dry, clean", "#NAME?", "+/-wet"])
def test_unclear_attribute_changes_are_refused(typed):
    with pytest.raises(Refusal, match=r"final\.0"):
        changes(typed, "dry, clean")


@pytest.mark.parametrize(
    "typed",
    [
        *[
            "{Actor}",
            "[actor]",
            "<ACTOR>",
            "{{actor}}",
            "{ actor }",
            "(actor)",
            "{actor",
            "actor}",
            "{actor]",
        ],
        *[
            "${actor}",
            "$actor",
            "%actor%",
            "ACTOR",
            "Actor",
            "The actor",
            "The {actor}",
            "{actr}",
            "{actor_name}",
        ],
    ],
)
def test_the_actor_placeholder_has_one_spelling(typed):
    assert normalise_actor(f"{typed} waves.") == "{actor} waves."


@pytest.mark.parametrize(
    "text",
    [
        "{actor} hands the actor a mask.",
        "{actor} writes {0}, {} and {name} on a {tractor}.",
        "{actor} bows to the other (player).",
        "{actor} moves a [factor] and the (actors) clap.",
    ],
)
def test_other_braces_and_actors_stay_text(text):
    assert normalise_actor(text) == text
