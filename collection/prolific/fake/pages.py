"""The fake Prolific as a participant sees it, for clicking through a rehearsal."""

from aiohttp import web

from useevents.collection.prolific.fake.platform import LIVE, FakeSubmission, Platform, new_id
from useevents.frontends.pages import STATIC_FOLDER, render

COOKIE = "fake_prolific_participant"


class ParticipantPages:
    def __init__(self, platform: Platform) -> None:
        self._platform = platform

    def attach(self, app: web.Application) -> None:
        app.router.add_static("/static", STATIC_FOLDER)
        app.router.add_get("/", self._home)
        app.router.add_post("/", self._act)
        app.router.add_get("/submissions/complete", self._complete)

    def _own(self, participant: str | None) -> list[FakeSubmission]:
        with self._platform.lock:
            return [one for one in self._platform.submissions.values() if one.participant == participant]

    async def _home(self, request: web.Request) -> web.Response:
        participant = request.cookies.get(COOKIE) or new_id()
        page = render(
            "prolific_fake.html",
            participant=participant,
            studies=self._platform.open_to(participant),
            submissions=self._own(participant),
            previews=[(one.body["name"], one.preview_url) for one in list(self._platform.studies.values())],
            paid=self._platform.paid()[participant],
            currency=self._platform.currency,
        )
        response = web.Response(text=page, content_type="text/html")
        response.set_cookie(COOKIE, participant, httponly=True, samesite="Lax")
        return response

    async def _act(self, request: web.Request) -> web.Response:
        form, participant = await request.post(), request.cookies.get(COOKIE)
        if (
            participant
            and "start" in form
            and (started := self._platform.start(participant, str(form["start"])))
        ):
            raise web.HTTPSeeOther(started.url)
        for submission in self._own(participant):
            if form.get("give_back") == submission.id:
                self._platform.give_back(submission)
            if form.get("time_out") == submission.id:
                self._platform.time_out(submission)
        home = web.HTTPSeeOther("/")
        if "someone_else" in form:
            home.del_cookie(COOKIE)
        raise home

    async def _complete(self, request: web.Request) -> web.Response:
        code = request.query.get("cc", "")
        for submission in self._own(request.cookies.get(COOKIE)):
            codes = [entry["code"] for entry in submission.study.body.get("completion_codes", [])]
            if submission.status in LIVE and code in codes:
                self._platform.finish(submission, code)
        raise web.HTTPSeeOther("/")
