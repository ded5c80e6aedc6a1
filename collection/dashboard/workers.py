"""The worker table, the allowlist and blocklist, and who may enter each stage."""

import asyncio
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import Any, Literal, get_args

from aiohttp import web
from pydantic import Base64Bytes, Field

from useevents.collection.dashboard.site import (
    ROWS_PER_PAGE,
    Id,
    Paged,
    Parameters,
    action,
    dashboard_page,
    view,
)
from useevents.collection.pay.hourly import hourly_pay
from useevents.collection.reports.suggestions import suggestions
from useevents.collection.reports.workers import WorkerSummary, summarise_workers
from useevents.collection.store.flags import flagged_counts_by_worker
from useevents.collection.store.workers import Standing, Worker, standing_counts, worker_by_id
from useevents.collection.study.folder import Study
from useevents.collection.study.sections import Access
from useevents.collection.study.settings_file import edit_settings
from useevents.collection.web.site import STUDY
from useevents.collection.workflow.allowlist import set_standing
from useevents.collection.workflow.quizzes import failed_quizzes, reset_quizzes
from useevents.collection.workflow.workers import ensure_worker, name_of, pseudonym_of
from useevents.converters.columns import Columns
from useevents.errors import UserError
from useevents.events import MAX_NAME, one_line

MAX_LIST_BYTES = 8 << 20
MAX_LISTED_WORKERS = 5000
SETTINGS_SECONDS = 3


class Table(Paged):
    name: str = Field("", max_length=MAX_NAME)
    standing: Standing | None = None
    suggested: Literal["allowed", "blocked"] | None = None
    order: Literal["name", "submitted", "waiting", "flagged", "acceptance", "time", "pay"] = "submitted"
    reverse: bool = False


class Named(Parameters):
    name: str = Field(max_length=MAX_NAME)


class NewStanding(Parameters):
    workers: tuple[Id, ...] = ()
    standing: Literal["new", "allowed", "blocked", "untested"]
    """`untested` resets their failed quizzes, and leaves their standing."""


class WorkerList(Parameters):
    standing: Literal["allowed", "blocked"]
    file_name: str = Field(max_length=255)
    content: Base64Bytes


class NewAccess(Parameters):
    stage: str
    access: Access


def attach_workers(app: web.Application) -> None:
    app.router.add_get("/dashboard/workers", view(Table, _table_page))
    app.router.add_post("/dashboard/workers/pseudonym", action(Named, _pseudonym))
    app.router.add_post("/dashboard/workers/standing", action(NewStanding, _change_standing))
    # Base64 takes four bytes for every three.
    app.router.add_post("/dashboard/workers/import", action(WorkerList, _import, MAX_LIST_BYTES * 3 // 2))
    app.router.add_post("/dashboard/workers/access", _change_access)


def _table_page(study: Study, table: Table) -> str:
    advice = {suggestion.worker.id: suggestion for suggestion in suggestions(study)}
    rates = {earned.worker_id: earned.cents_per_hour for earned in hourly_pay(study).workers}
    flagged = flagged_counts_by_worker(study)
    wanted = name_of(study, one_line(table.name).casefold()).casefold()

    def is_wanted(worker: Worker) -> bool:
        return (
            table.standing in (None, worker.standing)
            and table.suggested in (None, advice[worker.id].standing if worker.id in advice else None)
            and wanted in worker.folded_name
        )

    def place(row: WorkerSummary) -> tuple[bool, float]:
        """Most first. A worker with no figure goes last, and equals stay in the order of their names."""
        figure = {
            "name": 0,
            "submitted": row.submitted,
            "waiting": row.by_verdict["pending"],
            "flagged": flagged.get(row.worker.id, 0),
            "acceptance": row.acceptance,
            "time": row.seconds_each,
            "pay": rates.get(row.worker.id),
        }[table.order]
        return figure is None, (figure or 0) * (1 if table.reverse else -1)

    found = [row for row in summarise_workers(study) if is_wanted(row.worker)]
    found = sorted(reversed(found) if table.reverse else found, key=place)
    return dashboard_page(
        study,
        "workers.html",
        table=table,
        rows=found[table.offset : table.offset + ROWS_PER_PAGE],
        total=len(found),
        standings=standing_counts(study),
        all_standings=get_args(Standing),
        flagged=flagged,
        failed=failed_quizzes(study),
        advice=advice,
        rates=rates if any(rates.values()) else {},
    )


def _pseudonym(study: Study, asked: Named) -> dict[str, Any]:
    return {"pseudonym": pseudonym_of(study, asked.name)}


def _change_standing(study: Study, asked: NewStanding) -> dict[str, Any]:
    if not asked.workers:
        raise UserError("No worker is chosen. Tick some in the table first.")
    workers = [worker_by_id(study, worker_id) for worker_id in asked.workers]
    if asked.standing == "untested":
        return {"message": f"Quizzes reset: {reset_quizzes(study, workers):,}."}
    return _set(study, workers, asked.standing)


def _set(
    study: Study, workers: list[Worker], standing: Literal["new", "allowed", "blocked"]
) -> dict[str, Any]:
    approved = set_standing(study, workers, standing)
    who = workers[0].name if len(workers) == 1 else f"{len(workers):,} workers"
    done = {"new": "Took off both lists:", "allowed": "Allowed", "blocked": "Blocked"}[standing]
    return {
        "message": f"{done} {who}." + (f" Waiting submissions approved: {approved:,}." if approved else "")
    }


def _import(study: Study, asked: WorkerList) -> dict[str, Any]:
    # Imported here because it brings in the spreadsheet readers.
    from useevents.converters.worker_lists import read_worker_names

    name, columns = one_line(asked.file_name), Columns()
    suffix = Path(name).suffix
    with tempfile.TemporaryDirectory(prefix=".upload.", dir=study.folder) as folder:
        path = Path(folder, "list" + (suffix if suffix[1:].isalnum() and len(suffix) < 10 else ""))
        path.write_bytes(asked.content)
        try:
            names = read_worker_names(path, columns, approved_only=asked.standing == "allowed")
        except UserError as error:
            raise UserError(str(error).replace(str(path), name)) from None
    if len(names) > MAX_LISTED_WORKERS:
        raise UserError(f"{name} has over {MAX_LISTED_WORKERS:,} workers. Use 'useevents workers import'.")
    with study.transaction():
        done = _set(study, list({ensure_worker(study, listed) for listed in names}), asked.standing)
    return {"message": f"{done['message']} {columns.summary()}"}


async def _change_access(request: web.Request) -> web.StreamResponse:
    """Answers once the server has read the new study.toml, so that the next page shows it."""
    served = request.app[STUDY]
    before = served.settings
    response = await action(NewAccess, _write_access)(request)
    with suppress(TimeoutError):
        async with asyncio.timeout(SETTINGS_SECONDS):
            while served.settings is before:
                await asyncio.sleep(0.05)
    return response


def _write_access(study: Study, asked: NewAccess) -> dict[str, Any]:
    study.settings.require_stage(asked.stage)
    edit_settings(study.settings_path, {f"{asked.stage}.access": asked.access})
    now = {"open": "open to anyone with a link", "allowlist": "for allowed workers only", "closed": "closed"}
    return {"message": f"The {asked.stage} stage is now {now[asked.access]}."}
