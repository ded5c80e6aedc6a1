"""Reviewing work on the command line."""

import json
from pathlib import Path
from typing import TYPE_CHECKING

import click

from useevents.cli.group import cli, json_option, study_argument
from useevents.errors import UserError
from useevents.progress import note, working

if TYPE_CHECKING:
    from useevents.collection.store.submissions import Verdict

SUBMISSION_ID = click.IntRange(1, 2**62)


@cli.group()
def review() -> None:
    """Approve, set aside or reject submitted work."""


@review.command("list")
@study_argument
@click.option("--stage", help="Only this stage.")
@click.option("--worker", metavar="NAME", help="Only this worker.")
@click.option("--limit", type=click.IntRange(1, 1_000_000), default=50, show_default=True)
@json_option
def list_queue(folder: Path, stage: str | None, worker: str | None, limit: int, as_json: bool) -> None:
    """Show the work that waits, flagged work first."""
    from useevents.cli.tables import print_table
    from useevents.collection.reports.review_sheet import review_sheet
    from useevents.collection.store.review_queues import review_queue
    from useevents.collection.study.folder import Study
    from useevents.collection.workflow.workers import find_worker

    with Study(folder) as study:
        if stage is not None:
            study.settings.require_stage(stage)
        queue = review_queue(study, stage, find_worker(study, worker).id if worker else None, limit)
        sheets = [review_sheet(study, submission_id) for submission_id in queue]
    if as_json:
        click.echo(json.dumps([sheet.as_json() for sheet in sheets]))
    elif sheets:
        print_table(
            ["id", "stage", "kind", "worker", "flags", "work"],
            (
                [
                    s.id,
                    s.stage,
                    s.kind,
                    s.worker_name,
                    ", ".join([*s.flags, *["will not be used"] * bool(s.unused)]),
                    s.headline,
                ]
                for s in sheets
            ),
        )
    else:
        click.echo("Nothing waits for review.", err=True)


@review.command()
@study_argument
@click.argument("submission_id", metavar="ID", type=SUBMISSION_ID)
def show(folder: Path, submission_id: int) -> None:
    """Show one submission; a grounding beside its draft."""
    from useevents.cli.tables import print_table
    from useevents.collection.reports.review_sheet import review_sheet
    from useevents.collection.study.folder import Study

    with Study(folder) as study:
        sheet = review_sheet(study, submission_id)
    click.echo(
        f"{sheet.id}: {sheet.kind} {sheet.stage} by {sheet.worker_name}, {sheet.verdict.replace('_', ' ')}\n"
    )
    if sheet.unused:
        click.echo(f"If approved, it is paid but not used. {sheet.unused}\n")
    print_table(["field", "text"], [*sheet.fields, *((f"flag: {k}", v) for k, v in sheet.flags.items())])
    if sheet.comparison:
        click.echo()
        print_table(
            ["field", "draft", "correction"],
            ([row.label, row.draft, row.correction if row.changed else "(same)"] for row in sheet.comparison),
        )


def _verdict_command(name: str, verdict: "Verdict", summary: str) -> None:
    @review.command(name, help=summary)
    @study_argument
    @click.argument("ids", metavar="[ID]...", type=SUBMISSION_ID, nargs=-1)
    @click.option("--worker", metavar="NAME", help="All of this worker's waiting work.")
    @click.option("--reviewed", is_flag=True, help="With --worker: their reviewed work too.")
    @click.option("--reason", default="", help="Kept with the decision.")
    def give_verdict(
        folder: Path, ids: tuple[int, ...], worker: str | None, reviewed: bool, reason: str
    ) -> None:
        from useevents.collection.store.ledger import committed_cents
        from useevents.collection.store.submissions import work_of
        from useevents.collection.study.folder import Study
        from useevents.collection.workflow.budget import money
        from useevents.collection.workflow.reviews import decide_where_possible, decide_wholesale
        from useevents.collection.workflow.workers import find_worker

        if bool(ids) == bool(worker):
            raise UserError("Give either submissions' ids or --worker NAME.")
        with Study(folder) as study, working("Reviewing"), study.transaction():
            before = committed_cents(study)
            if worker:
                work = work_of(study, find_worker(study, worker).id, include_reviewed=reviewed)
                decision, changed, left = decide_wholesale(study, work, verdict, reason)
            else:
                decision, changed, left = decide_where_possible(study, ids, verdict, reason)
            rise = committed_cents(study) - before
        done = verdict.replace("_", " ").capitalize()
        note(f"{done}: {len(changed):,}. To take it back: useevents review undo {folder} {decision}")
        if rise:
            note(f"Pay {'rises' if rise > 0 else 'falls'} by {money(study, abs(rise))}.")
        _list_left(left)


def _list_left(left: dict[int, str]) -> None:
    from useevents.collection.workflow.reviews import describe_left

    for line in describe_left(left):
        note(line)


_verdict_command("approve", "approved", "Accept work: it is paid and used.")
_verdict_command("set-aside", "set_aside", "Pay for work, but do not use it.")
_verdict_command("reject", "rejected", "Neither pay for work nor use it. Needs --reason.")


def _redo_command(name: str, summary: str, *, back: bool) -> None:
    @review.command(name, help=summary)
    @study_argument
    @click.argument("submission_id", metavar="ID", type=SUBMISSION_ID)
    @click.option("--reason", default="", help="The author reads it." if back else "Kept with the decision.")
    def send(folder: Path, submission_id: int, reason: str) -> None:
        from useevents.collection.study.folder import Study
        from useevents.collection.workflow.redos import send_for_redo

        with Study(folder) as study:
            decision = send_for_redo(study, submission_id, reason, back=back)
        note(f"Set aside, to be redone. To take it back: useevents review undo {folder} {decision}")


_redo_command("send-on", "Set a grounding aside; another worker starts from it.", back=False)
_redo_command("send-back", "Set a grounding aside; its author mends it. Needs --reason.", back=True)


@review.command()
@study_argument
@click.argument("decision", type=SUBMISSION_ID, required=False)
def undo(folder: Path, decision: int | None) -> None:
    """Take back a decision, by default your latest."""
    from useevents.collection.study.folder import Study
    from useevents.collection.workflow import reviews

    with Study(folder) as study, working("Undoing"):
        _, restored, left = reviews.undo(study, decision)
    note(f"Submissions restored: {len(restored):,}.")
    _list_left(left)


@review.command()
@study_argument
def agreement(folder: Path) -> None:
    """Show agreement by field on events grounded twice."""
    from useevents.cli.tables import print_table
    from useevents.collection.reports.agreement import agreement_by_field
    from useevents.collection.study.folder import Study

    with Study(folder) as study, working("Comparing groundings"):
        fields = agreement_by_field(study)
    if not fields:
        raise UserError(
            "No event has been grounded twice. Set quality.double_share in study.toml, such as 0.1."
        )
    print_table(
        ["field", "agreed", "pairs", "share"],
        ([f.field, f.agreed, f.pairs, f"{f.share:.0%}"] for f in fields),
    )
