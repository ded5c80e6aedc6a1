"""Writing results.json, and report.html: one file with tables, plots and sample predictions."""

import base64
import io
from pathlib import Path
from typing import TYPE_CHECKING

from jinja2 import Environment, PackageLoader, StrictUndefined

from useevents.files import atomic_file
from useevents.progress import note
from useevents.training.evaluation.results import Results
from useevents.training.evaluation.tables import (
    LEGEND,
    TABLE_3,
    all_tables,
    coverage_table,
    measured,
    metric_of,
)
from useevents.training.models.run_record import write_json
from useevents.training.tasks.catalogue import Split

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def write_report(results: Results, folder: Path, *, with_paper: bool) -> None:
    write_json(folder / "results.json", results)
    templates = Environment(
        loader=PackageLoader("useevents.training.evaluation"), autoescape=True, undefined=StrictUndefined
    )
    page = templates.get_template("report.html").render(
        results=results,
        legend=LEGEND,
        curves=results.has_runs and _image(_validation_curves(results)),
        coverage=coverage_table(results),
        sections=[
            (
                split,
                results.has_runs and _image(_perplexities(results, split)),
                all_tables(results, split, with_paper=with_paper),
            )
            for split in results.splits
        ],
    )
    with atomic_file(folder / "report.html") as file:
        file.write(page)
    note(f"Wrote results.json and report.html in {folder}.")


def _perplexities(results: Results, split: Split) -> "Figure":
    models, columns = results.models, measured(results, TABLE_3)
    rows = len(columns) // 2  # Game actions on the left, and USEEVENTS on the right.
    figure = _figure(10, rows * (1 + 0.25 * len(models)))
    games_first = sorted(columns, key=lambda column: column.probe.startswith("event_"))
    panels = figure.subplots(rows, 2, sharey=True, squeeze=False).T.flat
    for axes, column in zip(panels, games_first, strict=True):
        axes.set_title(column.title, fontsize=10)
        axes.set_yticks(range(len(models)), [model.name for model in models], parse_math=False)
        axes.set_ylim(len(models) - 0.5, -0.5)
        for row, model in enumerate(models):
            if found := metric_of(model, split, column):
                axes.hlines(row, *(found.interval or (found.value, found.value)), color=f"C{row}")
                axes.plot(found.value, row, "o", color=f"C{row}")
        if not axes.has_data():
            axes.set_xticks([])
    return figure


def _validation_curves(results: Results) -> "Figure":
    figure = _figure(10, 3)
    axes = figure.subplots()
    lines = {}
    for number, model in enumerate(results.models):
        for run in model.runs:
            seen = [point.step * run.settings.batch_size for point in run.validations]
            (lines[model.name],) = axes.plot(seen, [point.loss for point in run.validations], f"o-C{number}")
    axes.set(xlabel="Training examples", ylabel="Validation loss")
    for text in axes.legend(lines.values(), lines.keys()).get_texts():
        text.set_parse_math(False)
    return figure


def _figure(width: float, height: float) -> "Figure":
    from matplotlib.figure import Figure  # Slow to import, and a report on predictions has no plots.

    return Figure(figsize=(width, height), layout="constrained")


def _image(figure: "Figure") -> str:
    buffer = io.BytesIO()
    figure.savefig(buffer, format="svg", metadata={"Date": None})
    return f"data:image/svg+xml;base64,{base64.b64encode(buffer.getvalue()).decode()}"
