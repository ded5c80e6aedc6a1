"""Recruiting on Prolific."""

import json
import threading
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

import click

from useevents.cli.commands.pay import require_yes, yes_option
from useevents.cli.group import EXISTING_FILE, cli, for_study, json_option, study_argument
from useevents.errors import UserError
from useevents.progress import note, working

if TYPE_CHECKING:
    from useevents.collection.prolific.client import Prolific
    from useevents.collection.study.folder import Study

Result = TypeVar("Result")
PLACES = click.IntRange(1, 1_000_000)
SERVER_WAIT_SECONDS = 10
stage_argument = click.argument("stage")
stages_argument = click.argument("stages", metavar="[STAGE]...", nargs=-1)


def _ask(study: "Study", work: Callable[["Study", "Prolific"], Awaitable[Result]]) -> Result:
    import asyncio

    from useevents.collection.prolific.client import Prolific

    async def connected() -> Result:
        async with Prolific(study.settings.prolific) as client:
            return await work(study, client)

    with working("Asking Prolific"):
        return asyncio.run(connected())


def _show(study: "Study", as_json: bool = False) -> None:
    from useevents.cli.tables import print_table
    from useevents.collection.prolific.findings import findings, listing_summaries

    summaries, found = listing_summaries(study), findings(study)
    if as_json:
        click.echo(json.dumps({"studies": summaries, "findings": [asdict(one) for one in found]}))
    elif summaries:
        print_table(
            [key.replace("_", " ") for key in summaries[0]], (list(row.values()) for row in summaries)
        )
        lines = (f"\n{one.subject}: {one.message}\n  {for_study(one.command, study.folder)}" for one in found)
        click.echo("".join(map(str.rstrip, lines)) or "\nNothing needs your attention.")
    else:
        click.echo("Nothing is on Prolific yet. See 'useevents prolific publish --help'.", err=True)


def _sync_and_show(study: "Study", as_json: bool = False) -> None:
    from useevents.collection.prolific.sync import sync

    problems = _ask(study, sync)
    _show(study, as_json)
    if problems:
        raise UserError(problems[0])


def _show_once_served(study: "Study") -> None:
    from useevents.collection.prolific.publishing import wait_for_server

    with working("Waiting for the server"):
        is_served = wait_for_server(study, SERVER_WAIT_SECONDS)
    if not is_served:
        note("Recorded. Places open once 'useevents serve' is running, with PROLIFIC_API_TOKEN set.")
    _show(study)


@cli.group()
def prolific() -> None:
    """Recruit and pay people on Prolific."""


@prolific.command()
@study_argument
def check(folder: Path) -> None:
    """Check your account and set-up. Changes nothing."""
    from useevents.collection.prolific.check import checks
    from useevents.collection.study.folder import Study

    with Study(folder) as study:
        results = _ask(study, checks)
    for result in results:
        click.echo(f"{'ok  ' if result.passed else 'FAIL'} {result.name}: {result.detail}")
    if failed := [result for result in results if not result.passed]:
        raise UserError(failed[0].detail)


@prolific.command()
@study_argument
@stage_argument
@click.option(
    "--minutes", type=click.FloatRange(0.01, 600), help="For one item. [default: the measured median]"
)
@click.option("--places", type=PLACES, help="The most sittings to pay for. [default: enough for the targets]")
@yes_option
def publish(folder: Path, stage: str, minutes: float | None, places: int | None, yes: bool) -> None:
    """Show what a stage will cost and, on a yes, publish it."""
    from useevents.collection.prolific import publishing
    from useevents.collection.study.origin import open_to_pay

    with open_to_pay(folder) as study:
        terms = _ask(study, lambda study, client: publishing.quote(study, client, stage, minutes, places))
        click.echo(publishing.describe(study, terms))
        require_yes("Publish?", yes)
        publishing.publish(study, terms)
        _show_once_served(study)


@prolific.command("top-up")
@study_argument
@stage_argument
@click.argument("places", type=PLACES)
@yes_option
def top_up(folder: Path, stage: str, places: int, yes: bool) -> None:
    """Agree to pay for more places. They open as work appears."""
    from useevents.collection.prolific import publishing
    from useevents.collection.study.origin import open_to_pay
    from useevents.collection.workflow.budget import money, require_room

    with open_to_pay(folder) as study:
        cents = places * publishing.published_listing(study, stage).place_cents
        require_room(study, cents)
        click.echo(f"Places: {places:,} more, for at most {money(study, cents)} with fees.")
        require_yes("Add them?", yes)
        publishing.agree_to_more_places(study, stage, places)
        _show_once_served(study)


