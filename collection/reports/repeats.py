"""Whether a narration that is being typed has the objects and action of one that the study has."""

from useevents.collection.reports.diversity import verb_of
from useevents.collection.store.repeats import told_of
from useevents.collection.study.folder import Study
from useevents.converters.names import name_key, stem, stems, words
from useevents.events import MAX_NAME, MAX_PHRASE
from useevents.frontends.answers import Answers


def is_collected(study: Study, kind: str, answers: object) -> bool:
    """The same kind, objects in either order, and verb. The form need not be finished."""
    given = Answers(answers)
    picked, invented = given.text("primary", MAX_NAME), given.text("secondary_name", MAX_NAME)
    verb = stem(verb_of(given.text("phrase", MAX_PHRASE)))
    return bool(verb) and any(
        stem(verb_of(told.phrase)) == verb and name_key(told.secondary) == name_key(second)
        for first, second in ((picked, invented), (invented, picked))
        for spelling in _spellings(first)
        for told in told_of(study, spelling, kind)
    )


def _spellings(name: str) -> set[str]:
    """The index is of names as they were written, where 'The Mops' may be 'mop'."""
    return {name, " ".join(words(name)), " ".join(stems(words(name)))}
