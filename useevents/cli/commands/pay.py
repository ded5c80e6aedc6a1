"""The ledger, hourly pay, bonuses and payout sheets."""

import json
import re
from dataclasses import asdict
from decimal import Decimal
from pathlib import Path
from typing import Any

import click

from useevents.cli.group import ANY_PATH, cli, json_option, study_argument
from useevents.errors import UserError
from useevents.progress import note, terminal_to_itself, working

SHEET_NUMBER = click.IntRange(1, 2**62)
STATES = ("reserved", "owed", "sending", "paid")
yes_option = click.option("--yes", is_flag=True, help="Agree without being asked.")


def require_yes(question: str, yes: bool) -> None:
    try:
        with terminal_to_itself():
            agreed = yes or click.confirm(question, err=True)
    except click.Abort:
        agreed = False
    if not agreed:
        click.echo(err=True)
        raise UserError("Nothing was changed. To go ahead, answer y or add --yes.")


def _cents(context: click.Context, option: click.Parameter, text: str | None) -> int | None:
    if text is not None and not re.fullmatch(r"\d{1,6}([.,]\d\d?)?", text.strip()):
        raise click.BadParameter(f"write '{text}' in whole currency, like 12 or 12.50.")
    return None if text is None else int(Decimal(text.replace(",", ".")) * 100)


class _ReportByDefault(click.Group):
    def resolve_command(self, ctx: click.Context, args: list[str]) -> Any:
        is_study = args[0] not in self.commands and Path(args[0]).is_dir()
        return super().resolve_command(ctx, ["report", *args] if is_study else args)


@cli.group(cls=_ReportByDefault)
def pay() -> None:
    """See the money, grant bonuses and pay invited workers.

    'pay STUDY' is short for 'pay report STUDY'.
    """


@pay.command()
@study_argument
@json_option
def report(folder: Path, as_json: bool) -> None:
    """Show the ledger, the budget and the forecast."""
    from useevents.cli.tables import print_table
    from useevents.collection.pay.forecast import forecast
    from useevents.collection.prolific.findings import unknown_outcomes
    from useevents.collection.store import ledger
    from useevents.collection.store.bonuses import unsent_bonuses
    from useevents.collection.store.payouts import payouts
    from useevents.collection.study.folder import Study
    from useevents.collection.workflow import budget

    with Study(folder) as study, working("Adding up"):
        totals, committed = ledger.totals_by_state(study), ledger.committed_cents(study)
        bonuses = unsent_bonuses(study)
        expected, sheets, doubts = forecast(study), payouts(study), unknown_outcomes(study)
    kinds = {kind: {s: totals[kind, s] for s in STATES} for kind in ("reward", "bonus", "fee", "llm")}
    cap = study.settings.budget.cap_cents
    if as_json:
        figures = {
            "currency": study.settings.budget.currency,
            "cents": kinds,
            "committed_cents": committed,
            "budget_cents": cap,
            "forecast": expected and asdict(expected),
            "sheets": [asdict(sheet) for sheet in sheets],
            "unsent_bonuses": [asdict(bonus) for bonus in bonuses],
            "unknown_outcomes": [doubt.subject for doubt in doubts],
        }
        click.echo(json.dumps(figures))
        return

    def money(cents: int) -> str:
        return budget.money(study, cents)

    print_table(["", *STATES], ([kind, *map(money, row.values())] for kind, row in kinds.items()))
    click.echo(
        f"\nCommitted {money(committed)}" + (". No budget is set." if cap is None else f" of {money(cap)}.")
    )
    if expected is None:
        click.echo("A forecast comes once the first event has been grounded and approved.")
    elif expected.events_left:
        click.echo(
            f"Going by {expected.based_on_events:,} events, the other {expected.events_left:,} will cost "
            f"{money(expected.cents_left)} (likely {money(expected.fewest_cents_left)} to "
            f"{money(expected.most_cents_left)}), or {money(expected.total_cents)} in all.\nThey take "
            f"{expected.work_hours_left:,.1f} hours of work: {expected.days_left:,.1f} days at this pace."
        )
        if expected.top_up_cents:
            click.echo(
                f"Topping that work up to {money(expected.top_up_rate)} an hour, as you last did, would add "
                f"{money(expected.top_up_cents)}."
            )
        if expected.over_budget_cents:
            click.echo(f"The forecast is {money(expected.over_budget_cents)} over the budget.")
    for sheet in sheets:
        state = "paid" if sheet.confirmed else f"once paid, run 'useevents pay confirm {folder} {sheet.id}'"
        click.echo(f"Sheet {sheet.id}: {money(sheet.cents)} to {sheet.people:,} people; {state}.")
    if bonuses:
        click.echo(f"Unsent bonuses: {len(bonuses):,}. 'useevents pay cancel {folder}' lists them, and asks.")
    for doubt in doubts:
        click.echo(f"{doubt.subject}: {doubt.message}")


