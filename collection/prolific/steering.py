"""Bringing a study on Prolific to the state that its listing asks for. Any step may be cut short."""

from html import escape

from useevents.collection.prolific.client import (
    Identified,
    NamedStudy,
    NoEffect,
    Prolific,
    RemoteStudy,
    parse,
)
from useevents.collection.prolific.listings import fund_places, places_taken, vacant_places
from useevents.collection.prolific.places import EDITED, PAUSED_THERE, STOPPED_THERE, plan_places
from useevents.collection.stages.registry import stages_of
from useevents.collection.store.listings import Listing, listing_by_id, update_listing
from useevents.collection.study.folder import Study
from useevents.collection.study.placeholders import TASKS
from useevents.collection.workflow.budget import money

ARRIVAL_PATH = "/prolific"
ARRIVAL_QUERY = "PROLIFIC_PID={{%PROLIFIC_PID%}}&STUDY_ID={{%STUDY_ID%}}&SESSION_ID={{%SESSION_ID%}}"


async def hold_back(study: Study, prolific: Prolific, listing: Listing, remote: RemoteStudy | None) -> None:
    """Stop or pause if there is cause. This never lets anyone new start, so any process may do it."""
    stage = stages_of(study)[listing.stage]
    with study.transaction():
        listing = listing_by_id(study, listing.id)
        if listing.wish != "stopped" and stage.is_complete():
            listing = update_listing(study, listing, wish="stopped")
        hold = plan_places(stage, listing)[1] if listing.wish == "active" else ""
        if remote and remote.reward != listing.reward_cents:
            hold = EDITED
        elif listing.wish == "active" and listing.status == "PAUSED" and not listing.may_resume:
            hold = PAUSED_THERE
        # Adding places would start it again.
        elif listing.status in ("COMPLETED", "AWAITING REVIEW") and vacant_places(study, listing):
            hold = STOPPED_THERE
        listing = update_listing(study, listing, hold=hold)
    if listing.wish == "stopped":
        if listing.status in ("ACTIVE", "PAUSED"):
            await _transition(study, prolific, listing, "STOP")
    # A full study needs no pause, and a pause would keep a place that is given back from being taken.
    elif listing.wish == "paused" or (hold and vacant_places(study, listing)):
        await pause(study, prolific, listing)


async def pause(study: Study, prolific: Prolific, listing: Listing) -> None:
    if listing.status == "ACTIVE":
        await _transition(study, prolific, update_listing(study, listing, may_resume=True), "PAUSE")


async def open_places(
    study: Study, prolific: Prolific, listing: Listing, filters: list[dict[str, object]]
) -> None:
    """Create, top up, publish or resume. The money is set aside, on disk, before Prolific hears of it."""
    with study.transaction():
        before = listing = listing_by_id(study, listing.id)
        if listing.wish != "active" or listing.hold:
            return
        more, hold = plan_places(stages_of(study)[listing.stage], listing)
        if hold or not listing.places + more:
            return
        if more:
            # Work approved after a time-out takes a place beyond those that were opened.
            places = max(listing.places, places_taken(study, listing)) + more
            listing = update_listing(study, listing, places=places)
            fund_places(study, listing)
    if listing.remote_id is None:
        listing = update_listing(study, listing, remote_id=await _draft(study, prolific, listing, filters))
    if more or before.remote_id is None:
        body = {"total_available_places": listing.places}
        remote = parse(RemoteStudy, await prolific.call("PATCH", f"studies/{listing.remote_id}/", body))
        update_listing(study, listing, status=remote.status)
    listing = listing_by_id(study, listing.id)
    if (
        listing.wish == "active"
        and listing.status in ("UNPUBLISHED", "PAUSED")
        and vacant_places(study, listing)
    ):
        await _transition(study, prolific, listing, "START" if listing.status == "PAUSED" else "PUBLISH")


async def _transition(study: Study, prolific: Prolific, listing: Listing, action: str) -> None:
    path = f"studies/{listing.remote_id}/"
    try:
        remote = parse(RemoteStudy, await prolific.call("POST", f"{path}transition/", {"action": action}))
    except NoEffect:
        # A repeat is refused if the first try worked and only its reply was lost.
        remote = await prolific.get(RemoteStudy, path)
        if remote.status == listing.status:
            raise
    update_listing(study, listing, status=remote.status)
    if action == "START":
        update_listing(study, listing, may_resume=False)


async def _draft(study: Study, prolific: Prolific, listing: Listing, filters: list[dict[str, object]]) -> str:
    """A draft costs nothing, and is published only once its id is on disk."""
    for existing in await prolific.every(NamedStudy, "studies/"):
        if existing.internal_name == listing.reference:
            return existing.id
    settings = study.settings.prolific
    body = {
        "name": f"{study.settings.title}: {listing.stage}",
        "internal_name": listing.reference,
        "description": _description(study, listing),
        "external_study_url": f"{listing.url}{ARRIVAL_PATH}/open#?{ARRIVAL_QUERY}",
        "prolific_id_option": "url_parameters",
        # There is no code for leaving early: any code starts the clock of Prolific's automatic approval.
        "completion_codes": [
            {
                "code": listing.completion_code,
                "code_type": "COMPLETED",
                "actions": [{"action": "MANUALLY_REVIEW"}],
            },
        ],
        "total_available_places": listing.places,
        "estimated_completion_time": listing.minutes,
        "reward": listing.reward_cents,
        "device_compatibility": ["desktop"],
        "filters": [*filters, *settings.filters],
        # The cap on each person is kept by a group, so that it can be changed later.
        "submissions_config": {"max_submissions_per_participant": -1},
        **({"project": settings.project_id} if settings.project_id else {}),
    }
    return parse(Identified, await prolific.call_once("POST", "studies/", body)).id


def _description(study: Study, listing: Listing) -> str:
    tasks = f"{listing.items} short {listing.stage} task{'s' * (listing.items > 1)}"
    advert = study.wording.advert
    opening = advert.paragraphs + (advert.one_object if study.settings.targets.one_object_share else ())
    paragraphs = [
        *(paragraph.replace(TASKS, tasks) for paragraph in opening),
        f"If you have to stop early, return your submission: each task that you submitted is still paid, as "
        f"a bonus of {money(study, listing.item_cents)}.",
    ]
    if study.settings.stages[listing.stage].quiz:
        paragraphs.append(
            "The first time, there is a short comprehension check, with two tries. If you do not pass it, "
            "you will be asked to return your submission."
        )
    return "".join(f"<p>{escape(paragraph)}</p>" for paragraph in paragraphs)
