"""Scoring, training and choosing drafters."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING

import click

from useevents.cli.group import ANY_PATH, EXISTING_FILE, cli, json_option, study_argument
from useevents.errors import UserError
from useevents.progress import note, working

if TYPE_CHECKING:
    from useevents.events import Event
    from useevents.grounding.scoring import Score
    from useevents.grounding.trials import Trial


@cli.group()
def drafter() -> None:
    """Score, train and choose the model that drafts groundings."""


@drafter.command()
@click.argument("events_file", metavar="EVENTS", type=EXISTING_FILE)
@click.option("--study", "folder", type=ANY_PATH, help="Use this study's drafter, within its budget.")
@click.option("--model", help="Use this trained drafter's folder, or this local instruct model.")
@click.option("-o", "--output", metavar="DRAFTS", type=ANY_PATH, help="Write the drafts as clean events.")
@json_option
def score(
    events_file: Path, folder: Path | None, model: str | None, output: Path | None, as_json: bool
) -> None:
    """Draft the narrations of clean events afresh, and score the drafts against them."""
    from useevents.event_files import load_events
    from useevents.files import atomic_file
    from useevents.grounding.trials import unchanged_score

    if folder and model:
        raise UserError("Give --study or --model, not both.")
    if output and output.exists() and output.samefile(events_file):
        raise UserError(f"The drafts would replace {events_file}. Name another file after -o.")
    if not (events := list(load_events(events_file))):
        raise UserError(f"{events_file} holds no events. Give a file that 'clean' or 'export' wrote.")
    if output:
        # Opened first, so that a file that cannot be written is known before anything is spent.
        with atomic_file(output) as file:
            trial = _trial(events, folder, model)
            file.writelines(event.model_dump_json() + "\n" for event in trial.drafted_events)
    else:
        trial = _trial(events, folder, model)
    if as_json:
        click.echo(json.dumps(trial.summary() | {"unchanged": unchanged_score(events).with_mean()}))
        return
    _print_scores({trial.drafter: trial.score, "objects unchanged": unchanged_score(events)})
    click.echo(
        f"\n{len(events):,} drafts, {trial.fallbacks:,} of them fallbacks, in {trial.seconds:.1f} s: "
        f"{trial.seconds / len(events):.2f} s a draft, with loading. "
        + (f"Cost {trial.cost:.4f}, or {trial.cost / len(events):.5f} a draft." if trial.cost else "No cost.")
    )


@working("Drafting")
def _trial(events: list["Event"], folder: Path | None, model: str | None) -> "Trial":
    from useevents.grounding.drafter import Drafter
    from useevents.grounding.settings import BUILT_IN, DrafterSettings
    from useevents.grounding.trials import run_trial

    if folder is None:
        return run_trial(events, Drafter(DrafterSettings(model=model or BUILT_IN)))
    from useevents.collection.drafting.budgeted import BudgetedDrafter
    from useevents.collection.drafting.choice import drafter_settings
    from useevents.collection.study.folder import Study

    with Study(folder) as study:
        return run_trial(events, BudgetedDrafter(study, drafter_settings(study)))


def _print_scores(scores: Mapping[str, "Score"]) -> None:
    from useevents.cli.tables import print_table

    columns = [each.with_mean() for each in scores.values()]
    print_table(
        ["", *scores],
        ([part.replace("_", " "), *(_figure(column[part]) for column in columns)] for part in columns[0]),
    )


def _figure(value: float | None) -> str:
    return "" if value is None else f"{value:.3f}"


@drafter.command()
@study_argument
def train(folder: Path) -> None:
    """Learn from the approved corrections, and switch if that scores better.

    It can run beside `serve`. After Ctrl-C, run it again to carry on.
    """
    import shlex

    from useevents.collection.drafting.choice import drafter_settings
    from useevents.collection.study.folder import Study
    from useevents.grounding.local_child import give_way
    from useevents.grounding.small.adapters import drafter_name

    with working("Loading PyTorch"):
        from useevents.collection.drafting.learning import learn_from_study
    give_way()
    with Study(folder) as study, working("Learning"):
        learned = learn_from_study(study)
        rival = drafter_name(drafter_settings(study, learned.rival))
    _print_scores(
        {learned.name: learned.score} | ({rival: learned.rival_score} if learned.rival_score else {})
    )
    use = f"useevents drafter use {shlex.quote(str(folder))}"
    click.echo(f"\nLearned from {learned.taught:,} events, and scored on {learned.held_back:,} others.")
    if learned.is_better:
        click.echo(f"The study now drafts with {learned.name}. To undo that, run: {use} {learned.rival}")
    else:
        reason = "scores no worse" if learned.rival_score else "wrote too few of their drafts to be compared"
        click.echo(f"The study keeps {rival}, which {reason}. To switch anyway, run: {use} {learned.name}")


@drafter.command()
@study_argument
@click.argument("name")
def use(folder: Path, name: str) -> None:
    """Draft with a learned drafter, or with `configured`, the one in study.toml."""
    from useevents.collection.drafting.choice import choose_drafter, drafter_settings
    from useevents.collection.study.folder import Study
    from useevents.grounding.small.adapters import drafter_name

    with Study(folder) as study:
        choose_drafter(study, name)
        note(f"New drafts will be by {drafter_name(drafter_settings(study))}.")


@drafter.command("list")
@study_argument
def list_drafters(folder: Path) -> None:
    """Show each drafter's fallbacks, and how much workers changed its drafts."""
    from useevents.cli.tables import print_table
    from useevents.collection.reports.drafters import drafter_reports
    from useevents.collection.reports.field_changes import count_new_groundings
    from useevents.collection.study.folder import Study

    with Study(folder) as study, working("Comparing groundings with their drafts"):
        while count_new_groundings(study):
            pass
        reports = drafter_reports(study)

    def share(part: int, whole: int) -> str:
        return f"{part / whole:.0%}" if whole else ""

    print_table(
        ["drafter", "drafts", "fallbacks", "corrected", "fields changed", "left untouched"],
        (
            [
                f"{name} (in use)" if in_use else name,
                drafts,
                share(fallbacks, drafts),
                changes.groundings,
                share(changes.changed.total(), changes.asked.total()),
                share(changes.untouched, changes.groundings),
            ]
            for name, in_use, drafts, fallbacks, changes in reports
        ),
    )


@drafter.command()
@study_argument
def resume(folder: Path) -> None:
    """Have a served study try its drafter again, after a fault stopped it."""
    from useevents.collection.drafting.queue import PROBLEM
    from useevents.collection.study.folder import Study

    with Study(folder) as study:
        note("Drafting will be tried again." if study.meta(PROBLEM) else "Drafting had not stopped.")
        study.set_meta(PROBLEM, "")


@drafter.command()
@click.option("-o", "--output", metavar="DIR", type=ANY_PATH, required=True, help="Where to write it.")
@working("Training")
def rebuild(output: Path) -> None:
    """Train the built-in drafter afresh from its events. After Ctrl-C, run it again to carry on."""
    from useevents.grounding.small.built_in import rebuild_built_in

    rebuild_built_in(output)
    note(f"Wrote {output}.")
