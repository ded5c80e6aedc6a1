"""The dashboard of the real server, over HTTP: who gets in, and what its pages and actions do."""

import base64
import io
import json
import re
import time
from html import escape, unescape

import openpyxl
import pytest
from aiohttp import web
from itsdangerous import TimestampSigner

from tests.support.events import make_event
from tests.support.fake_openai import FakeOpenAI
from tests.support.large_study import make_large_study
from tests.support.researcher import Researcher, enter, request
from tests.support.studies import (
    NO_CHECKS,
    Server,
    configure,
    do,
    draft_unchanged,
    hand_in,
    make_study,
    ready_to_ground,
    take,
    wait_until,
)
from useevents.collection.dashboard.access import COOKIE, home_path, signature
from useevents.collection.dashboard.app import attach_dashboard, dashboard_path
from useevents.collection.pay.forecast import forecast
from useevents.collection.pay.hourly import hourly_pay
from useevents.collection.store.exports import record_export
from useevents.collection.store.review_queues import review_queue
from useevents.collection.transfer.importing import import_work
from useevents.collection.web.guards import MAX_BODY_BYTES
from useevents.collection.web.site import STUDY
from useevents.collection.workflow.budget import money
from useevents.collection.workflow.reviews import decide, undo
from useevents.collection.workflow.workers import ensure_worker, find_worker
from useevents.events import Invalid, Narration, Repair, Thing
from useevents.grounding.drafter import unchanged_grounding

MARKUP = "<img src=x onerror=alert(1)>{{7*7}}\"'"
JSON = {"Content-Type": "application/json"}


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with FakeOpenAI() as endpoint:
        folder = tmp_path_factory.mktemp("dashboard") / "study"
        tables = {"drafter": endpoint.settings(), "quality": {**NO_CHECKS, "flags": True}}
        with make_large_study(folder, 60, 20, **tables) as study, Server(study) as server:
            yield server


@pytest.fixture
def study(server):
    return server.study


@pytest.fixture
def researcher(study):
    return Researcher(study)


def verdicts(study, *submissions):
    return [study.value("SELECT verdict FROM submissions WHERE id = ?", one) for one in submissions]


def queue_of(reply):
    return [int(one) for one in re.search(r'data-ids="([\d,]*)"', reply.text)[1].split(",") if one]


def words(reply):
    return " ".join(unescape(re.sub(r"<[^>]+>", " ", reply.text)).split())


def every_route(study):
    app = web.Application()
    app[STUDY] = study
    attach_dashboard(app)
    return [
        (route.method, re.sub(r"\{\w+\}", "1", route.resource.canonical)) for route in app.router.routes()
    ]


def test_no_route_opens_to_a_worker_or_to_another_studys_researcher(server, study, researcher, tmp_path):
    worker_token = server.link("curious").rpartition("#")[2]
    name, value = researcher.cookie.split("=")
    with make_study(tmp_path / "other") as other:
        other_token = dashboard_path(other).partition("#")[2]
    routes = [*every_route(study), ("GET", "/dashboard/not-yet-built"), ("GET", "/%64ashboard/workers")]
    assert len(routes) > 15
    for method, path in routes:
        for guess in ("", worker_token, other_token, value[:-2], "%C3%A9"):
            headers = {"Cookie": f"{name}={guess}", "Origin": server.url}
            reply = request(server.url, method, path, headers, f"link={guess}" if method == "POST" else None)
            assert (reply.status, reply.headers["Set-Cookie"]) == (403, None), (method, path)


def test_the_token_becomes_a_cookie_that_scripts_and_other_studies_never_see(server, study):
    reply = enter(server.url, dashboard_path(study))
    assert (reply.status, reply.headers["Location"]) == (303, home_path(study))
    cookie, *attributes = reply.headers["Set-Cookie"].split("; ")
    assert {"HttpOnly", "SameSite=Lax", f"Path={home_path(study)}"} <= set(attributes)
    assert "Secure" not in attributes
    assert cookie.partition("=")[2] not in dashboard_path(study)


def test_a_cookie_lasts_a_week_whatever_the_browser_does(server, study, monkeypatch):
    def status_after(days):
        monkeypatch.setattr(TimestampSigner, "get_timestamp", lambda _: int(time.time() - days * 86400))
        cookie = TimestampSigner(signature(study, "dashboard session")).sign("researcher").decode()
        return request(server.url, "GET", "/dashboard/workers", {"Cookie": f"{COOKIE}={cookie}"}).status

    assert (status_after(6), status_after(8)) == (200, 403)


