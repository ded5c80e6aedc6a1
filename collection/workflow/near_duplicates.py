"""Finding narrations that repeat other work or an example, with a bounded search for each."""

import zlib
from collections import Counter
from functools import lru_cache

from rapidfuzz import fuzz, process

from useevents.collection.store.wordings import add_wording, latest_with_fingerprint, wordings_of
from useevents.collection.study.folder import Study
from useevents.converters.names import stem, stems, words
from useevents.events import Narration

SIMILARITY = 88
FINGERPRINTS = 6
# A common run of words, such as "you pick up", must not bring in the whole study.
MATCHES_PER_FINGERPRINT = 20
MOST_COMPARED = 20
# Shorter sentences are too often alike by chance once their objects are taken out.
FEWEST_WORDS_TO_MASK = 8


def wording(narration: Narration) -> str:
    """The narration without its objects, since a copy usually swaps them."""
    names = {part for thing in narration.objects.values() for part in stems(words(thing.name))}
    every = words(narration.narration)
    others = [word for word in every if stem(word) not in names]
    return " ".join(others if len(others) >= FEWEST_WORDS_TO_MASK else every)


def find_and_index(study: Study, submission_id: int, narration: Narration) -> str | None:
    """What this narration repeats, if anything. Later ones are compared with it too."""
    text = wording(narration)
    hashes = _fingerprints(text)
    shared = Counter(
        match for value in hashes for match in latest_with_fingerprint(study, value, MATCHES_PER_FINGERPRINT)
    )
    likeliest = wordings_of(study, [match for match, _ in shared.most_common(MOST_COMPARED)])
    earlier = {f"submission {match}": its_text for match, its_text in likeliest.items()}
    add_wording(study, submission_id, text, hashes)
    examples = _example_wordings(study.wording.examples)
    closest = process.extractOne(text, examples | earlier, scorer=fuzz.ratio, score_cutoff=SIMILARITY)
    return None if closest is None else f"{closest[1]:.0f}% like {closest[2]}."


def _fingerprints(text: str) -> list[int]:
    """The smallest hashes of its runs of three words. Texts that share most runs share some of these."""
    parts = text.split()
    runs = {" ".join(parts[start : start + 3]) for start in range(max(1, len(parts) - 2))}
    return sorted({zlib.crc32(run.encode()) for run in runs})[:FINGERPRINTS]


@lru_cache(maxsize=1)
def _example_wordings(examples: tuple[Narration, ...]) -> dict[str, str]:
    return {f"the example “{example.phrase}”": wording(example) for example in examples}
