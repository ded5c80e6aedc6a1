"""The researcher's own questions in the dataset's card, and the survey's totals."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping

from useevents.collection.store.surveys import SurveyAnswer, survey_answers
from useevents.collection.study.folder import Study
from useevents.collection.workflow.questions import questions_ever_asked
from useevents.converters.dataset_card import as_text, table

SMALLEST_GROUP = 5
"""A rarer answer could point at a person."""


def totals(answers: Iterable[SurveyAnswer]) -> dict[str, Counter[str]]:
    found: dict[str, Counter[str]] = defaultdict(Counter)
    for answer in answers:
        found[answer.question][answer.text] += 1
    return found


def survey_section(study: Study, pseudonyms: Collection[str]) -> str:
    """Empty if none of these workers answered."""
    theirs = [one for one in survey_answers(study) if one.pseudonym in pseudonyms]
    rows = [
        [as_text(question), as_text(answer), f"{count:,}"]
        for question, counts in totals(one for one in theirs if not one.is_free_text).items()
        for answer, count in counts.items()
        if count >= SMALLEST_GROUP
    ]
    note = (
        f"Workers could skip any question. Free text, and answers that fewer than {SMALLEST_GROUP} of them "
        "gave, are left out."
    )
    return f"{note}\n\n{table(['Question', 'Answer', 'Workers'], rows)}" if rows else note * bool(theirs)


def extras_section(study: Study, counts: Mapping[str, int]) -> str:
    """`counts` are the events that have each name. A question that was reworded has each wording."""
    asked: dict[str, dict[str, None]] = defaultdict(dict)
    for one in questions_ever_asked(study):
        asked[one.name][f"On the {one.on} form: {one.text} ({' / '.join(one.options) or 'free text'})"] = None
    rows = [
        [as_text(name), as_text(" Later: ".join(asked[name]) or "Imported"), f"{count:,}"]
        for name, count in counts.items()
    ]
    return table(["Name in `extras`", "Source", "Events"], rows) if rows else ""
