"""What the researcher decides about a listing. The server carries it out when it next syncs."""

import math
import secrets
import statistics
import time
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import partial

from useevents.collection.pay.forecast import EVENT_STAGES, forecast
from useevents.collection.prolific.client import Balance, Prolific
from useevents.collection.prolific.groups import workspace_of
from useevents.collection.prolific.listings import require_one_service
from useevents.collection.stages.registry import stages_of
from useevents.collection.store.items import item_counts
from useevents.collection.store.listings import (
    SYNCS_ASKED,
    SYNCS_SERVED,
    Listing,
    Wish,
    add_listing,
    ask_for_sync,
    current_listing,
    listings,
    update_listing,
)
from useevents.collection.store.tallies import item_times
from useevents.collection.study.consent_file import CONSENT_FILE, read_consent
from useevents.collection.study.folder import Study
from useevents.collection.workflow.budget import money, require_room, spare_cents
from useevents.collection.workflow.stage import Stage
from useevents.errors import UserError
from useevents.events import KINDS

LEAST_CENTS_AN_HOUR = {"USD": 800, "GBP": 600}
TIMED_ITEMS_NEEDED = 10
WORDS_READ_A_MINUTE = 200
# What the consent page adds to the study's own text: what is recorded, and the pay.
WORDS_OF_TERMS = 130
# Some work is set aside and done again.
SPARE_PLACES = 1.25


@dataclass(frozen=True)
class Quote:
    """The terms of a listing, for the researcher to agree to."""

    stage: str
    items: int
    item_cents: int
    fee_cents: int
    minutes: int
    most_places: int
    allowlist: bool

    @property
    def reward_cents(self) -> int:
        return self.items * self.item_cents

    @property
    def most_cents(self) -> int:
        return self.most_places * (self.reward_cents + self.fee_cents)

    @property
    def cents_per_hour(self) -> int:
        return self.reward_cents * 60 // self.minutes


def stage_named(study: Study, name: str) -> Stage:
    study.settings.require_stage(name)
    return stages_of(study)[name]


def require_public_address(study: Study) -> None:
    if study.meta("url") is None:
        raise UserError(f"The study has no address yet. Start 'useevents serve {study.folder}' first.")
    if not study.settings.prolific.rehearsal and not study.url.startswith("https://"):
        raise UserError(f"Participants cannot safely reach {study.url}. Serve with an https --public-url.")


async def workspace_balance(study: Study, prolific: Prolific) -> int:
    balance = await prolific.get(Balance, f"workspaces/{workspace_of(study)}/balance/")
    if balance.currency_code != study.settings.budget.currency:
        raise UserError(
            f"The workspace pays in {balance.currency_code}, and the study counts in "
            f"{study.settings.budget.currency}. Set budget.currency, and check the rewards and the cap."
        )
    return balance.available_balance


async def quote(
    study: Study, prolific: Prolific, name: str, item_minutes: float | None = None, places: int | None = None
) -> Quote:
    """Changes nothing."""
    stage = stage_named(study, name)
    settings = study.settings.stages[name]
    _require_unlisted(study, name)
    if not settings.reward_cents:
        raise UserError(f"Prolific work is paid. Set {name}.reward_cents and budget.cap_cents in study.toml.")
    if settings.access == "closed" or stage.is_complete():
        raise UserError(f"The {name} stage is closed or complete. Open it, or raise the targets.")
    if item_minutes is not None and math.isnan(item_minutes):
        raise UserError("--minutes must be a number, such as 4 or 2.5.")
    _ = study.wording  # A fault in the advert is named now, and not when the server comes to post it.
    require_public_address(study)
    await workspace_balance(study, prolific)
    items = min(study.settings.prolific.items_per_sitting, settings.max_per_worker)
    minutes = math.ceil(
        items * (item_minutes or _measured_minutes(study, name)) + onboarding_minutes(study, name)
    )
    cost = await prolific.place_cost(items * settings.reward_cents)
    require_room(study, (places or 1) * cost)
    affordable = spare_cents(study) // cost
    terms = Quote(
        stage=name,
        items=items,
        item_cents=settings.reward_cents,
        fee_cents=cost - items * settings.reward_cents,
        minutes=minutes,
        most_places=places or min(affordable, math.ceil(_items_expected(stage) * SPARE_PLACES / items)),
        allowlist=settings.access == "allowlist",
    )
    least = LEAST_CENTS_AN_HOUR.get(study.settings.budget.currency, 0)
    if terms.cents_per_hour < least:
        raise UserError(
            f"That pays {money(study, terms.cents_per_hour)} an hour, under Prolific's least of "
            f"{money(study, least)}. Set {name}.reward_cents to "
            f"{math.ceil(least * minutes / 60 / items)} or more."
        )
    return terms


