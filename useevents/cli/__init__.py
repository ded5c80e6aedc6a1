"""The useevents program."""

import importlib
import os
import pkgutil
import sqlite3
import sys
from typing import NoReturn

import click

from useevents.cli import commands
from useevents.cli.group import cli
from useevents.errors import UserError, storage_problem

for module in pkgutil.iter_modules(commands.__path__):
    importlib.import_module(f"{commands.__name__}.{module.name}")


def main() -> None:
    try:
        sys.exit(cli.main(prog_name="useevents", standalone_mode=False))
    except UserError as error:
        _refuse(str(error))
    except click.ClickException as error:
        context = getattr(error, "ctx", None)
        _refuse(error.format_message() + (f" See '{context.command_path} --help'." if context else ""))
    except click.Abort:
        sys.exit(130)
    except sqlite3.DatabaseError as error:
        _refuse(storage_problem(error))
    except BrokenPipeError:
        # The reader, such as head, has had enough; Python would complain again when it flushes.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except OSError as error:
        _refuse(f"{error.strerror}: {error.filename}" if error.filename else str(error))


def _refuse(message: str) -> NoReturn:
    click.echo(f"Error: {' '.join(message.split())}", err=True)
    sys.exit(2)
