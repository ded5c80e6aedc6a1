"""The paper's Table 2, for a task folder."""

from dataclasses import dataclass, field
from typing import NamedTuple

from tokenizers import Tokenizer

from useevents.progress import progress_bar
from useevents.training.tasks.catalogue import Split
from useevents.training.tasks.folder import TaskFolder
from useevents.training.tasks.recipes import RECIPES
from useevents.training.tasks.tokens import token_counter

_BATCH = 2000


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
    fingerprints: set[int] = field(default_factory=set)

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


def task_stats(folder: TaskFolder, split: Split, tokenizer: Tokenizer) -> list[Row]:
    """Sizes of whole inputs, with the graph and before dropout or a budget, and of labels."""
    counts = folder.split_counts(split)
    count_tokens = token_counter(tokenizer)
    totals = {"input": _Tally(), "labels": _Tally()}
    rows = []
    with progress_bar() as progress:
        bar = progress.add_task("Counting tokens", total=sum(counts.values()))
        for task in counts:
            tallies = {side: _Tally() for side in totals}
            distinct: dict[str, set[str]] = {side: set() for side in totals}
            for reference in folder.references(split, task):
                example = folder.render(
                    reference, RECIPES["I"], budget=None, count_tokens=count_tokens, graph=True, dropout=False
                )
                for side, text in (("input", example.input), ("labels", example.label)):
                    lines = text.split("\n")
                    tallies[side].tokens += sum(map(count_tokens, lines)) + len(lines) - 1
                    tallies[side].utterances += 1
                    tallies[side].fingerprints.add(hash(text))
                    distinct[side].update(lines, ["\n"] * (len(lines) > 1))
                progress.advance(bar)
            for side, tally in tallies.items():
                tally.vocabulary = _vocabulary(list(distinct[side]), tokenizer)
                totals[side].absorb(tally)
                rows.append(tally.row(task, side))
    return rows + [tally.row("ALL", side) for side, tally in totals.items()]


def _vocabulary(lines: list[str], tokenizer: Tokenizer) -> set[int]:
    vocabulary: set[int] = set()
    for start in range(0, len(lines), _BATCH):
        for encoding in tokenizer.encode_batch_fast(lines[start : start + _BATCH], add_special_tokens=False):
            vocabulary.update(encoding.ids)
    return vocabulary
