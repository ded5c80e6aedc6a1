"""Reading the survey."""

from pathlib import Path

import click

from useevents.cli.group import cli, study_argument


@cli.command()
@study_argument
def survey(folder: Path) -> None:
    """Print how many workers gave each answer to the survey."""
    from useevents.collection.reports.questions import totals
    from useevents.collection.store.surveys import survey_answers
    from useevents.collection.study.folder import Study
    from useevents.progress import note

    with Study(folder) as study:
        found = totals(survey_answers(study))
    for question, counts in found.items():
        click.echo("\n".join([question, *(f"{count:>7,}  {answer}" for answer, count in counts.items())]))
    if not found:
        note('Nobody has answered a survey. It is made of the [[questions]] that have on = "survey".')
