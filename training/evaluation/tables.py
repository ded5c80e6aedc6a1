"""The tables of an evaluation, as text that the terminal and the report both show."""

from collections.abc import Iterator
from typing import NamedTuple

from useevents.events import one_line
from useevents.training.evaluation.intervals import Estimate
from useevents.training.evaluation.paper_results import PAPER_NOTICE, PAPER_TABLE_3, TABLE_3_COLUMNS
from useevents.training.evaluation.results import Metric, ModelResult, Results
from useevents.training.evaluation.scores import CONSTRAINED, PERPLEXITY, chosen_probes
from useevents.training.tasks.catalogue import TASKS, Split

ABSENT = "–"
LEGEND = (
    "Brackets hold 95% bootstrap intervals over rooms, or over events for USEEVENTS. "
    f"{ABSENT} marks what a recipe does not teach, a system did not answer, or a split does not hold."
)


class Column(NamedTuple):
    title: str
    probe: str
    metric: str = PERPLEXITY


class ResultTable(NamedTuple):
    title: str
    headers: list[str]
    rows: list[list[str]]
    caption: str = ""


TABLE_3 = [Column(title, probe) for probe, title in TABLE_3_COLUMNS.items()]
TABLE_4 = [
    Column("Game perplexity, with graph", "game_narration_with_graph"),
    Column("Game F1, with graph", "game_narration_with_graph", "f1"),
    Column("Game perplexity, no graph", "game_narration_without_graph"),
    Column("Game F1, no graph", "game_narration_without_graph", "f1"),
    Column("USEEVENT F1, no graph", "event_narration_without_graph", "f1"),
]
AS_RENDERED = [Column("Game F1", "game_narration", "f1"), Column("USEEVENT F1", "event_narration", "f1")]
ENVIRONMENT_ANSWERS = [Column("Exact match", "environment", "exact_match"), Column("F1", "environment", "f1")]
IDS_SHOWN = 3
UPDATE_METRICS = {
    "exact_match": "Exact match",
    "triple_f1": "Triple F1",
    "parses": "Parses",
    "executes": "Executes",
    "accepted_accuracy": "Right when accepted",
    "refused_accuracy": "Right when refused",
}
ENVIRONMENT = [
    Column("All", "environment"),
    *(
        Column(task.name, "environment", f"{PERPLEXITY}/{task.name}")
        for task in TASKS.values()
        if task.group == "environment"
    ),
]


def metric_of(model: ModelResult, split: Split, column: Column) -> Metric | None:
    probe = model.splits[split].get(column.probe)
    return probe.metrics.get(column.metric) if probe else None


def measured(results: Results, columns: list[Column]) -> list[Column]:
    probes = {probe.name for probe in chosen_probes(results.settings)}
    return [column for column in columns if column.probe in probes]


def table_3(results: Results, split: Split, *, with_paper: bool) -> Iterator[ResultTable]:
    """The perplexities, and each model's difference from the first."""
    columns, rows = measured(results, TABLE_3), []
    for model in results.models:
        rows.append(_row(model, split, columns))
        if with_paper:
            recipe = model.runs[0].settings.recipe
            paper = dict(zip(TABLE_3, PAPER_TABLE_3[recipe], strict=True))
            figures = (f"{paper[column]:.3f}" if paper[column] else ABSENT for column in columns)
            rows.append([f"{recipe} in the paper", *figures])
    rows.append(["Examples", *(_size(results, split, column) for column in columns)])
    yield ResultTable(f"Perplexity (Table 3), {split}", _headers(columns), rows, PAPER_NOTICE * with_paper)
    first, *others = results.models
    if others:
        rows = [
            [
                model.name,
                *(_cell(found and found.difference, "+") for found in _metrics(model, split, columns)),
            ]
            for model in others
        ]
        title = f"Perplexity less that of {first.name}, {split}"
        yield ResultTable(title, _headers(columns), rows, "Below zero is better.")