@prolific.command()
@study_argument
@stages_argument
def pause(folder: Path, stages: tuple[str, ...]) -> None:
    """Let nobody new start. People at work can finish."""
    from useevents.collection.prolific.publishing import set_wish
    from useevents.collection.study.origin import open_to_pay

    with open_to_pay(folder) as study:
        set_wish(study, stages, "paused")
        _sync_and_show(study)


@prolific.command()
@study_argument
@stages_argument
def resume(folder: Path, stages: tuple[str, ...]) -> None:
    """Recruit again after a pause."""
    from useevents.collection.prolific.publishing import set_wish
    from useevents.collection.study.origin import open_to_pay

    with open_to_pay(folder) as study:
        set_wish(study, stages, "active")
        _show_once_served(study)


@prolific.command()
@study_argument
@stages_argument
def stop(folder: Path, stages: tuple[str, ...]) -> None:
    """End recruiting, and free the money of unused places."""
    from useevents.collection.prolific.publishing import set_wish
    from useevents.collection.study.origin import open_to_pay

    with open_to_pay(folder) as study:
        set_wish(study, stages, "stopped")
        _sync_and_show(study)


@prolific.command("sync")
@study_argument
@json_option
def sync_now(folder: Path, as_json: bool) -> None:
    """Reconcile with Prolific and pay what is due, as serve does."""
    from useevents.collection.study.origin import open_to_pay

    with open_to_pay(folder) as study:
        _sync_and_show(study, as_json)


@prolific.command()
@study_argument
@json_option
def status(folder: Path, as_json: bool) -> None:
    """Show what the last sync found, without asking Prolific."""
    from useevents.collection.study.folder import Study

    with Study(folder) as study:
        _show(study, as_json)


@prolific.command()
@study_argument
@click.argument("submission")
@click.argument("decision", type=click.Choice(["approve", "return", "reject", "keep", "withdraw"]))
@click.option("--reason", default="", help="The participant reads it. A rejection needs one.")
def decide(folder: Path, submission: str, decision: str, reason: str) -> None:
    """Settle a submission that waits for you.

    approve pays it in full. return asks the participant to give it back, after which any items are paid as
    a bonus. reject is for one with no work at all, or whose rejection Prolific refused.

    For one that was finished and then returned, keep puts its work back in use and withdraw leaves it out.
    Both pay for its items. None of these can be undone.
    """
    from useevents.collection.prolific.reviews import (
        approve_sitting,
        reject_sitting,
        request_return,
        settle_return,
    )
    from useevents.collection.study.origin import open_to_pay

    with open_to_pay(folder) as study:
        if decision == "approve":
            approve_sitting(study, submission)
        elif decision == "reject":
            reject_sitting(study, submission, reason)
        elif decision in ("keep", "withdraw"):
            settle_return(study, submission, withdrawn=decision == "withdraw")
        else:
            _ask(study, lambda study, client: request_return(study, client, submission, reason))
        _sync_and_show(study)


@prolific.command()
@click.option("--port", type=click.IntRange(0, 65535), default=8766, show_default=True)
@click.option("--currency", default="USD", show_default=True, help="The fake workspace's.")
@click.option("--faults", type=click.FloatRange(0, 1), default=0, help="The share of calls that fail.")
@click.option("--openapi", type=EXISTING_FILE, help="Prolific's openapi.json, to hold every call to.")
def fake(port: int, currency: str, faults: float, openapi: Path | None) -> None:
    """Run a stand-in for Prolific, to rehearse against."""
    from useevents.collection.prolific.fake.server import FakeProlific

    with FakeProlific(port, openapi=openapi, fault_share=faults) as server, suppress(KeyboardInterrupt):
        server.currency = currency.upper()
        click.echo(server.url)
        note(
            "Open that address to be a participant. Point a new study at it with\n"
            f"  useevents configure STUDY prolific.api_url={server.url} prolific.workspace_id={'a' * 24}\n"
            "Ctrl-C stops it, and it forgets everything."
        )
        threading.Event().wait()
