"""Participant groups, which keep Prolific from offering a stage to people whom we would turn away."""

from useevents.collection.onboarding import QUIZ_TRIES
from useevents.collection.prolific.client import Group, Identified, Member, Prolific, parse
from useevents.collection.prolific.listings import Listing
from useevents.collection.prolific.settings import PROLIFIC_ID
from useevents.collection.prolific.sittings import AWAITING, sittings_where
from useevents.collection.study import Study
from useevents.errors import UserError


def workspace_of(study: Study) -> str:
    if study.settings.prolific.workspace_id is None:
        raise UserError("Set prolific.workspace_id in study.toml to the id in your workspace's address.")
    return study.settings.prolific.workspace_id


async def sync_groups(study: Study, prolific: Prolific, listing: Listing) -> list[dict[str, object]]:
    """Bring the listing's groups up to date. Returns the filters that apply them."""
    groups = {"blocklist": (f"not for {listing.stage}", _excluded(study, listing))}
    if listing.allowlist:
        groups["allowlist"] = (
            "allowed",
            set(study.column("SELECT id FROM workers WHERE standing = 'allowed'")),
        )
    filters: list[dict[str, object]] = []
    for kind, (label, worker_ids) in groups.items():
        group_id = await _group(study, prolific, f"useevents {study.id}: {label}")
        names = study.pairs("SELECT id, folded_name FROM workers")
        wanted = {names[one] for one in worker_ids if PROLIFIC_ID.fullmatch(names[one])}
        path = f"participant-groups/{group_id}/participants/"
        members = {member.participant_id for member in await prolific.every(Member, path)}
        for method, people in (("DELETE", members - wanted), ("POST", wanted - members)):
            if people:
                await prolific.call(method, path, {"participant_ids": sorted(people)})
        filters.append({"filter_id": f"participant_group_{kind}", "selected_values": [group_id]})
    return filters


def _excluded(study: Study, listing: Listing) -> set[int]:
    settings = study.settings.stages[listing.stage]
    excluded = study.column(
        "SELECT id FROM workers w WHERE standing IN ('blocked', 'withdrawn') "
        "OR (SELECT count(*) FROM submissions WHERE worker_id = w.id AND stage = ?1) > ?2 "
        "OR (?3 AND (SELECT sum(NOT passed) FROM quiz_tries WHERE worker_id = w.id AND stage = ?1) >= ?4)",
        *(listing.stage, max(0, settings.max_per_worker - listing.items), settings.quiz, QUIZ_TRIES),
    )
    # Prolific pays an unfinished submission in the end, so nobody may pile them up.
    waiting = sittings_where(study, "t.status = ? AND t.ending IS NOT 'finish'", AWAITING)
    return {*excluded, *(one.worker_id for one in waiting if one.worker_id and not one.is_finished)}


async def _group(study: Study, prolific: Prolific, name: str) -> str:
    known: str | None = study.value("SELECT remote_id FROM participant_groups WHERE name = ?", name)
    if known is None:
        workspace = workspace_of(study)
        existing = await prolific.every(Group, "participant-groups/", workspace_id=workspace)
        known = next((group.id for group in existing if group.name == name and not group.is_deleted), None)
        if known is None:
            body = {"workspace_id": workspace, "name": name}
            known = parse(Identified, await prolific.call_once("POST", "participant-groups/", body)).id
        study.insert("participant_groups", name=name, remote_id=known)
    return known