@pay.command()
@study_argument
@json_option
def hourly(folder: Path, as_json: bool) -> None:
    """Show real hourly pay, lowest first."""
    from useevents.cli.tables import print_table
    from useevents.collection.pay.hourly import Earnings, hourly_pay
    from useevents.collection.study.folder import Study
    from useevents.collection.workflow.budget import money

    with Study(folder) as study, working("Adding up"):
        rates = hourly_pay(study)
    tables: dict[str, dict[str, Earnings]] = {
        "stage": {**rates.stages, "all, with bonuses": rates.overall},
        "worker": {worker.name: worker for worker in rates.workers},
    }
    if as_json:
        figures = {
            title: {name: asdict(one) | {"cents_per_hour": one.cents_per_hour} for name, one in rows.items()}
            for title, rows in tables.items()
        }
        click.echo(json.dumps(figures))
        return
    for title, rows in tables.items():
        print_table(
            [title, "items", "minutes", "earned", "an hour"],
            (
                [
                    name,
                    one.items,
                    f"{one.seconds / 60:,.1f}",
                    money(study, one.cents),
                    money(study, one.cents_per_hour or 0),
                ]
                for name, one in rows.items()
            ),
        )
        click.echo()


@pay.command()
@study_argument
@click.option("--rate", required=True, metavar="AMOUNT", callback=_cents, help="Pay an hour, such as 12.50.")
@click.option("--most", metavar="AMOUNT", callback=_cents, help="The most that one person's bonuses come to.")
@click.option("--worker", "names", metavar="NAME", multiple=True, help="Only this worker; may be repeated.")
@yes_option
def bonus(folder: Path, rate: int, most: int | None, names: tuple[str, ...], yes: bool) -> None:
    """Bring people up to an hourly rate, for their reviewed work."""
    from useevents.cli.tables import print_table
    from useevents.collection.pay.top_ups import grant_top_ups, plan_top_ups
    from useevents.collection.store.review_queues import waiting_count
    from useevents.collection.study.origin import open_to_pay
    from useevents.collection.workflow.budget import money, require_room
    from useevents.collection.workflow.workers import find_worker

    with open_to_pay(folder) as study:
        with working("Adding up"):
            plan = plan_top_ups(study, rate, [find_worker(study, name).id for name in names], most)
        if waiting := waiting_count(study):
            note(f"Submissions that wait for review, and earn no bonus yet: {waiting:,}.")
        if plan.erased:
            note(
                f"People who fall short but have been erased, so that nobody could pay them: {plan.erased:,}."
            )
        if not plan.top_ups:
            note(f"Nobody needs a bonus to reach {money(study, rate)} an hour.")
            return
        print_table(
            ["worker", "items", "minutes", "earned", "bonus", "fee"],
            (
                [one.worker.name, one.worker.items, f"{one.worker.seconds / 60:,.1f}"]
                + [money(study, cents) for cents in (one.worker.cents, one.cents, one.fee_cents)]
                for one in plan.top_ups
            ),
        )
        require_room(study, plan.total_cents)
        require_yes(f"Grant these bonuses, which cost {money(study, plan.total_cents)}?", yes)
        # The cap may have been lowered while the question stood.
        study.reload_settings()
        with working("Granting"):
            grant_top_ups(study, plan)
    note("Granted. Prolific's participants are paid with their sittings, and the invited on the next sheet.")
    note(f"Until then, 'useevents pay cancel {folder}' takes a bonus back.")


