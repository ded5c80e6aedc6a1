"""The options that train, evaluate and sweep share."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import click
from pydantic import BaseModel, ValidationError

from useevents.errors import UserError, describe_invalid
from useevents.training.models.run_record import EvaluationSettings, Machine

Command = Callable[..., Any]
Settings = TypeVar("Settings", bound=BaseModel)


def options_of(kind: type[BaseModel], **options: tuple[Any, str]) -> Callable[[Command], Command]:
    """An option for each named field, whose default is the field's. One that is left out is None."""

    def decorate(command: Command) -> Command:
        for name, (value_type, text) in reversed(options.items()):
            default = kind.model_fields[name].default
            shown = ",".join(default) if isinstance(default, tuple) else default
            is_flag = value_type is bool
            command = click.option(
                f"--{name.replace('_', '-')}",
                help=text if default is None or is_flag else f"{text}  [default: {shown}]",
                **({"is_flag": True} if is_flag else {"type": value_type}),
            )(command)
        return command

    return decorate


device_option = options_of(
    Machine, device=(click.Choice(["auto", "cpu", "cuda", "mps"], False), "Where to run.")
)
evaluation_options = options_of(
    EvaluationSettings,
    splits=(str, "Separated by commas."),
    limit=(int, "Most examples to score for each column and split."),
    generate=(int, "How many of those to generate answers for; 0 gives perplexities only."),
    max_new_tokens=(int, "The longest answer."),
    graphless=(bool, "Score only narrations without the graph: the paper's core test."),
)


def settings_from(kind: type[Settings], options: dict[str, Any]) -> Settings:
    try:
        return kind(**{name: options[name] for name in kind.model_fields if options.get(name) is not None})
    except ValidationError as error:
        raise UserError(f"An option is not valid ({describe_invalid(error)}). See --help.") from None


def evaluation_settings(options: dict[str, Any]) -> EvaluationSettings:
    splits = None if options["splits"] is None else listed(options["splits"].lower(), "--splits")
    return settings_from(EvaluationSettings, options | {"splits": splits})


def listed(text: str, option: str) -> list[str]:
    if not (items := text.replace(",", " ").split()):
        raise UserError(f"{option} is empty. Give one value or several, separated by commas.")
    return items


def report_folder(path: Path) -> Path:
    """Made now, so that a place that cannot be written is found before hours of work."""
    if path.is_file():
        raise UserError(f"{path} is a file. Name a folder to write.")
    path.mkdir(parents=True, exist_ok=True)
    return path
