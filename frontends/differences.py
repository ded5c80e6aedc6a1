"""Word-by-word differences between a draft and its correction."""

import re

from markupsafe import Markup
from rapidfuzz.distance import Indel

# A word takes the space after it, so that a changed run of words is marked as one piece.
_PIECES = re.compile(r"\w+ ?|[^\w\n] ?|\n")


def marked_differences(old: str, new: str) -> tuple[Markup, Markup]:
    """Both texts as HTML: the old with <del> around what went, the new with <ins> around what came."""
    before, after = _PIECES.findall(old), _PIECES.findall(new)
    blocks = Indel.opcodes([*map(str.strip, before)], [*map(str.strip, after)]).as_matching_blocks()
    return (
        _marked(before, [(block.a, block.size) for block in blocks], Markup("<del>{}</del>")),
        _marked(after, [(block.b, block.size) for block in blocks], Markup("<ins>{}</ins>")),
    )


def _marked(pieces: list[str], shared: list[tuple[int, int]], mark: Markup) -> Markup:
    parts: list[str] = []
    done = 0
    for start, size in shared:
        changed = "".join(pieces[done:start])
        if words := changed.strip():
            lead, _, tail = changed.partition(words)
            parts += [lead, mark.format(words), tail]
        else:
            parts.append(changed)
        done = start + size
        parts.append("".join(pieces[start:done]))
    return Markup().join(parts)
