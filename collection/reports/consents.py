"""The consent texts, for the researcher and for the dataset's card."""

import difflib
import time
from collections import Counter
from collections.abc import Collection

from useevents.collection.store.consents import agreements, consent_texts
from useevents.collection.study.folder import Study
from useevents.collection.workflow.consent import consent_in_force
from useevents.converters.dataset_card import verbatim

_ASSUMED = "agreed before texts were stored, so the wording that they saw may have differed"


def utc(at: float) -> str:
    return time.strftime("%Y-%m-%d %H:%M:%S UTC", time.gmtime(at))


def consent_history(study: Study) -> str:
    """Every text in full."""
    return _versions(study, None)


def consent_section(study: Study, pseudonyms: Collection[str]) -> str:
    """The text in force, and any other that these workers agreed to."""
    return _versions(study, pseudonyms)


def latest_change(study: Study) -> str:
    before, after = (text.body.splitlines() for text in consent_texts(study)[-2:])
    return "\n".join(difflib.unified_diff(before, after, "before", "now", n=0, lineterm=""))


def _versions(study: Study, pseudonyms: Collection[str] | None) -> str:
    in_force = consent_in_force(study)
    given = [one for one in agreements(study) if pseudonyms is None or one.pseudonym in pseudonyms]
    agreed = Counter(one.version for one in given)
    assumed = Counter(one.version for one in given if one.is_assumed)
    parts = []
    for text in consent_texts(study):
        if pseudonyms is None or agreed[text.version] or text == in_force:
            marks = ", a minor change" * text.is_minor + ", in force" * (text == in_force)
            line = f"Version {text.version}{marks}. Workers who agreed to it: {agreed[text.version]:,}."
            if assumed[text.version]:
                line += f" Of those, {assumed[text.version]:,} {_ASSUMED}."
            parts += [line, verbatim(text.body)]
    return "\n\n".join(parts)