def test_behind_https_the_cookie_is_secure_and_the_public_origin_may_act(server, study, researcher):
    study.set_meta("url", "https://study.example.org")
    try:
        assert "; Secure" in enter(server.url, dashboard_path(study)).headers["Set-Cookie"]
        headers = {"Cookie": researcher.cookie, "Origin": "https://study.example.org", **JSON}
        body = json.dumps({"workers": [ensure_worker(study, "proxied").id], "standing": "blocked"})
        assert request(server.url, "POST", "/dashboard/workers/standing", headers, body).status == 200
    finally:
        study.set_meta("url", server.url)


@pytest.mark.parametrize(
    "headers",
    [{}, {"Origin": "null"}, {"Origin": "http://127.0.0.1:1"}, {"Sec-Fetch-Site": "same-site"}],
    ids=str,
)
def test_the_cookie_alone_does_not_let_another_origin_act(server, study, researcher, headers):
    for path in [path for method, path in every_route(study) if method == "POST"]:
        reply = request(server.url, "POST", path, {"Cookie": researcher.cookie, **headers}, "{}")
        assert (reply.status, reply.headers["X-Refusal"]) == (403, "other_origin")


@pytest.mark.parametrize(
    ("path", "cause"),
    [
        ("/events/999999", "no event number 999999"),
        (f"/events/{10**30}", "item_id"),
        ("/events?state=lost", "state"),
        ("/workers?page=0", "page"),
        ("/review?submission=999999", "no submission 999999"),
        ("/review/sheets?ids=" + ",".join("1" * 99), "at most 20"),
    ],
)
def test_a_bad_address_gets_its_cause(researcher, path, cause):
    reply = researcher.get(path)
    assert (reply.status, cause in reply.text) == (400, True)


def test_an_oversized_request_is_refused(researcher):
    assert researcher.post("/review/decide", reason="x" * MAX_BODY_BYTES).status == 413


def test_the_queue_filters_by_stage_worker_and_verdict(study, researcher):
    mine = [do(study, "Filtered & Co", "narration") for _ in range(3)]
    decide(study, mine[:1], "approved")
    decide(study, mine[1:2], "set_aside")
    by_worker = "/review?worker=filtered+%26+co"
    assert queue_of(researcher.get("/review")) == review_queue(study)
    assert queue_of(researcher.get("/review?stage=grounding&worker=")) == review_queue(study, "grounding")
    assert queue_of(researcher.get(by_worker)) == mine[2:]
    assert queue_of(researcher.get(f"{by_worker}&stage=grounding")) == []
    assert queue_of(researcher.get(f"{by_worker}&show=approved")) == mine[:1]
    assert queue_of(researcher.get(f"{by_worker}&show=reviewed")) == [mine[1], mine[0]]
    assert "Did you mean 'Filtered & Co'?" in words(researcher.get("/review?worker=Filterd+%26+Co"))


def test_a_verdict_on_a_workers_work_spares_what_came_after_it_was_counted(study, researcher):
    reviewed, waiting = do(study, "bulk", "narration"), do(study, "bulk", "narration")
    decide(study, [reviewed], "approved")
    path = f"/review/worker/{find_worker(study, 'bulk').id}"
    totals = researcher.get(path).json
    seen = totals.pop("seen")
    assert totals == {"name": "bulk", "pending": 1, "reviewed": 1, "rejected": 0, "latest": waiting}
    newer = do(study, "bulk", "narration")

    done = researcher.post(path, verdict="set_aside", latest=waiting, seen=seen, include_reviewed=True).json
    assert verdicts(study, reviewed, waiting, newer) == ["set_aside", "set_aside", "pending"]
    for _ in range(2):
        assert researcher.post("/review/undo", decision=done["decision"]).status == 200
        assert verdicts(study, reviewed, waiting, newer) == ["approved", "pending", "pending"]


def test_a_near_duplicate_is_shown_beside_what_it_repeats(study, researcher):
    things = {"primary": Thing(name="oar"), "secondary": Thing(name="gong")}
    text = "You swing the oar at the gong, and its note rolls out across the whole of the sleeping harbour."
    for name, said in (("original", text), ("copier", text.replace("sleeping", "sleepy"))):
        copy = do(study, name, "narration", Narration(kind="normal", phrase="hit", narration=said, **things))
    assert f"By original : {text}" in words(researcher.get(f"/review?submission={copy}"))


