"""Scripted researchers. Each approves what they do not read, and sometimes misjudges what they do."""

import random
from collections import Counter

from benchmarks.controls.crowd import is_right
from useevents.collection.reports.review_sheet import review_sheet
from useevents.collection.reports.suggestions import suggestions
from useevents.collection.store.flags import flags_on
from useevents.collection.store.items import item_counts
from useevents.collection.store.review_queues import review_queue
from useevents.collection.store.workers import Worker, worker_by_id
from useevents.collection.study.folder import Study
from useevents.collection.workflow.allowlist import set_standing
from useevents.collection.workflow.reviews import decide
from useevents.events import KINDS

FEWEST_FAULTS_TO_BLOCK = 2


class Researcher:
    """This one reads nothing."""

    def __init__(self, study: Study, error_rate: float, seed: int) -> None:
        self.study, self._error_rate, self._rng = study, error_rate, random.Random(f"researcher {seed}")
        self.read = Counter[int]()
        self.faults = Counter[int]()
        self.blocked_after: dict[str, int] = {}
        """How many groundings each worker had done by then."""

    def review(self) -> None:
        with self.study.transaction():
            self._judge_workers()
            for submission in review_queue(self.study):
                passes = not self._wants_to_read(submission) or self._seems_right(submission)
                decide(self.study, [submission], "approved" if passes else "set_aside")

    def _judge_workers(self) -> None:
        pass

    def _wants_to_read(self, submission: int) -> bool:
        return False

    def _seems_right(self, submission: int) -> bool:
        sheet = review_sheet(self.study, submission)
        passes = is_right(sheet.narration, sheet.correction) != (self._rng.random() < self._error_rate)
        self.read[sheet.worker_id] += 1
        self.faults[sheet.worker_id] += not passes
        return passes

    def _block(self, worker: Worker) -> None:
        """Their groundings are set aside too: paid for, and done again."""
        set_standing(self.study, [worker], "blocked")
        sql = "SELECT id FROM submissions WHERE worker_id = ? AND stage = 'grounding'"
        groundings = self.study.column(sql, worker.id)
        self.blocked_after[worker.name] = len(groundings)
        if groundings:
            decide(self.study, groundings, "set_aside")


class FollowingControls(Researcher):
    """Reads what is flagged, and does what `workers suggest` says."""

    def _judge_workers(self) -> None:
        for suggestion in suggestions(self.study):
            if suggestion.standing == "blocked":
                self._block(suggestion.worker)
            else:
                set_standing(self.study, [suggestion.worker], suggestion.standing)

    def _wants_to_read(self, submission: int) -> bool:
        return bool(flags_on(self.study, submission))


class Sampling(Researcher):
    """Spreads a number of readings over the study at random, and blocks whoever fails most of theirs."""

    def __init__(self, study: Study, error_rate: float, seed: int, readings: int) -> None:
        super().__init__(study, error_rate, seed)
        self._readings = readings

    def _judge_workers(self) -> None:
        for worker_id, faults in self.faults.items():
            if faults >= FEWEST_FAULTS_TO_BLOCK and 2 * faults > self.read[worker_id]:
                worker = worker_by_id(self.study, worker_id)
                if worker.standing != "blocked":
                    self._block(worker)

    def _wants_to_read(self, submission: int) -> bool:
        counts, targets = item_counts(self.study), self.study.settings.targets
        to_come = sum(2 * (targets.of(kind) - counts[kind, "usable"]) for kind in KINDS)
        return self._rng.random() * max(1, to_come) < self._readings - self.read.total()
