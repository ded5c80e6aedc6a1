"""Seeing a study as its workers do."""

from pathlib import Path

from useevents.cli.group import cli, study_argument


@cli.command()
@study_argument
def preview(folder: Path) -> None:
    """Walk through the consent page, quizzes and forms. Nothing is stored."""
    from useevents.collection.server.previewing import serve_preview
    from useevents.collection.study.folder import Study

    with Study(folder) as study:
        serve_preview(study)