def test_suggestions_filter_the_table_and_give_their_evidence(study, researcher):
    for name, verdict in (("advised-good", "approved"), ("advised-poor", "set_aside")):
        decide(study, [do(study, name, "narration") for _ in range(5)], verdict)
    shown = words(researcher.get("/workers?name=advised&suggested=blocked"))
    assert "advised-poor new Block? 0 of 5" in shown
    assert "advised-good" not in shown


def test_a_stage_without_a_narration_shows_its_fields(study, researcher):
    record = json.dumps({"better": "the second", "why": MARKUP})
    submission = study.insert("submissions", stage="evaluation", kind="pair", submitted_at=1, record=record)
    try:
        assert f"better the second why {MARKUP}" in words(researcher.get(f"/review?submission={submission}"))
    finally:
        study.execute("DELETE FROM submissions WHERE id = ?", submission)


def workbook(*rows):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for row in rows:
        book.active.append(row)
    book.save(file)
    return file.getvalue()


def upload(researcher, file_name, content, standing="blocked"):
    content = base64.b64encode(content).decode()
    return researcher.post("/workers/import", standing=standing, file_name=file_name, content=content)


@pytest.mark.parametrize(
    ("file_name", "content", "names"),
    [
        ("list.txt", "007\r\n\r\nZoë\r\n".encode("utf-16"), ["007", "Zoë"]),
        ("../Pilot.XLSX", workbook(["Worker", "Note"], ["NA", "good"]), ["NA"]),
        ("export.csv", b"Participant id;Notes\n" + (b"p1;" + b"x" * 999 + b"\n") * 400, ["p1"]),
    ],
    ids=["notepad", "excel", "large export"],
)
def test_an_uploaded_list_is_read_as_it_was_saved(study, researcher, file_name, content, names):
    assert upload(researcher, file_name, content).status == 200
    assert {find_worker(study, name).standing for name in names} == {"blocked"}
    assert not list(study.folder.glob(".upload*"))


def test_a_bad_list_is_refused_under_its_own_name_and_changes_nothing(study, researcher):
    reply = upload(researcher, "people.csv", b"fine-name\nsmith, john\n")
    assert reply.json["message"].startswith("people.csv line 2: ")
    assert not study.row("SELECT 1 FROM workers WHERE name = 'fine-name'")


def test_lists_and_access_take_effect_in_the_running_study(server, study, researcher):
    newcomer = server.worker("newcomer")
    for stage in ("narration", "grounding"):
        assert researcher.post("/workers/access", stage=stage, access="allowlist").status == 200
    try:
        assert newcomer.next() == "not_allowlisted"
        upload(researcher, "list.txt", b"NEWCOMER", "allowed")
        assert isinstance(newcomer.next(), dict)
        researcher.post("/workers/standing", workers=[find_worker(study, "newcomer").id], standing="blocked")
        assert newcomer.next() == "blocked"
    finally:
        for stage in ("narration", "grounding"):
            researcher.post("/workers/access", stage=stage, access="open")


def test_the_worker_table_gives_counts_and_acceptance_in_the_chosen_order(study, researcher):
    for name, approved in (("table-a", 1), ("table-b", 2)):
        work = [do(study, name, "narration") for _ in range(3)]
        decide(study, work, "set_aside")
        decide(study, work[:approved], "approved")
    ensure_worker(study, "table-c")

    def order(query):
        return "".join(re.findall(r">table-(\w)</b>", researcher.get(f"/workers?name=TABLE-&{query}").text))

    assert [order("order=name"), order("order=name&reverse=1")] == ["abc", "cba"]
    assert [order("order=acceptance"), order("order=acceptance&reverse=1")] == ["bac", "abc"]
    assert re.search(
        r"table-b new 3 narration – \S+ 67% of 3", words(researcher.get("/workers?name=table-b"))
    )


def ground_newest(study, name, correct):
    """Ground the newest item, passing over those that wait before it."""
    with study.transaction():
        draft_unchanged(study)
        earlier = study.column("SELECT id FROM items WHERE wants_grounding")
        item = max(earlier)
        study.execute("UPDATE items SET wants_grounding = 0 WHERE id < ?", item)
        return item, hand_in(study, take(study, name, "grounding"), correct)


