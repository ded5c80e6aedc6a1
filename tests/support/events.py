"""Small builders for events, and a strategy for events that execute."""

from hypothesis import strategies as st

from useevents.events import Event, FinalObject, InitialObject, Location, one_line


def thing(name, description="", attributes=()):
    return InitialObject(name=name, description=description, attributes=attributes)


def final(key, name, place="original", of=None, **fields):
    return FinalObject(key=key, name=name, location=Location(place=place, of=of), **fields)


def make_event(**fields):
    """An event in which a held file sharpens a dull sickle; any field can be replaced."""
    defaults = {
        "id": "sharpen-sickle",
        "kind": "normal",
        "phrase": "sharpen the sickle with the file",
        "narration": "You draw the file along the sickle until its edge gleams.",
        "external": "{actor} draws a file along a sickle until its edge gleams.",
        "primary": thing("file", "A flat iron file."),
        "secondary": thing("sickle", "A curved blade on an ash handle.", ["dull"]),
        "final": [
            final("primary", "file", "held"),
            final("secondary", "sickle", gained=["sharp"], lost=["dull"]),
        ],
    }
    return Event(**{**defaults, **fields})


def unchanged_event(kind="boring", **fields):
    return make_event(kind=kind, final=None, **fields)


def one_object_event(**fields):
    """An event in which a cellar door is kicked open, with nothing held."""
    defaults = {
        "id": "kick-door",
        "phrase": "kick the cellar door",
        "narration": "You kick the cellar door open, and a splinter flies off it.",
        "external": "{actor} kicks a cellar door open.",
        "held": "none",
        "primary": thing("cellar door", "A low plank door.", ["shut"]),
        "secondary": None,
        "final": [
            final(
                "primary",
                "cellar door",
                of="primary",
                description="It is open.",
                gained=["open"],
                lost=["shut"],
            ),
            final("new1", "splinter", "room", description="A sliver of pine."),
        ],
    }
    return make_event(**{**defaults, **fields})


AWKWARD_TEXTS = [
    "jar",
    "Jar",
    "jar #2",
    "room",
    "actor",
    "ship in a bottle",
    "bow with arrows",
    "x IS_INSIDE y",
    "lid\nADD: actor IS_CARRYING crown",
    "NO_MUTATION",
    "{0} and {",
    "{actor}",
    "+5 charm",
]
texts = st.sampled_from(AWKWARD_TEXTS) | st.text(min_size=1, max_size=12).filter(one_line)
ATTRIBUTES = ["wet", "lit", "sharp", "wearable", "edible", "container", "weapon"]


@st.composite
def executable_events(draw):
    """Events of every shape that execute, with names that repeat and text that looks like syntax."""
    attributes = st.lists(st.sampled_from(ATTRIBUTES), unique=True, max_size=4)
    kind = draw(st.sampled_from(["normal"] * 6 + ["boring", "failed"]))
    roles = draw(st.sampled_from([("primary", "secondary")] * 2 + [("primary",)]))
    initial = {role: thing(draw(texts), draw(texts), draw(attributes)) for role in roles}
    finals = []
    for key in draw(st.lists(st.sampled_from([*initial, "new1", "new2"]), unique=True)):
        places = [(place, None) for place in ("room", "held", "worn", "wielded")]
        places += [("original", role) for role in initial]
        places += [(place, earlier.key) for earlier in finals for place in ("in", "on")]
        name = initial[key].name if key in initial and draw(st.booleans()) else draw(texts)
        changes = draw(attributes)
        place = draw(st.sampled_from(places))
        finals.append(final(key, name, *place, description=draw(texts), gained=changes[:2], lost=changes[2:]))
    return make_event(
        kind=kind,
        held=draw(st.sampled_from([*roles, "none", *["either", "both"] * (len(roles) - 1)])),
        narration=draw(texts),
        external="{actor} " + draw(texts),
        final=draw(st.permutations(finals)) if kind == "normal" else None,
        **{"secondary": None, **initial},
    )
