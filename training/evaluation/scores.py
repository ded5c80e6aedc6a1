"""What an evaluation measures, and the record of what it found."""

from typing import NamedTuple

from pydantic import BaseModel

from useevents.training.evaluation.intervals import Tally
from useevents.training.models.run_record import EvaluationSettings, RunRecord
from useevents.training.tasks.catalogue import TASKS, Group, Split

SCORES_FORMAT_VERSION = 2
PERPLEXITY = "perplexity"
CONSTRAINED = "constrained/"
"""Begins the name of a metric of updates that were decoded so as to parse."""


class Probe(NamedTuple):
    """A set of held-out examples, and the condition under which a model sees them."""

    name: str
    group: Group
    events: bool
    graph: bool | None
    """None drops the graph at the rate of the model's own training, as Table 3 does."""
    generates: bool

    @property
    def tasks(self) -> set[str]:
        return {
            task.name
            for task in TASKS.values()
            if task.group == self.group and (task.source == "use_event") == self.events
        }


PROBES = (
    Probe("game_narration", "narration", events=False, graph=None, generates=False),
    Probe("game_narration_with_graph", "narration", events=False, graph=True, generates=True),
    Probe("game_narration_without_graph", "narration", events=False, graph=False, generates=True),
    Probe("game_update", "update", events=False, graph=None, generates=True),
    Probe("game_update_with_graph", "update", events=False, graph=True, generates=True),
    Probe("event_narration", "narration", events=True, graph=None, generates=False),
    Probe("event_narration_without_graph", "narration", events=True, graph=False, generates=True),
    Probe("event_update", "update", events=True, graph=None, generates=True),
    Probe("environment", "environment", events=False, graph=None, generates=False),
)


def chosen_probes(settings: EvaluationSettings) -> list[Probe]:
    return [probe for probe in PROBES if probe.graph is False or not settings.graphless]


class Sample(BaseModel):
    task: str
    input: str
    label: str
    prediction: str


class ProbeScores(BaseModel):
    metrics: dict[str, Tally]
    examples: dict[str, int]
    """How many examples each metric rests on."""
    baseline: dict[str, Tally]
    """The same metrics for a trivial answer: NO_MUTATION, or the action said back."""
    samples: list[Sample]


class Coverage(BaseModel):
    """How much of what was asked a system other than a trained model answered."""

    expected: int
    missing: list[str]
    unknown: list[str] = []
    """Ids that the task folder does not have."""
    not_chosen: int = 0
    """Predictions for its other splits, or for examples past the limit."""


class ModelScores(BaseModel):
    format_version: int = SCORES_FORMAT_VERSION
    run: RunRecord | None = None
    coverage: Coverage | None = None
    settings: EvaluationSettings
    tasks_hash: str
    splits: dict[Split, dict[str, ProbeScores]]
