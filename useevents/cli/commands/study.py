"""Making, running and looking at a study."""

import json
from pathlib import Path

import click

from useevents.cli.commands.pay import require_yes, yes_option
from useevents.cli.group import (
    ANY_PATH,
    EXISTING_FILE,
    cli,
    column_option,
    for_study,
    json_option,
    study_argument,
)
from useevents.errors import UserError
from useevents.progress import note, working

EVENT_COUNT = click.IntRange(1, 1_000_000)
objects_option = click.option(
    "--objects",
    type=EXISTING_FILE,
    help="LIGHT's objects or environment file, or your own CSV, xlsx or JSONL. [default: a starter set]",
)


@cli.command()
@study_argument
@click.option("--setting", metavar="TEXT", help='Such as "a modern kitchen". [default: medieval fantasy]')
@objects_option
@click.option("--events", type=EVENT_COUNT, default=100, show_default=True, help="Usable events wanted.")
@click.option(
    "--one-object-share",
    type=click.FloatRange(0, 1),
    default=0.0,
    metavar="SHARE",
    help='The share of events, from 0 to 1, that act on one object, as in "kick the door". [default: 0]',
)
@column_option
def init(
    folder: Path,
    setting: str | None,
    objects: Path | None,
    events: int,
    one_object_share: float,
    mapped: tuple[str, ...],
) -> None:
    """Create a study, with a commented study.toml."""
    from useevents.collection.store.objects import object_count
    from useevents.collection.study.creating import create_study
    from useevents.collection.study.settings import NarrationSettings, Settings, Targets
    from useevents.converters.columns import Columns

    columns = Columns(mapped)
    targets = Targets.in_default_mix(events, one_object_share)
    settings = Settings(targets=targets, narration=NarrationSettings(hints=True))
    with working("Creating the study"), create_study(folder, objects, settings, columns, setting) as study:
        if objects:
            note(columns.summary())
        note(f"Created {folder} with {object_count(study):,} objects.")
    if setting:
        note("No errors are planted until there are known-good events. See 'useevents wording --help'.")
    note(f"Read study.toml, consent.txt and wording/ in {folder}, then run 'useevents serve {folder}'.")


@cli.command()
@study_argument
@click.argument("changes", metavar="[KEY=VALUE]...", nargs=-1)
@click.option("--events", type=EVENT_COUNT, help="Set the targets: 80% normal, 10% boring, 10% failed.")
def configure(folder: Path, changes: tuple[str, ...], events: int | None) -> None:
    """Change study.toml, also while the study runs.

    For example: configure STUDY --events 10000 grounding.access=allowlist
    """
    from useevents.collection.study.settings import Targets
    from useevents.collection.study.settings_file import SETTINGS_FILE, edit_settings, read_change
    from useevents.events import KINDS

    if not changes and not events:
        raise UserError("Name a change, such as narration.max_per_worker=50 or --events 1000.")
    targets = {f"targets.{kind}": Targets.in_default_mix(events).of(kind) for kind in KINDS} if events else {}
    edit_settings(folder / SETTINGS_FILE, targets | dict(map(read_change, changes)))


@cli.command()
@study_argument
@click.option("--port", type=click.IntRange(0, 65535), help="0 takes a free one. [default: 8765]")
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option("--public-url", metavar="URL", help="Where workers reach the study, behind a TLS proxy.")
@click.option("--new-link", is_flag=True, help="Cancel the dashboard's link, and print a new one.")
def serve(folder: Path, port: int | None, host: str, public_url: str | None, new_link: bool) -> None:
    """Run every stage and the dashboard; run again to resume."""
    with working("Starting"):
        from useevents.collection.server import serving
    from useevents.collection.study.folder import DEFAULT_PORT, Study
    from useevents.collection.study.origin import COPIED_FROM, require_original
    from useevents.collection.workflow.restoring import catch_up

    with Study(folder) as study:
        source = study.meta(COPIED_FROM)
        if catch_up(study):
            note(f"This is a backup of {source}, whose later payments and decisions about people it now has.")
        elif source:
            note(
                f"This is a backup of {source}, which is gone or has gone its own way. Erase, withdraw and "
                "revoke again as you have since, and check later sheets before you make new ones."
            )
        require_original(study)
        serving.serve(study, host, DEFAULT_PORT if port is None else port, public_url, new_link=new_link)


