"""train and sweep."""

from pathlib import Path
from typing import Any

import click

from useevents.cli.group import ANY_PATH, EXISTING_FOLDER, cli, json_option
from useevents.cli.training_options import (
    device_option,
    evaluation_options,
    evaluation_settings,
    listed,
    options_of,
    report_folder,
    settings_from,
)
from useevents.errors import UserError
from useevents.progress import working
from useevents.training.models.run_record import Machine, TrainSettings
from useevents.training.tasks.catalogue import TASKS
from useevents.training.tasks.recipes import RECIPES, recipe_named

_training_options = options_of(
    TrainSettings,
    model=(str, "A Hugging Face seq2seq name or folder to start from."),
    epochs=(float, "Passes over the recipe's examples."),
    max_steps=(int, "Train for exactly this many steps instead."),
    narrations=(int, "Or on this many narrations, the same in every recipe, with its other tasks on top."),
    batch_size=(int, "Examples in a step, over all processes."),
    learning_rate=(float, "The peak rate."),
    budget=(int, "Most tokens in an input.  [default: what the model reads, up to 1024]"),
    validate_every=(int, "Steps between validations.  [default: a twentieth of the run, at least 100]"),
    validation_examples=(int, "[default: an eighth of the examples between validations, up to 2000]"),
)
_weight_option = click.option(
    "--weight",
    multiple=True,
    metavar="TASK=N",
    help="Multiply a task's examples by N; 0 leaves it out. Repeatable.",
)
_machine_options = options_of(
    Machine,
    precision=(
        click.Choice(["auto", "fp32", "bf16", "fp16"], False),
        "auto is bf16 where the hardware has it.",
    ),
    tokens_per_pass=(int, "Lower it to use less memory.  [default: 4096 on a CPU, 16384 on a GPU]"),
    save_minutes=(float, "How often to save the state that a run resumes from."),
)


@cli.command()
@click.argument("tasks", type=EXISTING_FOLDER)
@click.option("--recipe", required=True, help="A to I, as in the paper's Table 3.")
@click.option("-o", "--output", type=ANY_PATH, required=True, help="The folder for the model.")
@options_of(TrainSettings, seed=(int, "Decides the order of examples and all dropout."))
@_training_options
@_weight_option
@device_option
@_machine_options
def train(tasks: Path, output: Path, **options: Any) -> None:
    """Fine-tune a model on TASKS. Run it again to resume."""
    settings, machine = _train_settings(options), settings_from(Machine, options)

    with working("Loading PyTorch"):
        from useevents.training.models import trainer
    from useevents.training.tasks.folder import TaskFolder

    with working("Training"):
        trainer.train(TaskFolder(tasks), settings, output, machine)


@cli.command()
@click.argument("tasks", type=EXISTING_FOLDER)
@click.option(
    "-o", "--output", type=ANY_PATH, required=True, help="The folder for the models and the report."
)
@click.option("--recipes", default=",".join(RECIPES), show_default=True, help="The first is the baseline.")
@click.option("--seeds", default="0", show_default=True, help="Separated by commas.")
@_training_options
@_weight_option
@device_option
@_machine_options
@evaluation_options
@json_option
def sweep(tasks: Path, output: Path, recipes: str, seeds: str, as_json: bool, **options: Any) -> None:
    """Train and evaluate recipes, and print Table 3 beside the paper's. Run it again to resume."""
    runs = [
        _train_settings(options | {"recipe": recipe, "seed": seed})
        for recipe in listed(recipes, "--recipes")
        for seed in listed(seeds, "--seeds")
    ]
    runs = list({(run.recipe, run.seed): run for run in runs}.values())
    evaluation, machine = evaluation_settings(options), settings_from(Machine, options)

    from useevents.cli.tables import print_tables
    from useevents.training.evaluation.report import write_report
    from useevents.training.evaluation.tables import LEGEND, table_3
    from useevents.training.tasks.folder import TaskFolder

    with working("Loading PyTorch"):
        from useevents.training.sweep import sweep as run_sweep
    with working("Sweeping"):
        results = run_sweep(TaskFolder(tasks), runs, evaluation, report_folder(output), machine)
    if results is None:
        return
    write_report(results, output, with_paper=True)
    if as_json:
        click.echo(results.model_dump_json())
    else:
        print_tables(
            [table for split in results.splits for table in table_3(results, split, with_paper=True)],
            [LEGEND],
        )


def _train_settings(options: dict[str, Any]) -> TrainSettings:
    recipe = recipe_named(options["recipe"])
    names = {task.lower(): task for task in TASKS}
    weights = {}
    for text in options["weight"]:
        task, _, number = (part.strip() for part in text.partition("="))
        try:
            weights[names.get(task.lower(), task)] = float(number)
        except ValueError:
            raise UserError(f"The weight '{text}' is not TASK=N. Write it as UseEventActions=2.5.") from None
    return settings_from(TrainSettings, options | {"recipe": recipe.name, "weights": weights})
