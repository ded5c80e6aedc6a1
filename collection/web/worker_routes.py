"""The pages and requests of a worker's link."""

import time
from collections.abc import Mapping
from functools import partial

from aiohttp import web

from useevents.collection.mephisto_runs.runs import Runs
from useevents.collection.providers.recruiter import Recruiter
from useevents.collection.store.applicants import quiz_tries
from useevents.collection.store.claims import Claim, claim_by_key, held_claim
from useevents.collection.store.workers import record_consent
from useevents.collection.study.texts import consent_paragraphs, quiz_for
from useevents.collection.web.guards import MAX_BODY_BYTES
from useevents.collection.web.site import html, json_object
from useevents.collection.workflow import refusal
from useevents.collection.workflow.admission import require_good_standing
from useevents.collection.workflow.budget import money
from useevents.collection.workflow.claims import Visit
from useevents.collection.workflow.quizzes import QUIZ_TRIES, quiz_result, record_quiz_try
from useevents.collection.workflow.rate_limit import RateLimit
from useevents.collection.workflow.refusal import Refusal
from useevents.collection.workflow.stage import Stage
from useevents.collection.workflow.submissions import submit
from useevents.frontends.forms import Frame
from useevents.frontends.pages import render


class WorkerRoutes:
    def __init__(self, recruiter: Recruiter, stages: Mapping[str, Stage], runs: Runs) -> None:
        self._recruiter = recruiter
        self._study = recruiter.study
        self._stages = stages
        self._runs = runs
        self._commits = runs.commits
        self._rate_limit = RateLimit()

    def attach(self, app: web.Application) -> None:
        link = f"/{self._recruiter.name}/{{token}}"
        app.router.add_get(f"/{self._recruiter.name}", self._enter, allow_head=False)
        app.router.add_get(link, self._welcome)
        app.router.add_post(link, self._consent)
        app.router.add_get(f"{link}/next", self._next, allow_head=False)
        app.router.add_get(f"{link}/quiz/{{stage}}", self._show_quiz)
        app.router.add_post(f"{link}/quiz/{{stage}}", self._answer_quiz)
        app.router.add_get(f"{link}/work/{{key}}", self._show_work)
        app.router.add_post(f"{link}/work/{{key}}/check", self._check)
        app.router.add_post(f"{link}/work/{{key}}/step", self._step)
        app.router.add_post(f"{link}/work/{{key}}/submit", self._submit)

    def _admit(self, request: web.Request) -> tuple[Visit, str]:
        """The visitor, and the path of their link."""
        token = request.match_info["token"]
        visit = self._recruiter.admit(token)
        self._rate_limit.spend(visit.worker.id)
        return visit, f"/{self._recruiter.name}/{token}"

    async def _enter(self, request: web.Request) -> web.Response:
        raise web.HTTPSeeOther(await self._recruiter.enter(request.query))

    async def _welcome(self, request: web.Request) -> web.Response:
        """Takes no work, since mail and chat programs open links by themselves."""
        visit, _ = self._admit(request)
        require_good_standing(visit.worker)
        stages = self._study.settings.stages
        rewards = {name: stages[name].reward_cents for name in visit.stages}
        return html(
            render(
                "welcome.html",
                title=self._study.settings.title,
                consent=consent_paragraphs(self._study.folder),
                consented=visit.worker.consented_at is not None,
                rewards={name: money(self._study, cents) for name, cents in rewards.items() if cents},
            )
        )

    async def _consent(self, request: web.Request) -> web.Response:
        visit, link = self._admit(request)
        self._commits.write(lambda: record_consent(self._study, visit.worker))
        raise web.HTTPSeeOther(f"{link}/next")

    async def _next(self, request: web.Request) -> web.Response:
        visit, link = self._admit(request)
        if visit.worker.consented_at is None:
            raise web.HTTPSeeOther(link)
        for stage in visit.stages:
            if claim := held_claim(self._study, visit.worker, stage):
                raise web.HTTPSeeOther(f"{link}/work/{claim.key}")
        self._recruiter.before_work(visit)
        refusals = []
        for stage in visit.stages:
            try:
                claim = await self._runs.assign(self._stages[stage], visit)
            except Refusal as reason:
                refusals.append(reason)
            else:
                await self._commits.on_disk()
                raise web.HTTPSeeOther(f"{link}/work/{claim.key}" if claim else f"{link}/quiz/{stage}")
        raise self._recruiter.turn_away(visit, refusal.most_telling(refusals))

    def _quiz_stage(self, request: web.Request, visit: Visit, link: str) -> str:
        stage = request.match_info["stage"]
        if stage not in visit.stages or visit.worker.consented_at is None:
            raise web.HTTPSeeOther(link)
        return stage

    async def _show_quiz(self, request: web.Request) -> web.Response:
        visit, link = self._admit(request)
        stage = self._quiz_stage(request, visit, link)
        tries = quiz_tries(self._study, visit.worker, stage)
        return html(
            render(
                "quiz.html",
                quiz=quiz_for(stage),
                given=tries[-1] if tries else None,
                result=quiz_result(self._study, visit.worker, stage),
                try_number=len(tries) + 1,
                tries_allowed=QUIZ_TRIES,
                next_url=f"{link}/next",
            )
        )

    async def _answer_quiz(self, request: web.Request) -> web.Response:
        visit, link = self._admit(request)
        stage = self._quiz_stage(request, visit, link)
        form = await request.post()
        try:
            number = int(str(form["try"]))
            answers = [int(str(form[f"q{index}"])) for index in range(len(quiz_for(stage).questions))]
        except (KeyError, ValueError):
            raise Refusal("bad_request", "Not finished", "Go back and answer every question.", 400) from None
        self._commits.write(lambda: record_quiz_try(self._study, visit.worker, stage, number, answers))
        await self._runs.report_quiz(stage, visit)
        raise web.HTTPSeeOther(f"{link}/quiz/{stage}")

    def _own_claim(self, request: web.Request, visit: Visit) -> Claim:
        claim = claim_by_key(self._study, visit.worker, request.match_info["key"])
        if claim is None:
            raise refusal.unknown_work()
        return claim

    async def _show_work(self, request: web.Request) -> web.Response:
        """Work has an address of its own, so a reload finds it even after its time limit."""
        visit, link = self._admit(request)
        claim = self._own_claim(request, visit)
        if claim.state == "submitted":
            raise web.HTTPSeeOther(f"{link}/next")
        require_good_standing(visit.worker)
        frame = Frame(
            key=claim.key,
            check_url=f"{link}/work/{claim.key}/check",
            submit_url=f"{link}/work/{claim.key}/submit",
            seconds_left=max(0, claim.expires_at - time.time()),
            notice=self._recruiter.notice(visit),
        )
        return html(self._stages[claim.stage].form(claim).page(frame))

    async def _check(self, request: web.Request) -> web.Response:
        visit, _ = self._admit(request)
        claim = self._own_claim(request, visit)
        checked = self._stages[claim.stage].form(claim).check((await json_object(request)).get("answers"))
        return web.json_response(
            {"problems": [p._asdict() for p in checked.problems], "preview": checked.preview}
        )

    async def _step(self, request: web.Request) -> web.Response:
        body = await json_object(request)
        visit, _ = self._admit(request)
        claim = self._own_claim(request, visit)
        require_good_standing(visit.worker)
        return web.json_response(await self._stages[claim.stage].step(claim, body.get("answers")))

    async def _submit(self, request: web.Request) -> web.Response:
        body = await json_object(request)
        visit, link = self._admit(request)
        claim = self._own_claim(request, visit)
        if claim.state != "submitted":
            stage = self._stages[claim.stage]
            checked = stage.form(claim).check(body.get("answers"))
            if checked.record is None:
                return web.json_response({"problems": [p._asdict() for p in checked.problems]}, status=422)
            reported = body.get("pasted")
            pasted = min(max(reported, 0), MAX_BODY_BYTES) if type(reported) is int else 0
            self._commits.write(partial(submit, stage, claim, checked.record, pasted))
        await self._commits.on_disk()
        return web.json_response({"next": f"{link}/next"})
