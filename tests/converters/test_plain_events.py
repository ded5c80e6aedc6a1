import json
import re

import pytest

from tests.support.raw_events import left, raw_event
from useevents.converters.cleanup import clean_file, clean_record
from useevents.converters.plain_attributes import is_plain_attribute
from useevents.converters.refusal import Refusal


def changes(typed, required="dull, locked"):
    final = clean_record(raw_event("oil", f"gate: {required}", [left("gate", changes=typed)])).final[0]
    return final.gained, final.lost


@pytest.mark.parametrize(
    "attribute",
    [
        "wet",
        "red-hot",
        "very sharp",
        "slightly bent",
        "dark blue",
        "on fire",
        "out of tune",
        "full of cold water",
        "covered in mud",
        "nailed shut",
        "blood stained",
        "has a handle",
        "able to cut",
        *("solid wax", "warm inside", "frozen solid", "painted red", "thinly sliced", "water damaged"),
        *("cracked at the rim", "hot to the touch", "missing a leg", "tied to the post", "sharp edges"),
        *("on", "switched on", "plugged in", "a bit wet", "too hot", "low on fuel", "sticky jelly"),
        "2-handed",
        "poisonous",
        "glass",
        "still",
        "mouillé",
        "गीला",
        "湿的",
    ],
)
def test_an_ordinary_attribute_is_plain(attribute):
    assert is_plain_attribute(attribute)


@pytest.mark.parametrize(
    "typed",
    [
        "colour -> black",
        "dull -> same",
        "dull -> none",
        "dull -> sharp -> shiny",
        "from oil to rust",
        "remove locked, rusty",
        "now not rusty",
        "dull to sharp",
        "was dull, now sharp",
        "becomes shiny",
        "sharp instead of dull",
        "oily shiny",
        "- oily\n- shiny",
        "-oily\n-shiny",
        "- oily",
        "a) oily b) shiny",
        "2. oily",
        "oily/shiny",
        "oily or shiny",
        "oily?",
        "oily (a bit)",
        "+oily - from the can",
        "colour: black",
        "locked=false",
        "still locked",
        "not rusty",
        "isn't locked",
        *("melts", "door opens", "turned black", "caught fire", "under the table", "lying on the floor"),
        "loses edge",
        "-rusty and squeaky",
        "-rusty, squeaky",
        "no rust",
        "+gone",
        "used up",
        "in room",
        "held by actor",
        "yes",
        "idk",
        "covered in oil and shiny",
        "wet, dry",
    ],
)
def test_what_is_not_plainly_a_list_of_attributes_is_refused_with_an_example(typed):
    with pytest.raises(Refusal, match=r"\+\w+"):
        changes(typed)


@pytest.mark.parametrize(
    ("typed", "gained", "lost"),
    [
        ("oily and shiny", ("oily", "shiny"), ()),
        ("+oily, black & shiny", ("oily", "black", "shiny"), ()),
        ("unlocked", ("unlocked",), ("locked",)),
        ("+sharp", ("sharp",), ("dull",)),
        *[(typed, ("keen",), ("dull",)) for typed in ("dull -> keen", "Dull→keen", "from dull to keen.")],
        *[(typed, ("oily",), ("locked",)) for typed in ("remove locked, add oily", "loses locked; now oily")],
        *[(typed, (), ("dull",)) for typed in ("is no longer dull", "not dull any more")],
        *[(typed, ("oily", "shiny"), ()) for typed in ("* oily\n* shiny", "1. oily 2. shiny")],
        ("dry => wet, cold", ("wet", "cold"), ("dry",)),
        ("- dull\n- locked", (), ("dull", "locked")),
        ("-rusty, -squeaky", (), ("rusty", "squeaky")),
        *[(typed, (), ()) for typed in ("remains the same", "No changes needed.", "same as before")],
    ],
)
def test_a_list_with_one_reading_is_read(typed, gained, lost):
    assert changes(typed) == (gained, lost)


@pytest.mark.parametrize(
    "fields",
    [
        *({"final": [left(name)]} for name in ("both", "brush & fence", "brush and fence", "ash and smoke")),
        *({"final": [left(name)]} for name in ("fence, painted", "fence is white", "object 2", "unchanged")),
        *(
            {"final": [left(name)]}
            for name in ("fence -> white fence", "no fence", "fence (gone)", "nothing")
        ),
        *({"final": [left(name)]} for name in ("everything", "gone", "fence disappears", "You have a fence")),
        *(
            {"final": [left("fence", changes=typed)]}
            for typed in ("dull-sharp", "held", "unknown", "burnt up")
        ),
        {"final": [left("fence", description="The old fence was destroyed.")]},
        {"external": "You paint it, {actor}."},
        {"final": [left("paintbrush")]},
        {"final": [left("palings", changes="-bare")]},
        {"final": [left("fence", description="Same as before, but white.")]},
        {"final": [left("fence", description="Destroyed.")]},
        {"final": [left("brush", "fence"), left("fence")]},
        {"primary": "brush: should be wet"},
        {"secondary": "N/A"},
        *({"external": text} for text in ("You paint it.", "Bob paints it.", "He paints it.")),
        *({"narration": text} for text in ("[Actor] paints it.", "I paint it.", "Youâ€™re done.")),
        *({"alternate": text} for text in ("Looks good", "I cannot think of any better way to say so")),
    ],
    ids=str,
)
def test_a_name_a_place_or_a_text_that_could_be_misread_is_refused(fields):
    with pytest.raises(Refusal):
        clean_record(raw_event(**fields))


