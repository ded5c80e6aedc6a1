"""`judgements`: planning, reporting and exporting a human evaluation."""

import json
import shutil
import sys
from pathlib import Path

import click

from useevents.cli.group import ANY_PATH, EXISTING_PATH, cli, json_option, study_argument
from useevents.errors import UserError
from useevents.progress import note, working

TABLE_4_COLUMNS = 160
"""The width of terminal that the table needs with the automatic metrics beside it."""


@cli.group()
def judgements() -> None:
    """Plan, report and export a human evaluation."""


@judgements.command()
@click.argument("folder", metavar="[STUDY]", type=ANY_PATH, required=False)
@click.option("--difference", default=0.15, show_default=True, help="In the share marked all good.")
@click.option("--baseline-share", default=0.57, show_default=True, help="The default is the paper's model A.")
@click.option("--power", type=click.FloatRange(0.5, 0.999), default=0.8, show_default=True)
@click.option("--models", type=click.IntRange(2, 100), help="With the baseline.  [default: STUDY's, or 2]")
@click.option("--workers", type=click.IntRange(2, 10**6), default=30, show_default=True)
@click.option(
    "--correlation",
    type=click.FloatRange(0, 0.99),
    default=0.0,
    show_default=True,
    help="How far workers have their own taste in models. Mere strictness cancels out.",
)
@json_option
def plan(
    folder: Path | None,
    difference: float,
    baseline_share: float,
    power: float,
    models: int | None,
    workers: int,
    correlation: float,
    as_json: bool,
) -> None:
    """Say how many judgements a difference needs, and what they would cost in STUDY."""
    from useevents.collection.study.folder import Study
    from useevents.collection.workflow.budget import money
    from useevents.training.evaluation.judgement_statistics import judgements_needed

    study = None
    if folder:
        with Study(folder) as study:
            models = models or len(study.settings.evaluation.models)
    models = max(models or 2, 2)
    each = judgements_needed(
        baseline_share, difference, power=power, models=models, workers=workers, correlation=correlation
    )
    cents = each * models * study.settings.evaluation.reward_cents if study else None
    if as_json:
        click.echo(
            json.dumps({"each": each, "models": models, "total": each * models, "reward_cents": cents})
        )
        return
    click.echo(
        f"{each:,} judgements of each of {models} models, {each * models:,} in all from {workers:,} workers, "
        f"tell {baseline_share + difference:.2f} from {baseline_share:.2f} with a chance of {power:.0%}."
    )
    if study:
        cost = f" The plan's rewards come to {money(study, cents)}, before fees." if cents else ""
        click.echo(f"evaluation.interactions is {study.settings.evaluation.interactions:,}.{cost}")


@judgements.command()
@study_argument
@click.option("--baseline", metavar="MODEL", help="[default: the first in study.toml]")
@click.option(
    "--metrics",
    multiple=True,
    type=EXISTING_PATH,
    help="What 'evaluate' or 'sweep' wrote. Repeatable.  [default: results in or beside the models' folders]",
)
@json_option
def report(folder: Path, baseline: str | None, metrics: tuple[Path, ...], as_json: bool) -> None:
    """Print Table 4, tests against a baseline, and what people typed."""
    from useevents.cli.tables import print_tables
    from useevents.collection.reports.judgement_report import judgement_report
    from useevents.collection.reports.judgement_tables import report_tables
    from useevents.collection.study.folder import Study

    with Study(folder) as study, working("Counting"):
        found = judgement_report(study, baseline, metrics)
    if as_json:
        click.echo(found.model_dump_json())
        return
    narrow = sys.stdout.isatty() and shutil.get_terminal_size().columns < TABLE_4_COLUMNS
    print_tables(report_tables(found, narrow=narrow), found.notes)


@judgements.command()
@study_argument
@click.option("-o", "--output", type=ANY_PATH, required=True, metavar="FILE", help="The JSONL file to write.")
@click.option(
    "--false-alarm", "false_alarms", multiple=True, metavar="TEXT", help="Is no personal detail. Repeatable."
)
def export(folder: Path, output: Path, false_alarms: tuple[str, ...]) -> None:
    """Write the judgements that count, under pseudonyms and without personal details."""
    from useevents.collection.reports.judgements import counted_judgements, export_judgements
    from useevents.collection.study.origin import open_to_export

    if output.suffix.lower() != ".jsonl":
        raise UserError(f"Judgements are written as JSON lines, so name a file like {output.stem}.jsonl.")
    with open_to_export(folder) as study, working("Counting"):
        found = counted_judgements(study)
    if not found:
        raise UserError(f"{folder} has no judgements that count yet. 'useevents status' shows its progress.")
    left_out = export_judgements(found, output, false_alarms)
    note(f"Wrote {len(found):,} {'scripted ' * found[0].scripted}judgements to {output}.")
    if left_out:
        note("Left out the actions that hold these, and their narrations. --false-alarm TEXT keeps one.")
        for detail in left_out:
            note(f"  {detail}")
