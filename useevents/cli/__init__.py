"""The useevents program."""

import atexit
import gc
import io
import os
import sqlite3
import sys
from typing import NoReturn

import click

from useevents.cli.group import cli
from useevents.errors import UserError, storage_problem
from useevents.parallel import use_every_core

__all__ = ["cli", "main"]

# Python's 700 would have it scan the modules and the records that a command keeps, again and again.
OBJECTS_BETWEEN_COLLECTIONS = 100_000


def main() -> None:
    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)  # Or the last collection would take longer than many a command.
    # Looking for them reads the list of every installed package.
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "__all__")
    use_every_core()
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
        message = error.format_message()
        message += "" if message.endswith((".", "?", "?)")) else "."
        _refuse(message + (f" See '{failed.command_path} --help'." if failed else ""))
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