@pytest.mark.parametrize(
    ("typed", "advice"),
    [
        ("wet heavy", "Write “wet, heavy”, or “wet-heavy” if it is one."),
        ("cracked dirty cold", "Write “cracked, dirty, cold”"),
        ("covered in oil and shiny", "Write “covered in oil, shiny”"),
        ("oily/shiny", "Write “oily, shiny”."),
    ],
)
def test_attributes_that_run_together_are_refused_with_their_split(typed, advice):
    with pytest.raises(Refusal, match=re.escape(advice)):
        changes(typed)


def test_an_objects_own_name_may_be_anything_and_the_narration_vouches_for_a_pair():
    final = [left("wet salt, fine"), left("bow and arrow")]
    event = clean_record(raw_event("salt, fine", "stick", final, narration="You make a bow and arrow."))
    assert [thing.name for thing in event.final] == ["wet salt, fine", "bow and arrow"]


def test_a_requirement_in_words_is_read_and_what_is_twice_said_to_be_gone_is_gone():
    final = [left("brush"), left("fence", description="It is gone.", changes="+destroyed")]
    event = clean_record(raw_event("brush: Must be wet, needs to be clean", final=final))
    assert (event.primary.attributes, [one.key for one in event.final]) == (("wet", "clean"), ["primary"])


def test_markup_fillers_and_other_names_for_the_actor_are_mended():
    final = [left("fence", description="Description stays the same"), left("n/a", "-", "none")]
    typed = {
        "narration": "<p>You paint Tom&amp;#39;s fence &amp; <b>smile</b>.</p>",
        "alternate": "see above",
    }
    event = clean_record(raw_event(final=final, external="The character paints.", **typed))
    assert (event.narration, event.external) == ("You paint Tom's fence & smile.", "{actor} paints.")
    assert (event.alternate, [(thing.name, thing.description) for thing in event.final]) == (
        None,
        [("fence", "")],
    )


def test_every_reference_event_passes(shared):
    events, rejects = clean_file(shared / "drafts" / "reference.jsonl")
    assert (len(events), rejects) == (70, [])


def test_no_event_that_was_misread_is_misread_now(shared):
    def finals(event, part):
        return [value for final in event.final for value in [getattr(final, part)] if value]

    right = {
        "and-list": lambda event: finals(event, "gained") == [("wet", "heavy")],
        "req-and": lambda event: event.primary.attributes == ("sharp", "clean"),
        "opposite": lambda event: finals(event, "lost") == [("locked",)],
        "none-needed": lambda event: event.primary.attributes + event.secondary.attributes == (),
        "arrow": lambda event: finals(event, "lost") + finals(event, "gained") == [("dull",), ("sharp",)],
        "from-to": lambda event: finals(event, "lost") + finals(event, "gained") == [("empty",), ("full",)],
        "numbered": lambda event: finals(event, "gained") == [("wet", "cold")],
        "remove-word": lambda event: (
            finals(event, "lost") + finals(event, "gained") == [("locked",), ("open",)]
        ),
        "anymore": lambda event: finals(event, "lost") + finals(event, "gained") == [("lit",)],
        "isnt": lambda event: finals(event, "lost") + finals(event, "gained") == [("sharp",)],
        "must-be": lambda event: event.primary.attributes == ("lit",),
        "destroyed-attr": lambda event: finals(event, "key") == ["primary"],
        "final-na-row": lambda event: finals(event, "key") == ["primary"],
        "name-paren": lambda event: finals(event, "key") == ["primary", "secondary"],
        "desc-same-as": lambda event: not finals(event, "description"),
        "html-entity": lambda event: event.narration.endswith("smith's hammer. Done."),
        **dict.fromkeys(
            ["none-sentence", "stays-same"], lambda event: finals(event, "gained") == [("bent",)]
        ),
        **dict.fromkeys(["alt-same", "alt-notneeded"], lambda event: event.alternate is None),
        **dict.fromkeys(["ext-player", "ext-curly-player"], lambda event: event.external[:8] == "{actor} "),
    }
    path = shared / "events" / "misread.jsonl"
    events, rejects = clean_file(path)
    assert {event.id for event in events if right[event.id](event)} == set(right)
    assert len(events) + len(rejects) == len([*map(json.loads, path.read_text().splitlines())])