@cli.command()
@study_argument
@json_option
def status(folder: Path, as_json: bool) -> None:
    """Show what needs you, and counts by stage and kind."""
    from useevents.cli.tables import print_table
    from useevents.collection.reports.status import study_status
    from useevents.collection.study.folder import Study
    from useevents.collection.workflow.budget import money

    with Study(folder) as study, working("Counting"):
        report = study_status(study)
    if as_json:
        click.echo(json.dumps(report))
        return
    if report["needs"]:
        click.echo("Needs you")
        for need in report["needs"]:
            command = for_study(need["command"], folder)
            click.echo(f"- {need['message']}\n    {command}".rstrip())
        click.echo()
    for title, counts in (("kind", report["kinds"]), ("stage", report["stages"])):
        columns = [column.replace("_", " ") for column in next(iter(counts.values()))]
        print_table([title, *columns], ([name, *row.values()] for name, row in counts.items()))
        click.echo()
    standings = "".join(f", {count:,} {standing}" for standing, count in report["workers"].items())
    click.echo(f"{report['objects']:,} objects. {sum(report['workers'].values()):,} workers{standings}.")
    if report["budget_cents"] is not None:
        click.echo(
            f"Committed {money(study, report['committed_cents'])} of {money(study, report['budget_cents'])}."
        )
    fallbacks = (
        f", {report['fallbacks'] / report['drafts']:.0%} of them fallbacks" if report["drafts"] else ""
    )
    click.echo(f"Drafting with {report['drafter']}. {report['drafts']:,} drafts so far{fallbacks}.")
    if report["complete"]:
        click.echo("Every target is reached.")


@cli.command()
@study_argument
def draft(folder: Path) -> None:
    """Draft every waiting grounding now, without serving."""
    import asyncio

    from useevents.collection.drafting.queue import draft_all
    from useevents.collection.study.folder import Study

    with Study(folder) as study, working("Drafting"), study.running():
        drafts = asyncio.run(draft_all(study))
    note(f'Saved {drafts.total():,} drafts; {drafts["fallback"]:,} are "objects unchanged" stand-ins.')


@cli.command()
@study_argument
@click.option("-o", "--output", type=ANY_PATH, required=True, metavar="DIR", help="New folder to write.")
def backup(folder: Path, output: Path) -> None:
    """Copy a study safely, also while it is served."""
    from useevents.collection.study.folder import Study
    from useevents.collection.workflow.restoring import take_backup

    with Study(folder) as study, working("Copying"):
        take_backup(study, output)
    note(f"Copied to {output}. To go back to it: useevents restore {folder} --from {output}")


@cli.command()
@study_argument
@click.option("--from", "source", type=ANY_PATH, required=True, metavar="DIR", help="The backup.")
@yes_option
def restore(folder: Path, source: Path, yes: bool) -> None:
    """Take a study back to a backup.

    Its settings, its workers' names, standings and links, its rejections and its payments stay as they are.
    """
    from useevents.collection.workflow import restoring

    def agree(lost: int) -> None:
        require_yes(
            f"Later approvals and edits will go, with {lost:,} submissions, which are still paid. Restore?",
            yes,
        )

    with working("Restoring"):
        kept = restoring.restore(folder, source, agree)
    if kept:
        note(f"Restored. {kept} holds the study as it was.")
    else:
        note("Restored. Where the study itself is lost, so are its later erasures, withdrawals and payments.")


@cli.command()
@click.argument("folder", metavar="DIR", type=ANY_PATH)
@objects_option
def demo(folder: Path, objects: Path | None) -> None:
    """Run a whole study with scripted workers.

    Leaves the study in DIR and its dataset in DIR/dataset.
    """
    with working("Starting"):
        from useevents.collection.scripted.demo import run_demo

    run_demo(folder, objects)