def describe(study: Study, terms: Quote) -> str:
    amount = partial(money, study)
    service = "a fake Prolific, as a rehearsal" if study.settings.prolific.rehearsal else "Prolific"
    lines = [
        f"The {terms.stage} stage on {service}, for {'allowed workers' if terms.allowlist else 'anyone'}.",
        f"A sitting:  {terms.items} items in about {terms.minutes} minutes, for {amount(terms.reward_cents)} "
        f"({amount(terms.cents_per_hour)} an hour), and {amount(terms.fee_cents)} in fees and tax.",
        f"            Consent and any quiz are {onboarding_minutes(study, terms.stage):.1f} of the minutes.",
        f"Places:     at most {terms.most_places:,}, opened as work appears.",
        f"Full cost:  at most {amount(terms.most_cents)} for those places. People who leave early are also "
        f"paid {amount(terms.item_cents)} an item, plus fees.",
        f"Budget:     {amount(spare_cents(study))} left, which nothing may pass.",
    ]
    return "\n".join(lines)


def publish(study: Study, terms: Quote) -> Listing:
    """Record the researcher's yes. Only a running server opens places, so nobody is sent to a dead link."""
    with study.transaction():
        _require_unlisted(study, terms.stage)
        listing = add_listing(
            study,
            **asdict(terms),
            reference=f"useevents {study.id} {terms.stage} {secrets.token_hex(4)}",
            rehearsal=study.settings.prolific.rehearsal,
            url=study.url,
            completion_code=secrets.token_hex(4).upper(),
        )
        ask_for_sync(study)
    return listing


def published_listing(study: Study, name: str) -> Listing:
    listing = current_listing(study, stage_named(study, name).name)
    if listing is None:
        raise UserError(f"The {name} stage is not on Prolific. 'useevents prolific publish' puts it there.")
    return listing


def agree_to_more_places(study: Study, name: str, places: int) -> None:
    with study.transaction():
        listing = published_listing(study, name)
        update_listing(study, listing, most_places=listing.most_places + places)
        ask_for_sync(study)


def set_wish(study: Study, stages: Sequence[str], wish: Wish) -> None:
    """For the stages named, or else for all that are on Prolific."""
    with study.transaction():
        for name in set(stages or (one.stage for one in listings(study) if one.wish != "stopped")):
            update_listing(study, published_listing(study, name), wish=wish, may_resume=wish == "active")
        ask_for_sync(study)


def wait_for_server(study: Study, seconds: float) -> bool:
    """Whether a server has acted on everything asked so far."""
    asked, deadline = study.meta(SYNCS_ASKED), time.monotonic() + seconds
    while (study.meta(SYNCS_SERVED) or 0) < asked:
        if time.monotonic() > deadline or not study.is_running():
            return False
        time.sleep(0.05)
    return True


def _require_unlisted(study: Study, name: str) -> None:
    require_one_service(study)
    if current_listing(study, name):
        raise UserError(f"The {name} stage is already on Prolific. Resume it, top it up, or stop it first.")


def _measured_minutes(study: Study, name: str) -> float:
    seconds = item_times(study, name)
    if len(seconds) < TIMED_ITEMS_NEEDED:
        raise UserError(f"Too few {name} items have been timed. Say how long one takes with --minutes.")
    return statistics.median(seconds) / 60


def onboarding_minutes(study: Study, name: str) -> float:
    """Reading the consent page and the quiz, with its explanations. Prolific's clock runs meanwhile."""
    texts = [read_consent(study.folder / CONSENT_FILE)]
    texts += [text for one in study.settings.questions_on("survey") for text in (one.text, *one.options)]
    if study.settings.stages[name].quiz:
        quiz = study.wording.instructions.quizzes[name]
        texts += quiz.instructions
        texts += [text for one in quiz.questions for text in (one.text, *one.choices, one.explanation)]
    return (WORDS_OF_TERMS + sum(len(text.split()) for text in texts)) / WORDS_READ_A_MINUTE


def _items_expected(stage: Stage) -> int:
    """A stage may have little work today and much to come."""
    study = stage.study
    if stage.name not in EVENT_STAGES:
        to_come = 0
    elif seen := forecast(study):
        to_come = seen.items_left[stage.name]
    else:
        counts = item_counts(study)
        to_come = sum(max(0, study.settings.targets.of(kind) - counts[kind, "usable"]) for kind in KINDS)
    return max(1, stage.work_left(), to_come)
