"""What a narrator is told of what the dataset lacks, and of what it has."""

HINTS = {
    "made": "something new is made",
    "used_up": "an object is used up or destroyed",
    "worn": "the player ends up wearing something",
    "put_inside": "one object ends up inside another",
}

ALREADY_COLLECTED = (
    '<p class="banner warn">The study already has these objects with this action. '
    "Something different would help more, but you may still submit this.</p>"
)
