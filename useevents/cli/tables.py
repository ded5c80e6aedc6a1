"""Tables and lines of data on standard output. rich would take a second to lay out a few hundred rows."""

import shutil
import sys
import textwrap
from collections.abc import Iterable, Iterator, Sequence
from contextlib import nullcontext
from itertools import zip_longest
from typing import TYPE_CHECKING

import click

from useevents.progress import tracked, working

if TYPE_CHECKING:
    from useevents.training.evaluation.tables import ResultTable

GAP = "   "
NARROWEST = 2


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Cells are folded to fit a terminal, but not a pipe."""
    table = [[_lines(cell) for cell in row] for row in (header, *rows)]
    widths = [
        max(_width(line) for cell in column for line in cell)
        for column in zip_longest(*table, fillvalue=[""])
    ]
    gaps = len(GAP) * (len(widths) - 1)
    if sys.stdout.isatty():
        widths = _narrowed(widths, shutil.get_terminal_size().columns - gaps)
    titles, *body = ("\n".join(_laid_out(row, widths)) for row in table)
    rule = ("─" if (sys.stdout.encoding or "utf").lower().startswith("utf") else "-") * (sum(widths) + gaps)
    click.echo("\n".join([click.style(titles, bold=True), rule, *body]))


def _lines(cell: object) -> list[str]:
    return ("" if cell is None else str(cell)).expandtabs().splitlines() or [""]


def _width(text: str) -> int:
    if text.isascii():
        return len(text)
    from rich.cells import cell_len

    return cell_len(text)


def _narrowed(widths: list[int], room: int) -> list[int]:
    """The widest columns give way first."""
    widths = [min(width, max(room, NARROWEST)) for width in widths]
    while sum(widths) > room and max(widths) > NARROWEST:
        widths[widths.index(max(widths))] -= 1
    return widths


def _laid_out(row: list[list[str]], widths: list[int]) -> Iterator[str]:
    cells = [
        [part for line in cell for part in _folded(line, width)]
        for cell, width in zip(row, widths, strict=False)
    ]
    for parts in zip_longest(*cells, fillvalue=""):
        padded = (part + " " * (width - _width(part)) for part, width in zip(parts, widths, strict=False))
        yield GAP.join(padded).rstrip()


def _folded(line: str, width: int) -> list[str]:
    if _width(line) <= width:
        return [line]
    # textwrap counts characters, and a wide one takes two places.
    return textwrap.wrap(line, width if _width(line) <= len(line) else width // 2)


def print_lines(lines: Iterable[str], description: str, total: int | None = None) -> None:
    """Data. On a terminal the lines themselves are the progress."""
    with nullcontext() if sys.stdout.isatty() else working(description):
        sys.stdout.writelines(f"{line}\n" for line in tracked(lines, description, total))


def print_tables(tables: Iterable["ResultTable"], notes: Iterable[str]) -> None:
    for title, header, rows, caption in tables:
        click.secho(title, bold=True)
        print_table(header, rows)
        click.echo(f"{caption}\n" if caption else "")
    for note in notes:
        click.echo(note)
