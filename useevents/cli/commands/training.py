"""train, evaluate and sweep."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import click
from pydantic import BaseModel, ValidationError

from useevents.cli.group import ANY_PATH, EXISTING_FOLDER, cli, json_option
from useevents.errors import UserError, describe_invalid
from useevents.progress import note
from useevents.training.models.run_record import EvaluationSettings, Machine, TrainSettings, read_record
from useevents.training.tasks.catalogue import TASKS
from useevents.training.tasks.recipes import RECIPES, recipe_named

Command = Callable[..., Any]
Settings = TypeVar("Settings", bound=BaseModel)


def _options(kind: type[BaseModel], **options: tuple[Any, str]) -> Callable[[Command], Command]:
    """An option for each named field, so that its default is stated once."""

    def decorate(command: Command) -> Command:
        for name, (value_type, text) in reversed(options.items()):
            default = kind.model_fields[name].default
            command = click.option(
                f"--{name.replace('_', '-')}",
                default=",".join(default) if isinstance(default, tuple) else default,
                show_default=default is not None and value_type is not bool,
                help=text,
                **({"is_flag": True} if value_type is bool else {"type": value_type}),
            )(command)
        return command

    return decorate


_training_options = _options(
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
_device_option = _options(
    Machine, device=(click.Choice(["auto", "cpu", "cuda", "mps"], False), "Where to run.")
)
_machine_options = _options(
    Machine,
    precision=(
        click.Choice(["auto", "fp32", "bf16", "fp16"], False),
        "auto is bf16 where the hardware has it.",
    ),
    tokens_per_pass=(int, "Lower it to use less memory.  [default: 4096 on a CPU, 16384 on a GPU]"),
    save_minutes=(float, "How often to save the state that a run resumes from."),
)
_evaluation_options = _options(
    EvaluationSettings,
    splits=(str, "Separated by commas."),
    limit=(int, "Most examples to score for each column and split."),
    generate=(int, "How many of those to generate answers for; 0 gives perplexities only."),
    max_new_tokens=(int, "The longest answer."),
    graphless=(bool, "Score only narrations without the graph: the paper's core test."),
)


@cli.command()
@click.argument("tasks", type=EXISTING_FOLDER)
@click.option("--recipe", required=True, help="A to I, as in the paper's Table 3.")
@click.option("-o", "--output", type=ANY_PATH, required=True, help="The folder for the model.")
@_options(TrainSettings, seed=(int, "Decides the order of examples and all dropout."))
@_training_options
@_weight_option
@_device_option
@_machine_options
def train(tasks: Path, output: Path, **options: Any) -> None:
    """Fine-tune a model on TASKS. Run it again to resume."""
    settings, machine = _train_settings(options), _settings(Machine, options)

    from useevents.training.models import trainer
    from useevents.training.tasks.folder import TaskFolder

    trainer.train(TaskFolder(tasks), settings, output, machine)


@cli.command()
@click.argument("models", metavar="MODEL...", nargs=-1, required=True, type=EXISTING_FOLDER)
@click.option("--tasks", type=EXISTING_FOLDER, required=True, help="The folder that 'tasks build' wrote.")
@click.option(
    "-o", "--output", type=ANY_PATH, help="The report's folder.  [default: evaluation, in the first MODEL]"
)
@_evaluation_options
@click.option(
    "--batch-size", type=click.IntRange(min=1), default=16, show_default=True, help="Affects speed only."
)
@_device_option
@json_option
def evaluate(
    models: tuple[Path, ...], tasks: Path, output: Path | None, as_json: bool, **options: Any
) -> None:
    """Score models on held-out examples, and compare each with the first."""
    settings = _evaluation_settings(options)
    for model in models:
        read_record(model)
    output = _report_folder(output or models[0] / "evaluation")

    from useevents.cli.tables import print_tables
    from useevents.training.evaluation import scoring
    from useevents.training.evaluation.report import write_report
    from useevents.training.evaluation.results import compare
    from useevents.training.evaluation.tables import LEGEND, all_tables
    from useevents.training.models.world_model import WorldModel
    from useevents.training.tasks.folder import TaskFolder

    folder = TaskFolder(tasks)
    names_differ = len({model.absolute().name for model in models}) == len(models)
    scores = {}
    for model in dict.fromkeys(models):
        note(f"Evaluating {model}.")
        found = scoring.evaluate(
            WorldModel(model, options["device"]), folder, settings, options["batch_size"]
        )
        scores[model.absolute().name if names_differ else str(model)] = [found]
    results = compare(scores)
    write_report(results, output, with_paper=False)
    if as_json:
        click.echo(results.model_dump_json())
    else:
        print_tables(
            [table for split in results.splits for table in all_tables(results, split, with_paper=False)],
            [LEGEND],
        )


@cli.command()
@click.argument("tasks", type=EXISTING_FOLDER)
@click.option(
    "-o", "--output", type=ANY_PATH, required=True, help="The folder for the models and the report."
)
@click.option("--recipes", default=",".join(RECIPES), show_default=True, help="The first is the baseline.")
@click.option("--seeds", default="0", show_default=True, help="Separated by commas.")
@_training_options
@_weight_option
@_device_option
@_machine_options
@_evaluation_options
@json_option
def sweep(tasks: Path, output: Path, recipes: str, seeds: str, as_json: bool, **options: Any) -> None:
    """Train and evaluate recipes, and print Table 3 beside the paper's. Run it again to resume."""
    runs = [
        _train_settings(options | {"recipe": recipe, "seed": seed})
        for recipe in _listed(recipes, "--recipes")
        for seed in _listed(seeds, "--seeds")
    ]
    runs = list({(run.recipe, run.seed): run for run in runs}.values())
    evaluation, machine = _evaluation_settings(options), _settings(Machine, options)

    from useevents.cli.tables import print_tables
    from useevents.training.evaluation.report import write_report
    from useevents.training.evaluation.tables import LEGEND, table_3
    from useevents.training.sweep import sweep as run_sweep
    from useevents.training.tasks.folder import TaskFolder

    results = run_sweep(TaskFolder(tasks), runs, evaluation, _report_folder(output), machine)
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


def _settings(kind: type[Settings], options: dict[str, Any]) -> Settings:
    try:
        return kind(**{name: options[name] for name in kind.model_fields if name in options})
    except ValidationError as error:
        raise UserError(f"An option is not valid ({describe_invalid(error)}). See --help.") from None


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
    return _settings(TrainSettings, options | {"recipe": recipe.name, "weights": weights})


def _evaluation_settings(options: dict[str, Any]) -> EvaluationSettings:
    return _settings(EvaluationSettings, options | {"splits": _listed(options["splits"].lower(), "--splits")})


def _listed(text: str, option: str) -> list[str]:
    if not (items := text.replace(",", " ").split()):
        raise UserError(f"{option} is empty. Give one value or several, separated by commas.")
    return items


def _report_folder(path: Path) -> Path:
    """Made now, so that a place that cannot be written is found before hours of work."""
    if path.is_file():
        raise UserError(f"{path} is a file. Name a folder to write.")
    path.mkdir(parents=True, exist_ok=True)
    return path
