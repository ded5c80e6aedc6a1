"""A report of judgements as tables, which the terminal and the dashboard both show."""

from collections.abc import Iterator

from useevents.collection.reports.judgement_report import AUTOMATIC, MEASURES, Report
from useevents.training.evaluation.intervals import Estimate
from useevents.training.evaluation.tables import ABSENT, ResultTable


def report_tables(report: Report, *, narrow: bool = False) -> Iterator[ResultTable]:
    """If `narrow`, the automatic metrics go below Table 4 instead of beside it."""
    titles = [column.title for column in AUTOMATIC]
    automatic = {row.name: [_number(row.automatic.get(title)) for title in titles] for row in report.models}
    yield ResultTable(
        f"{'Scripted judgements' if report.scripted else 'Human evaluation'} (Table 4)",
        ["Model", "Judged", "Workers", *MEASURES.values(), *([] if narrow else titles)],
        [
            [
                *map(str, (row.name, row.judgements, row.workers)),
                *(_cell(row.shares[measure], gap="\n" if narrow else " ") for measure in MEASURES),
                *([] if narrow else automatic[row.name]),
            ]
            for row in report.models
        ],
        "Brackets hold 95% intervals that allow for repeat workers. “Both” counts in both columns of faults.",
    )
    if narrow:
        rows = [[name, *cells] for name, cells in automatic.items()]
        yield ResultTable("Automatic metrics", ["Model", *titles], rows, "Of narrations in held-out rooms.")
    if len(report.models) > 1:
        yield ResultTable(
            f"Difference from {report.baseline}",
            ["Model", "Measure", "Difference", "p", "Adjusted p"],
            [
                [row.name, MEASURES[measure], _cell(gap, "+"), _p(gap.p), _p(gap.adjusted_p)]
                for row in report.models
                for measure, gap in reversed(row.differences.items())
            ],
            "Two-sided, with errors clustered by worker. Holm's adjustment is over the models.",
        )
    total = sum(group.judgements for group in report.actions)
    yield ResultTable(
        "What was typed (section 4.3.1)",
        ["Action", "Count", "Share", "Engine accepts", *(f"All good, {row.name}" for row in report.models)],
        [
            [
                group.name,
                str(group.judgements),
                f"{group.judgements / total:.2f}",
                str(group.engine_accepts),
                *(f"{good} of {judged}" if judged else ABSENT for good, judged in group.all_good.values()),
            ]
            for group in report.actions
        ],
        "A verb is known if the engine has a rule for it. Objects are counted by the shape of the sentence.",
    )


def _cell(found: Estimate, sign: str = "", gap: str = " ") -> str:
    interval = (
        f"{gap}[{found.interval[0]:{sign}.2f}, {found.interval[1]:{sign}.2f}]" if found.interval else ""
    )
    return f"{found.value:{sign}.2f}{interval}"


def _number(value: float | None) -> str:
    return ABSENT if value is None else f"{value:.3f}"


def _p(value: float | None) -> str:
    return "<0.001" if value is not None and value < 0.001 else _number(value)
