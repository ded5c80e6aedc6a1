"""The useevents program."""

import importlib
import io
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
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    try:
        # Not cli.main(): click 7's refuses to start in an ASCII locale.
        with cli.make_context("useevents", sys.argv[1:]).scope() as context:
            cli.invoke(context)
        sys.stdout.flush()
    except click.exceptions.Exit as done:
        sys.exit(done.exit_code)
    except UserError as error:
        _refuse(str(error))
    except click.ClickException as error:
        failed = getattr(error, "ctx", None)
        _refuse(error.format_message() + (f" See '{failed.command_path} --help'." if failed else ""))
    except (click.Abort, KeyboardInterrupt, EOFError):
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