def test_an_events_history_runs_from_narration_to_export_with_text_kept_as_text(study, researcher, tmp_path):
    thing = Thing(name=MARKUP, description=MARKUP)
    narration = Narration(
        kind="normal", primary=thing, secondary=thing, phrase=MARKUP, narration="100%_ " + MARKUP
    )
    correction = unchanged_grounding(narration).model_copy(update={"alternate": MARKUP})
    with study.transaction():
        narrated = do(study, MARKUP, "narration", narration)
        study.execute("INSERT INTO flags VALUES (?, ?, ?)", narrated, MARKUP, MARKUP)
        undo(study, decide(study, [narrated], "rejected", MARKUP))
        decide(study, [narrated], "approved")
        item, grounded = ground_newest(study, "historian", correction)
        decide(study, [grounded], "approved")
        record_export(study, "dataset", tmp_path, [item])

    steps = ["Narration by", "Narration rejected", "Undone", "Narration approved", "Draft by"]
    steps += ["Grounding by historian", "Grounding approved", "Exported", "NO_MUTATION"]
    assert re.search(".*".join(steps), words(researcher.get(f"/events/{item}")))
    assert re.findall(r"/dashboard/events/(\d+)", researcher.get("/events?text=%25_").text) == [str(item)]
    for path in (f"/events/{item}", "/events", "/workers?name=img", "/insights", "/review?show=reviewed"):
        page = researcher.get(path).text
        assert "<img src=x" not in page.casefold()
        assert escape("<img src=x") in page


def test_imported_invalid_and_planted_work_can_be_opened(study, researcher):
    import_work(study, [], [make_event(repairs=[Repair(field="held", before="Primray", after="primary")])])
    imported = study.value("SELECT max(id) FROM items")
    assert re.search("Narration by import .* Primray primary", words(researcher.get(f"/events/{imported}")))

    with study.transaction():
        decide(study, [do(study, "writer", "narration")], "approved")
        item, _ = ground_newest(study, "doubter", Invalid(reason="It is nonsense."))
    assert "Marked invalid. It is nonsense." in words(researcher.get(f"/events/{item}"))

    configure(study, quality__planted_share=0.5)
    with study.transaction():
        ready_to_ground(study, 4)
        for _ in range(4):
            do(study, "tested", "grounding")
    configure(study, quality__planted_share=0)
    planted = study.value("SELECT submission_id FROM planted")
    assert "planted error: never in the dataset" in words(researcher.get(f"/review?submission={planted}"))


def test_the_overview_counts_the_funnel_and_the_money(study, researcher):
    shown = words(researcher.get())
    narrated = study.value("SELECT count(*) FROM items")
    usable = study.value("SELECT count(*) FROM items WHERE state = 'usable'")
    committed = study.value("SELECT sum(cents) FROM ledger WHERE state != 'void'")
    assert re.search(
        rf"Narrated [^A]* {narrated} 100% .* Usable \d.* {usable} {usable / narrated:.0%}", shown
    )
    assert f"Committed {committed / 100:.2f} USD of 320.00 USD" in shown
    # The server takes a moment to read the settings that an earlier test changed.
    expected = f"Forecast {money(study, forecast(study).total_cents)} in all"
    assert wait_until(lambda: expected in words(researcher.get()))
    assert f"Hourly pay {money(study, hourly_pay(study).median_cents_per_hour)} median" in shown


def test_groundings_are_compared_with_their_drafts_while_nobody_looks(server, study):
    with study.transaction():
        decide(study, [do(study, "writer", "narration")], "approved")
        _, grounded = ground_newest(study, "corrector", None)
    fields = wait_until(
        lambda: study.value("SELECT fields FROM field_changes WHERE submission_id = ?", grounded)
    )
    assert json.loads(fields)["observer"] is True


def test_a_new_link_shuts_out_the_old_one_and_its_cookie_but_no_worker(tmp_path):
    study = make_study(tmp_path / "study")
    with Server(study) as server:
        ada, leaked, visitor = server.worker("ada"), dashboard_path(study), Researcher(study)
    server.options = ["--new-link"]
    with server:
        assert (enter(server.url, leaked).status, visitor.get().status) == (403, 403)
        assert Researcher(study).get().status == 200
        assert ada.next()["form"] == "narration"
