"""Tables on standard output."""

import sys
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

import click
from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

if TYPE_CHECKING:
    from useevents.training.evaluation.tables import ResultTable

# Piped output is not squeezed into a terminal's width.
UNLIMITED_WIDTH = 100_000


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    # Text, so that brackets in a worker's words or a model's name are not read as markup.
    for title in header:
        table.add_column(Text(title), overflow="fold")
    for row in rows:
        table.add_row(*(Text("" if cell is None else str(cell)) for cell in row))
    Console(width=None if sys.stdout.isatty() else UNLIMITED_WIDTH).print(table)


def print_tables(tables: Iterable["ResultTable"], notes: Iterable[str]) -> None:
    for title, header, rows, caption in tables:
        click.secho(title, bold=True)
        print_table(header, rows)
        click.echo(f"{caption}\n" if caption else "")
    for note in notes:
        click.echo(note)
