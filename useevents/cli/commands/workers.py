"""Inviting, allowing and blocking workers."""

import json
from pathlib import Path
from typing import Literal

import click

from useevents.cli.group import EXISTING_FILE, cli, column_option, json_option, study_argument
from useevents.errors import UserError
from useevents.progress import note, working

names_argument = click.argument("names", metavar="NAME...", nargs=-1, required=True)


def _listed(file: Path, mapped: tuple[str, ...], *, approved_only: bool) -> list[str]:
    from useevents.converters.columns import Columns
    from useevents.converters.worker_lists import read_worker_names

    columns = Columns(mapped)
    names = read_worker_names(file, columns, approved_only=approved_only)
    note(columns.summary())
    return names


@cli.command()
@study_argument
@click.argument("names", metavar="[NAME]...", nargs=-1)
@click.option("--file", type=EXISTING_FILE, help="Names from a list or a table.")
@click.option("--revoke", is_flag=True, help="Cancel their links. Inviting them again makes new ones.")
@column_option
def invite(
    folder: Path, names: tuple[str, ...], file: Path | None, revoke: bool, mapped: tuple[str, ...]
) -> None:
    """Print a personal link for each NAME."""
    from useevents.collection.providers.invites import Invites
    from useevents.collection.study.folder import Study
    from useevents.collection.workflow.workers import find_worker
    from useevents.events import one_line

    everyone = [*names, *(_listed(file, mapped, approved_only=not revoke) if file else [])]
    if not everyone:
        raise UserError("Name the people to invite, or give a list with --file.")
    with Study(folder) as study:
        invites = Invites(study)
        if revoke:
            for worker in [find_worker(study, name) for name in everyone]:
                invites.revoke(worker)
                note(f"Revoked the link of {worker.name}.")
            return
        with study.transaction():
            lines = [f"{one_line(name)}\t{study.url}{invites.invite(name)}" for name in everyone]
        if not study.meta("url"):
            note("These links are for the default address. If you serve at another, invite again afterwards.")
    click.echo("\n".join(lines))


@cli.group()
def workers() -> None:
    """List, allow, block and withdraw workers."""


@workers.command("list")
@study_argument
@json_option
def list_workers(folder: Path, as_json: bool) -> None:
    """Show each worker's counts, acceptance and time."""
    from useevents.cli.tables import print_table
    from useevents.collection.reports.workers import summarise_workers
    from useevents.collection.store.submissions import VERDICTS
    from useevents.collection.study.folder import Study

    with Study(folder) as study, working("Counting"):
        rows = [
            {
                "name": summary.worker.name,
                "pseudonym": summary.worker.pseudonym,
                "standing": summary.worker.standing,
                **{stage: summary.by_stage[stage] for stage in study.settings.stages},
                **{verdict: summary.by_verdict[verdict] for verdict in VERDICTS},
                "planted": len(summary.planted),
                "acceptance": summary.acceptance and round(summary.acceptance, 2),
                "seconds_each": summary.seconds_each and round(summary.seconds_each),
            }
            for summary in summarise_workers(study)
        ]
    if as_json:
        click.echo(json.dumps(rows))
    elif rows:
        print_table([key.replace("_", " ") for key in rows[0]], (list(row.values()) for row in rows))
    else:
        click.echo(f"No workers yet. Add some with 'useevents invite {folder} NAME'.", err=True)


@workers.command("skips")
@study_argument
@json_option
def list_skips(folder: Path, as_json: bool) -> None:
    """Show the items that workers skipped, and why."""
    from useevents.cli.tables import print_table
    from useevents.collection.store.hand_backs import skips
    from useevents.collection.study.folder import Study

    columns = ["worker", "stage", "phrase", "reason"]
    with Study(folder) as study:
        rows = [{name: getattr(skip, name) for name in columns} for skip in skips(study)]
    if as_json:
        click.echo(json.dumps(rows))
    elif rows:
        print_table(columns, (list(row.values()) for row in rows))
    else:
        click.echo("Nothing has been skipped.", err=True)


@workers.command("notes")
@study_argument
@json_option
def list_notes(folder: Path, as_json: bool) -> None:
    """Show the reasons given to Mephisto's block and bonus calls."""
    from useevents.cli.tables import print_table
    from useevents.collection.store.worker_notes import worker_notes
    from useevents.collection.study.folder import Study

    with Study(folder) as study:
        notes = worker_notes(study)
    if as_json:
        click.echo(json.dumps([vars(note) for note in notes]))
    elif notes:
        print_table(["worker", "what", "reason"], ([note.worker, note.what, note.reason] for note in notes))
    else:
        click.echo("No reasons have been given.", err=True)


def _set_standing(
    folder: Path,
    names: list[str],
    standing: Literal["new", "allowed", "blocked"],
    *,
    add_unknown: bool = False,
) -> None:
    from useevents.collection.study.folder import Study
    from useevents.collection.workflow.allowlist import set_standing
    from useevents.collection.workflow.workers import ensure_worker, find_worker

    with Study(folder) as study, study.transaction():
        chosen = [(ensure_worker if add_unknown else find_worker)(study, name) for name in names]
        approved = set_standing(study, chosen, standing)
    note(
        f"Now {standing}: {len(chosen):,}."
        + (f" Waiting submissions approved: {approved:,}." if approved else "")
    )


