"""The command group and the argument types that commands share."""

import importlib
import shlex
from pathlib import Path
from typing import Any

import click


class PathType(click.Path):
    """click.Path that gives a pathlib.Path, which click 7 (Mephisto's pin) cannot."""

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        return Path(str(super().convert(value, param, ctx)))


ANY_PATH = PathType()
EXISTING_FILE = PathType(exists=True, dir_okay=False)
EXISTING_FOLDER = PathType(exists=True, file_okay=False)
EXISTING_PATH = PathType(exists=True)
AFRESH_HELP = (
    "Splitting afresh moves events: earlier figures cannot be compared with new ones, and earlier models may "
    "have trained on the new test events."
)


# Their options show the defaults of records that take long to import, so they are searched last.
_SLOW_MODULES = ("evaluate", "play", "steer", "training")


class _Commands(click.Group):
    """A module of commands/ adds its commands when imported, which is only until the wanted one is there."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        self._load("")
        return list(super().list_commands(ctx))

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        self._load(cmd_name)
        return super().get_command(ctx, cmd_name)

    def _load(self, wanted: str) -> None:
        modules = [path.stem for path in Path(__file__).with_name("commands").glob("[a-z]*.py")]
        for module in sorted(modules, key=lambda name: (name != wanted, name in _SLOW_MODULES, name)):
            if wanted not in self.commands:
                importlib.import_module(f"useevents.cli.commands.{module}")


def _print_version(context: click.Context, _: object, wanted: bool) -> None:
    # Not click.version_option: click 7's needs pkg_resources.
    if wanted:
        from importlib.metadata import version

        click.echo(f"useevents {version('useevents')}")
        context.exit()


@click.group(
    cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100}
)
@click.option(
    "--version", is_flag=True, expose_value=False, callback=_print_version, help="Show the version."
)
def cli() -> None:
    """Collect a USEEVENTS dataset and train world models on it."""


study_argument = click.argument("folder", metavar="STUDY", type=ANY_PATH)
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
column_option = click.option(
    "--column",
    "mapped",
    multiple=True,
    metavar="THEIRS=OURS",
    help="Read the file's column THEIRS as our field OURS; THEIRS= leaves it out. May be repeated.",
)


def for_study(command: str, folder: Path) -> str:
    """A suggested command, ready to paste."""
    return command.replace(" STUDY", f" {shlex.quote(str(folder))}", 1)
