"""Checking the account and the set-up, without changing either."""

from collections.abc import Awaitable
from dataclasses import dataclass

import aiohttp

from useevents.collection.prolific.client import Account, NamedStudy, Prolific
from useevents.collection.prolific.listings import require_one_service
from useevents.collection.prolific.publishing import require_public_address, workspace_balance
from useevents.collection.prolific.steering import ARRIVAL_PATH
from useevents.collection.store.listings import RECRUITING, listings
from useevents.collection.study.folder import Study
from useevents.collection.workflow.budget import money, spare_cents
from useevents.errors import UserError


@dataclass(frozen=True)
class Check:
    name: str
    passed: bool
    detail: str


async def checks(study: Study, prolific: Prolific) -> list[Check]:
    results = [await _run("account", _account(study, prolific))]
    if results[0].passed:
        for name, check in {"workspace": _workspace, "rewards": _rewards, "studies": _studies}.items():
            results.append(await _run(name, check(study, prolific)))
    return [*results, await _run("address", _address(study))]


async def _run(name: str, check: Awaitable[str]) -> Check:
    try:
        return Check(name, True, await check)
    except UserError as error:
        return Check(name, False, str(error))


async def _account(study: Study, prolific: Prolific) -> str:
    require_one_service(study)
    account = await prolific.get(Account, "users/me/")
    return f"{account.email} at {prolific.settings.api_url}"


async def _workspace(study: Study, prolific: Prolific) -> str:
    balance = await workspace_balance(study, prolific)
    if balance <= 0:
        raise UserError("It has no money available. Add some on Prolific's site.")
    return f"{money(study, balance)} available; the budget has {money(study, spare_cents(study))} left"


async def _rewards(study: Study, prolific: Prolific) -> str:
    costs = []
    for stage, settings in study.settings.stages.items():
        if reward := settings.reward_cents * min(
            prolific.settings.items_per_sitting, settings.max_per_worker
        ):
            cost = await prolific.place_cost(reward)
            costs.append(f"a {stage} sitting pays {money(study, reward)} and costs {money(study, cost)}")
    if not costs:
        raise UserError("No stage pays anything. Set its reward_cents, and budget.cap_cents, in study.toml.")
    return "; ".join(costs)


async def _studies(study: Study, prolific: Prolific) -> str:
    known = {listing.reference for listing in listings(study)}
    ours = [
        remote
        for remote in await prolific.every(NamedStudy, "studies/")
        if (remote.internal_name or "").startswith(f"useevents {study.id} ")
    ]
    for remote in ours:
        if remote.internal_name not in known and remote.status in RECRUITING:
            raise UserError(
                f"'{remote.internal_name}' is recruiting for a copy of this study, or was published after "
                "this backup was made. Stop it on Prolific's site."
            )
    return f"{len(ours)} on Prolific for this study"


async def _address(study: Study) -> str:
    require_public_address(study)
    timeout = aiohttp.ClientTimeout(total=study.settings.prolific.timeout_seconds)
    try:
        async with aiohttp.request("GET", study.url + ARRIVAL_PATH, timeout=timeout) as response:
            is_ours = "X-Refusal" in response.headers
    except aiohttp.ClientSSLError as error:
        raise UserError(
            f"{study.url} gives no secure connection, so browsers would refuse it. "
            f"Check the proxy's certificate: {error.__cause__}"
        ) from None
    except (aiohttp.ClientError, TimeoutError):
        is_ours = False
    if not is_ours:
        raise UserError(
            f"The study does not answer at {study.url}. Start 'useevents serve'; check any proxy."
        )
    return f"{study.url} answers"
