"""Participant groups, which keep Prolific from offering a stage to people whom we would turn away."""

from useevents.collection.prolific.client import Group, Identified, Member, Prolific, RemoteSubmission, parse
from useevents.collection.stages.registry import stages_of
from useevents.collection.store.applicants import Applicant, applicants_for
from useevents.collection.store.barred import submissions_of_barred
from useevents.collection.store.listings import Listing, add_participant_group, participant_group
from useevents.collection.store.sittings import sittings_in_state
from useevents.collection.store.workers import worker_by_id
from useevents.collection.study.folder import Study
from useevents.collection.study.prolific_settings import PROLIFIC_ID
from useevents.collection.workflow.admission import barriers
from useevents.collection.workflow.sittings import is_half_way, promised_items
from useevents.collection.workflow.workers import keep_barred, known_worker
from useevents.errors import UserError


def workspace_of(study: Study) -> str:
    if study.settings.prolific.workspace_id is None:
        raise UserError("Set prolific.workspace_id in study.toml to the id in your workspace's address.")
    return study.settings.prolific.workspace_id


async def sync_groups(study: Study, prolific: Prolific, listing: Listing) -> list[dict[str, object]]:
    """Bring the listing's groups up to date. Returns the filters that apply them."""
    people = [one for one in applicants_for(study, listing.stage) if PROLIFIC_ID.fullmatch(one.folded_name)]
    groups = {"blocklist": (f"not for {listing.stage}", _excluded(study, listing, people))}
    if listing.allowlist:
        groups["allowlist"] = ("allowed", {one.folded_name for one in people if one.standing == "allowed"})
    filters: list[dict[str, object]] = []
    for kind, (label, wanted) in groups.items():
        group_id = await _group(study, prolific, f"useevents {study.id}: {label}")
        path = f"participant-groups/{group_id}/participants/"
        members = {member.participant_id for member in await prolific.every(Member, path)}
        if kind == "blocklist":
            wanted |= await _erased(study, prolific, members - wanted)
        for method, ids in (("DELETE", members - wanted), ("POST", wanted - members)):
            if ids:
                await prolific.call(method, path, {"participant_ids": sorted(ids)})
        filters.append({"filter_id": f"participant_group_{kind}", "selected_values": [group_id]})
    return filters


async def _erased(study: Study, prolific: Prolific, members: set[str]) -> set[str]:
    """The ids of those who are shut out and erased, which only Prolific still has."""
    known = ((known_worker(study, member), member) for member in members)
    ids = {worker.id: member for worker, member in known if worker and worker.is_erased}
    for worker_id, submission in submissions_of_barred(study).items():
        if worker_id not in ids:
            ids[worker_id] = (await prolific.get(RemoteSubmission, f"submissions/{submission}/")).participant
            keep_barred(study, worker_by_id(study, worker_id), ids[worker_id])
    return set(filter(None, ids.values()))


def _excluded(study: Study, listing: Listing, people: list[Applicant]) -> set[str]:
    # Access is kept by the allowlist's own group, and by pausing.
    settings = study.settings.stages[listing.stage].model_copy(update={"access": "open"})
    # In the end Prolific pays what is unfinished, or it would not reject, so nobody may pile those up.
    piling_up = {
        one.worker_id for one in sittings_in_state(study, "awaiting") if not one.is_finished or one.problem
    }
    kept_out = piling_up | _short_of_work(study, listing)
    return {
        one.folded_name
        for one in people
        if one.worker_id in kept_out or any(barriers(one, settings, listing.items))
    }


def _short_of_work(study: Study, listing: Listing) -> set[int]:
    """Those for whom the work would run out before it paid in full, as when they narrated all of it."""
    promised = promised_items(study, listing.stage)
    left = stages_of(study)[listing.stage].work_left_by_worker()
    return {
        worker_id for worker_id, count in left.items() if not is_half_way(count - promised, listing.items)
    }


async def _group(study: Study, prolific: Prolific, name: str) -> str:
    known = participant_group(study, name)
    if known is None:
        workspace = workspace_of(study)
        existing = await prolific.every(Group, "participant-groups/", workspace_id=workspace)
        known = next((group.id for group in existing if group.name == name and not group.is_deleted), None)
        if known is None:
            body = {"workspace_id": workspace, "name": name}
            known = parse(Identified, await prolific.call_once("POST", "participant-groups/", body)).id
        add_participant_group(study, name, known)
    return known
