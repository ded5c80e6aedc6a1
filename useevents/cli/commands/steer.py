"""Steering a study by a trained model."""

from pathlib import Path

import click

from useevents.cli.group import EXISTING_FOLDER, cli, study_argument
from useevents.cli.training_options import device_option
from useevents.errors import UserError
from useevents.progress import working

SHOWN = 10


@cli.command()
@study_argument
@click.option("--model", type=EXISTING_FOLDER, help="The folder that 'train' wrote.")
@click.option("--tasks", type=EXISTING_FOLDER, help="Tasks that were built from this study's export.")
@click.option("--off", is_flag=True, help="Stop steering by a model.")
@device_option
def steer(folder: Path, model: Path | None, tasks: Path | None, off: bool, device: str | None) -> None:
    """Favour the objects and outcomes on which a model does worst."""
    from useevents.collection.study.folder import Study
    from useevents.collection.workflow.weak_spots import WeakSpots, find_weak_spots, save_weak_spots

    with Study(folder) as study:
        if off and not (model or tasks):
            save_weak_spots(study, WeakSpots())
            click.echo("No model steers the study.")
            return
        if off or not (model and tasks):
            raise UserError("Give both --model and --tasks, or --off alone.")
        with working("Loading the model"):
            from useevents.training.evaluation.event_losses import event_losses
            from useevents.training.models.world_model import WorldModel
            from useevents.training.tasks.folder import TaskFolder

            spots = find_weak_spots(
                study, event_losses(WorldModel(model, device or "auto"), TaskFolder(tasks))
            )
        save_weak_spots(study, spots)
        click.echo(f"The mean loss is {spots.mean:.2f} over {spots.events:,} valid events.")
        for title, losses in (("Objects", spots.objects), ("Outcomes", spots.outcomes)):
            worst = [f"{name.replace('_', ' ')} ({loss:.2f})" for name, loss in losses.items()][:SHOWN]
            click.echo(f"{title} above it, now favoured: {len(losses):,}. {', '.join(worst)}".strip())
        if spots.outcomes and not study.settings.narration.hints:
            click.echo("Outcomes are favoured through hints, which are off. Set narration.hints = true.")
