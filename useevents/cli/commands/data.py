"""Downloading LIGHT's data."""

from functools import partial
from pathlib import Path

import click

from useevents.cli.group import ANY_PATH, cli
from useevents.errors import UserError


@cli.group()
def data() -> None:
    """Download LIGHT's data."""


@data.command()
@click.argument("folder", type=ANY_PATH, default="light")
@click.option(
    "--only",
    type=click.Choice(["objects", "worlds", "environment", "dialogues"]),
    multiple=True,
    help="Fetch just these files. Repeat for several.",
)
@click.option(
    "--mirror", metavar="URL", help="Fetch from this folder on a server, which has the files by name."
)
def fetch(folder: Path, only: tuple[str, ...], mirror: str | None) -> None:
    """Download LIGHT's files to FOLDER (default: light), check them and print their paths.

    Files that are already there are kept, so run it again after a failure.
    """
    from rich.progress import TaskID

    from useevents.converters.downloads import SOURCES, download
    from useevents.progress import note, progress_bar

    if mirror and not mirror.startswith(("http://", "https://")):
        raise UserError(f"--mirror {mirror} is not a web address. Start it with http:// or https://.")
    sources = [source for source in SOURCES if not only or source.group in only]
    fetched, failures = [], []

    def show(task: TaskID, received: int, expected: int | None) -> None:
        progress.update(task, completed=received // 1000, total=(expected or received) // 1000, visible=True)

    with progress_bar() as progress:
        for source in sources:
            task = progress.add_task(f"{source.name} (kB)", visible=False)
            url = f"{mirror.rstrip('/')}/{source.name}" if mirror else source.url
            try:
                download(url, source.sha256, source.target(folder), partial(show, task))
                fetched.append(source.target(folder))
            except UserError as error:
                failures.append(str(error))
    for path in fetched:
        click.echo(path)
    for failure in failures[:-1]:
        note(failure)
    if failures:
        raise UserError(f"{len(failures)} of {len(sources)} files are missing. {failures[-1]}")
