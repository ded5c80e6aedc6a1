"""The consent texts, and who agreed to which."""

from pathlib import Path

import click

from useevents.cli.group import EXISTING_FILE, cli, study_argument


@cli.group()
def consent() -> None:
    """See who agreed to which consent text, and mark a change as minor."""


@consent.command()
@study_argument
def show(folder: Path) -> None:
    """Print every text that the study has had."""
    from useevents.collection.reports.consents import consent_history
    from useevents.collection.study.folder import Study

    with Study(folder) as study:
        click.echo(consent_history(study))


@consent.command()
@study_argument
def log(folder: Path) -> None:
    """Print who agreed to which version, and when."""
    from useevents.collection.reports.consents import utc
    from useevents.collection.store.consents import agreements
    from useevents.collection.study.folder import Study

    with Study(folder) as study:
        for one in agreements(study):
            version = f"version {one.version}" + " (assumed)" * one.is_assumed
            click.echo(f"{utc(one.at)}\t{version}\t{one.pseudonym}\t{one.worker}")


@consent.command()
@study_argument
@click.option("--file", type=EXISTING_FILE, help="Put this text in force, so that nobody is asked meanwhile.")
@click.option("--undo", is_flag=True, help="Ask again after all.")
def minor(folder: Path, file: Path | None, undo: bool) -> None:
    """Mark the latest change as minor, so that nobody is asked again for it."""
    from useevents.collection.reports.consents import latest_change
    from useevents.collection.study.folder import Study
    from useevents.collection.workflow.consent import mark_change

    with Study(folder) as study:
        text = mark_change(study, is_minor=not undo, new_file=file)
        click.echo(latest_change(study))
    effect = "needs everyone's agreement" if undo else "is a minor change: nobody is asked again for it"
    click.echo(f"Version {text.version} {effect}.")
