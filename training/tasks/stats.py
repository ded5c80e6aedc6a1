"""The paper's Table 2, for a task folder."""

import hashlib
from collections import Counter
from dataclasses import dataclass, field
from functools import lru_cache, partial
from pathlib import Path
from typing import NamedTuple

from tokenizers import Tokenizer

from useevents.parallel import chunks, mapped
from useevents.progress import tracked
from useevents.training.tasks.catalogue import Split
from useevents.training.tasks.folder import Reference, TaskFolder
from useevents.training.tasks.recipes import RECIPES

_BATCH = 500
_LINES_KEPT = 300_000
_SIDES = ("input", "labels")


class Row(NamedTuple):
    task: str
    side: str
    average_length: float
    tokens: int
    unique_tokens: int
    unique_utterances: int
    utterances: int


@dataclass
class _Tally:
    tokens: int = 0
    utterances: int = 0
    vocabulary: set[int] = field(default_factory=set)
    fingerprints: set[bytes] = field(default_factory=set)

    def absorb(self, other: "_Tally") -> None:
        self.tokens += other.tokens
        self.utterances += other.utterances
        self.vocabulary |= other.vocabulary
        self.fingerprints |= other.fingerprints

    def row(self, task: str, side: str) -> Row:
        average = round(self.tokens / self.utterances, 2)
        return Row(
            task, side, average, self.tokens, len(self.vocabulary), len(self.fingerprints), self.utterances
        )


class _Texts(NamedTuple):
    """One side of some examples."""

    lines: Counter[str]
    fingerprints: list[bytes]


def task_stats(folder: TaskFolder, split: Split, tokenizer: Tokenizer) -> list[Row]:
    """Sizes of whole inputs, with the graph and before dropout or a budget, and of labels."""
    counts = folder.split_counts(split)
    batches = [batch for task in counts for batch in chunks(folder.references(split, task), _BATCH)]
    tallies = {(task, side): _Tally() for task in counts for side in _SIDES}
    ids: dict[str, list[int]] = {}  # Most lines recur, so each is tokenized once.
    rendered = mapped(partial(_rendered, folder.path, folder.content_hash), batches, 1)
    for sides, batch in zip(rendered, tracked(batches, "Counting batches of examples"), strict=True):
        for side, (lines, fingerprints) in zip(_SIDES, sides, strict=True):
            new = [line for line in lines if line not in ids]
            encodings = tokenizer.encode_batch_fast(new, add_special_tokens=False)
            ids.update(zip(new, (encoding.ids for encoding in encodings), strict=True))
            tally = tallies[batch[0].task, side]
            tally.tokens += sum(len(ids[line]) * times for line, times in lines.items() if line != "\n")
            tally.tokens += lines["\n"]
            tally.utterances += len(batch)
            tally.fingerprints.update(fingerprints)
            tally.vocabulary.update(*map(ids.__getitem__, lines))
        if len(ids) > _LINES_KEPT:
            ids.clear()
    totals = {side: _Tally() for side in _SIDES}
    for (_, side), tally in tallies.items():
        totals[side].absorb(tally)
    rows = [tally.row(task, side) for (task, side), tally in tallies.items()]
    return rows + [tally.row("ALL", side) for side, tally in totals.items()]


def _rendered(path: Path, content_hash: str, batch: list[Reference]) -> list[_Texts]:
    folder, sides = _opened(path, content_hash), [_Texts(Counter(), []) for _ in _SIDES]
    for reference in batch:
        example = folder.render(
            reference, RECIPES["I"], budget=None, count_tokens=len, graph=True, dropout=False
        )
        for (lines, fingerprints), text in zip(sides, (example.input, example.label), strict=True):
            lines.update(text.split("\n"))
            if breaks := text.count("\n"):
                lines["\n"] += breaks
            # Not hash(), which differs from process to process.
            fingerprints.append(hashlib.sha256(text.encode()).digest()[:12])
    return sides


@lru_cache(maxsize=1)
def _opened(path: Path, content_hash: str) -> TaskFolder:
    """Once in each process, so that its caches last. With the hash, a folder that is built again is new."""
    return TaskFolder(path)