def all_tables(results: Results, split: Split, *, with_paper: bool) -> Iterator[ResultTable]:
    narrations = measured(results, TABLE_4)
    if results.has_runs:
        yield from table_3(results, split, with_paper=with_paper)
    else:
        narrations = [column for column in narrations if column.metric != PERPLEXITY]
    for title, columns in (("Narrations (Table 4)", narrations), ("Narrations as rendered", AS_RENDERED)):
        yield from _against_baseline(results, split, title, columns, "Say the action back")
    for title, probe in (
        ("Game updates", "game_update"),
        ("Game updates with the graph", "game_update_with_graph"),
        ("USEEVENT updates", "event_update"),
    ):
        for way, prefix in (("unconstrained", ""), ("constrained", CONSTRAINED)):
            columns = [Column(heading, probe, prefix + metric) for metric, heading in UPDATE_METRICS.items()]
            yield from _against_baseline(results, split, f"{title}, {way}", columns, "Always NO_MUTATION")
    yield from _against_baseline(results, split, "Environment answers", ENVIRONMENT_ANSWERS, "")
    if models := [model for model in results.models if metric_of(model, split, ENVIRONMENT[0])]:
        rows = [
            [column.title, *(_cell(metric_of(model, split, column), joiner=" ") for model in models)]
            for column in ENVIRONMENT
        ]
        yield ResultTable(
            f"Environment perplexity, {split}", ["Task", *(model.name for model in models)], rows
        )


def coverage_table(results: Results) -> Iterator[ResultTable]:
    def some(ids: list[str]) -> str:
        shown = [*(one_line(name)[:60] for name in ids[:IDS_SHOWN]), *["…"] * (len(ids) > IDS_SHOWN)]
        return "\n".join([f"{len(ids):,}", *shown])

    rows = [
        [model.name, f"{found.expected:,}", some(found.missing), some(found.unknown), f"{found.not_chosen:,}"]
        for model in results.models
        if (found := model.coverage)
    ]
    if rows:
        caption = (
            "A missing answer is marked wrong, but a set with no answers has no scores. Not chosen are "
            "those for other splits or past the limit. results.json lists every missing and unknown id."
        )
        yield ResultTable(
            "Answers", ["Model", "Expected", "Missing", "Unknown ids", "Not chosen"], rows, caption
        )


def _against_baseline(
    results: Results, split: Split, title: str, columns: list[Column], baseline: str
) -> Iterator[ResultTable]:
    if models := [model for model in results.models if any(_metrics(model, split, columns))]:
        found = {
            name: probe for model in models for name, probe in model.splits[split].items() if probe.baseline
        }
        trivial = (
            found[probe].baseline.get(metric.removeprefix(CONSTRAINED)) if probe in found else None
            for _, probe, metric in columns
        )
        rows = [
            *(_row(model, split, columns) for model in models),
            *([[baseline, *map(_cell, trivial)]] if baseline else []),
            ["Examples", *(_size(results, split, column) for column in columns)],
        ]
        yield ResultTable(f"{title}, {split}", _headers(columns), rows)


def _headers(columns: list[Column]) -> list[str]:
    return ["Model", *(column.title for column in columns)]


def _metrics(model: ModelResult, split: Split, columns: list[Column]) -> list[Metric | None]:
    return [metric_of(model, split, column) for column in columns]


def _row(model: ModelResult, split: Split, columns: list[Column]) -> list[str]:
    return [model.name, *map(_cell, _metrics(model, split, columns))]


def _size(results: Results, split: Split, column: Column) -> str:
    for model in results.models:
        if found := metric_of(model, split, column):
            return str(found.examples)
    return ABSENT


def _cell(found: Estimate | None, sign: str = "", joiner: str = "\n") -> str:
    if found is None:
        return ABSENT

    def number(value: float) -> str:
        return f"{value:{sign}.3f}" if abs(value) < 100 else f"{value:{sign}.0f}"

    parts = [number(found.value)]
    if found.interval:
        parts.append(f"[{', '.join(map(number, found.interval))}]")
    if isinstance(found, Metric) and len(found.by_run) > 1:
        parts.append(f"seeds {number(min(found.by_run))} to {number(max(found.by_run))}")
    return joiner.join(parts)