@workers.command()
@study_argument
@names_argument
def allow(folder: Path, names: tuple[str, ...]) -> None:
    """Allowlist workers; their unflagged work is approved."""
    _set_standing(folder, list(names), "allowed")


@workers.command()
@study_argument
@names_argument
def block(folder: Path, names: tuple[str, ...]) -> None:
    """Give workers no more work. What they submitted stays."""
    _set_standing(folder, list(names), "blocked")


@workers.command()
@study_argument
@names_argument
def reset(folder: Path, names: tuple[str, ...]) -> None:
    """Take workers off the allowlist and the blocklist."""
    _set_standing(folder, list(names), "new")


@workers.command("reset-quiz")
@study_argument
@names_argument
def reset_quiz(folder: Path, names: tuple[str, ...]) -> None:
    """Give two new tries at the quizzes that they failed."""
    from useevents.collection.study.folder import Study
    from useevents.collection.workflow.quizzes import reset_quizzes
    from useevents.collection.workflow.workers import find_worker

    with Study(folder) as study:
        note(f"Quizzes reset: {reset_quizzes(study, [find_worker(study, name) for name in names]):,}.")


@workers.command("import")
@study_argument
@click.argument("file", type=EXISTING_FILE)
@click.option(
    "--as", "list_name", type=click.Choice(["allowed", "blocked"]), required=True, help="Which list."
)
@click.option(
    "--qualification", metavar="NAME", help="FILE is Mephisto's database.db: take those who hold this."
)
@column_option
def import_list(
    folder: Path,
    file: Path,
    list_name: Literal["allowed", "blocked"],
    qualification: str | None,
    mapped: tuple[str, ...],
) -> None:
    """Allow or block those in a file, met or not. From a platform's export, only the approved are allowed."""
    from useevents.converters.mephisto_workers import read_qualified_workers

    if qualification is None and file.suffix.lower() == ".db":
        raise UserError(f"{file} is a database. Say whom to take from it with --qualification NAME.")
    if qualification is None:
        names = _listed(file, mapped, approved_only=list_name == "allowed")
    else:
        names = read_qualified_workers(file, qualification)
    _set_standing(folder, names, list_name, add_unknown=True)


@workers.command()
@study_argument
@click.option("--apply", is_flag=True, help="Allow and block as suggested.")
def suggest(folder: Path, apply: bool) -> None:
    """Say whom to allow or block, with the evidence."""
    from useevents.cli.tables import print_table
    from useevents.collection.reports.suggestions import suggestions
    from useevents.collection.study.folder import Study
    from useevents.collection.workflow.allowlist import set_standing

    with Study(folder) as study:
        found = suggestions(study)
        if not found:
            note("Nothing to suggest. Suggestions follow once a worker has a few reviewed submissions.")
            return
        print_table(
            ["name", "now", "suggested", "evidence"],
            ([s.worker.name, s.worker.standing, s.standing, s.evidence] for s in found),
        )
        if apply:
            with study.transaction():
                approved = sum(set_standing(study, [s.worker], s.standing) for s in found)
            note(f"Applied. Waiting submissions approved: {approved:,}.")


@workers.command()
@study_argument
@click.argument("name")
@click.option("--erase-text", is_flag=True, help="Also erase what they wrote, and the work that retells it.")
@click.confirmation_option(prompt="This cannot be undone. Withdraw this worker?")
def withdraw(folder: Path, name: str, erase_text: bool) -> None:
    """Take a worker's work out of later exports, and refill."""
    from useevents.collection.drafting.lessons import delete_what_withdrawn_workers_taught
    from useevents.collection.study.folder import Study
    from useevents.collection.workflow import erasure, withdrawal
    from useevents.collection.workflow.workers import find_worker

    with Study(folder) as study, working("Withdrawing"):
        worker = find_worker(study, name)
        count = withdrawal.withdraw(study, worker)
        note(f"Withdrew {count:,} submissions, which are still paid. Export again to leave them out.")
        delete_what_withdrawn_workers_taught(study)
        if erase_text:
            erasure.erase_text(study, worker)
            note("Erased their text. Your own backups, earlier exports and trained models keep it.")


@workers.command()
@study_argument
@click.argument("name")
@click.confirmation_option(prompt="This cannot be undone. Erase this worker's name?")
def erase(folder: Path, name: str) -> None:
    """Erase a worker's personal data; their work stays."""
    from useevents.collection.study.folder import Study
    from useevents.collection.workflow import withdrawal
    from useevents.collection.workflow.workers import find_worker

    with Study(folder) as study, working("Erasing"):
        worker = find_worker(study, name)
        withdrawal.erase(study, worker)
    note(f"Erased. They are now only {worker.pseudonym}. Your own backups and sheets keep the name.")