@pay.command()
@study_argument
@click.argument("keys", metavar="[KEY]...", nargs=-1)
@click.option("--worker", "names", metavar="NAME", multiple=True, help="Only this worker; may be repeated.")
@yes_option
def cancel(folder: Path, keys: tuple[str, ...], names: tuple[str, ...], yes: bool) -> None:
    """Cancel bonuses that have not been sent, by default all."""
    from useevents.cli.tables import print_table
    from useevents.collection.store.bonuses import unsent_bonuses
    from useevents.collection.study.origin import open_to_pay
    from useevents.collection.workflow.bonuses import cancel_bonuses
    from useevents.collection.workflow.budget import money
    from useevents.collection.workflow.workers import find_worker

    with open_to_pay(folder) as study:
        workers = {find_worker(study, name).id for name in names}
        chosen = [
            one
            for one in unsent_bonuses(study)
            if not (keys or names) or one.key in keys or one.worker_id in workers
        ]
        if unknown := set(keys) - {one.key for one in chosen}:
            raise UserError(
                f"{min(unknown)} is no unsent bonus. Without it, this command lists those that are."
            )
        if not chosen:
            raise UserError("There is no such unsent bonus. One on a sheet or sent to Prolific stays.")
        print_table(
            ["key", "worker", "bonus"], ([one.key, one.name, money(study, one.cents)] for one in chosen)
        )
        require_yes("Cancel these?", yes)
        note(f"Cancelled {money(study, cancel_bonuses(study, (one.key for one in chosen)))} of bonuses.")


@pay.command()
@study_argument
@click.option("-o", "--output", type=ANY_PATH, required=True, metavar="FILE", help="New CSV file to write.")
@click.option("--again", type=SHEET_NUMBER, metavar="N", help="Write a copy of sheet N, if its file is lost.")
def sheet(folder: Path, output: Path, again: int | None) -> None:
    """Write what invited workers are owed to a payout sheet."""
    from useevents.collection.pay.sheets import new_payout, payout_by_id, write_payout
    from useevents.collection.study.origin import open_to_pay
    from useevents.collection.workflow.budget import money

    if output.exists() or output.suffix.lower() != ".csv":
        raise UserError(f"{output} exists or is not a .csv file. Name a new one, such as payout-2.csv.")
    with open_to_pay(folder) as study, working("Writing the sheet"):
        payout = payout_by_id(study, again) if again else new_payout(study)
        if payout.confirmed:
            note(f"Sheet {payout.id} has already been paid. This copy is for your records.")
        try:
            write_payout(study, payout, output)
        except OSError as error:
            raise UserError(
                f"Cannot write {output}: {error.strerror}. Name another, with --again {payout.id}."
            ) from None
    note(f"Sheet {payout.id}: {money(study, payout.cents)} to {payout.people:,} people.")
    if not payout.confirmed:
        note(f"Once you have paid it, run 'useevents pay confirm {folder} {payout.id}'.")


@pay.command()
@study_argument
@click.argument("number", metavar="SHEET", type=SHEET_NUMBER)
def confirm(folder: Path, number: int) -> None:
    """Record that you have paid a sheet."""
    from useevents.collection.pay.sheets import confirm_payout
    from useevents.collection.study.origin import open_to_pay
    from useevents.collection.workflow.budget import money

    with open_to_pay(folder) as study:
        note(f"Sheet {number} is paid: {money(study, confirm_payout(study, number).cents)}.")


@pay.command()
@study_argument
@click.argument("key")
@click.argument("outcome", type=click.Choice(["paid", "unpaid"]))
def resolve(folder: Path, key: str, outcome: str) -> None:
    """Say whether a bonus that is in doubt was paid.

    Look at the submission on Prolific's site first: a bonus can take minutes to show, and one that you
    call unpaid is sent.
    """
    import asyncio

    from useevents.collection.prolific.bonuses import resolve_bonus
    from useevents.collection.study.origin import open_to_pay

    with open_to_pay(folder) as study:
        asyncio.run(resolve_bonus(study, key, paid=outcome == "paid"))
    note("Recorded as paid." if outcome == "paid" else "It will be sent at the next sync.")
