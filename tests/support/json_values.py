"""Hypothesis strategies for what a broken client might send."""

import copy

from hypothesis import strategies as st

JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(st.characters()),
    lambda inner: st.lists(inner) | st.dictionaries(st.text(), inner),
    max_leaves=5,
)


@st.composite
def damaged(draw, answers, replacements=JSON):
    """A copy of the answers with a value, at any depth, replaced."""
    answers = copy.deepcopy(answers)
    parent, key = draw(st.sampled_from(list(_slots(answers))))
    parent[key] = draw(replacements)
    return answers


def _slots(value):
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield value, key
            yield from _slots(value[key])
