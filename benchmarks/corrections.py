"""The clicks, keys and screens of scrolling that turn drafts into references, in release 0.1.0 and today.

    python benchmarks/corrections.py [--drafts FILE] [--released-drafts FILE] [--right] [--phone] [--limit N]

The files hold clean events with the references' ids, as from `useevents drafter score EVENTS -o FILE`. By
default today's form gets the default drafter's drafts, and the released form "objects unchanged", which
scores as its drafter did. With --right, both get drafts that are right already. Needs Chromium and this
repository's history. `ratio` is the released count of clicks, keys and screens together over today's.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from contextlib import suppress
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread
from typing import Any

from counting_worker import CountingWorker
from playwright.sync_api import Page, sync_playwright

from useevents.events import ROLES, Event, Grounding, Narration, split_event
from useevents.frontends.forms import Frame
from useevents.frontends.grounding_answers import answers_for
from useevents.frontends.grounding_form import GroundingForm
from useevents.frontends.pages import STATIC_FOLDER
from useevents.frontends.writing import narration_fault

ROOT = Path(__file__).resolve().parents[1]
REFERENCES = ROOT.parent / "shared" / "drafts" / "reference.jsonl"
RELEASE = "63555ff"
NO_DRAFTS = Path(os.devnull)
MEASURES = ("clicks", "keys", "screens")


def read(path: Path) -> dict[str, Event]:
    """Without what the released code cannot read."""
    rows = map(json.loads, path.read_bytes().splitlines())
    kept = Event.model_fields.keys() - {"format_version"}
    return {row["id"]: Event(**{name: row[name] for name in kept & row.keys()}) for row in rows}


def unchanged(narration: Narration) -> Grounding:
    things = " with ".join(f"the {thing.name}" for thing in (narration.primary, narration.secondary))
    return Grounding(external=f"{{actor}} uses {things}.")


def wanted_answers(drafted: dict[str, Any], reference: dict[str, Any]) -> dict[str, Any]:
    """The reference, in the draft's words wherever the two name the same place."""
    in_hand = {"both": ROLES, "either": ROLES[:1]}.get(reference["held"], [reference["held"]])
    starts = {f"original:{role}": "held" if role in in_hand else "room" for role in ROLES}
    for ours, theirs in zip(reference["objects"], drafted["objects"], strict=False):
        if len({starts.get(thing["location"], thing["location"]) for thing in (ours, theirs)}) == 1:
            ours["location"] = theirs["location"]
    return reference


def substance(answers: dict[str, Any]) -> object:
    objects = [
        thing | {"gained": set(thing["gained"]), "lost": set(thing["lost"])}
        for thing in answers["objects"]
        if thing["fate"] != "destroyed"
    ]
    return (
        answers
        | {"objects": objects}
        | {f"{role}_required": set(answers[f"{role}_required"]) for role in ROLES}
    )


class FormPages(SimpleHTTPRequestHandler):
    form: GroundingForm
    handed_in: object

    def do_GET(self) -> None:
        if self.path.startswith("/static/"):
            super().do_GET()
        else:
            self._send(self.form.page(Frame("key", "/check", "/submit", 1800)) if self.path == "/" else "")

    def do_POST(self) -> None:
        checked = self.form.check(json.loads(self.rfile.read(int(self.headers["Content-Length"])))["answers"])
        if self.path == "/submit":
            FormPages.handed_in = checked.record or checked.problems
        self._send(json.dumps({"problems": [], "preview": checked.preview, "next": "/done"}))

    def _send(self, text: str) -> None:
        self.send_response(200)
        self.send_header("Content-Type", "text/html; charset=utf-8")
        self.end_headers()
        with suppress(ConnectionError):
            self.wfile.write(text.encode())

    def end_headers(self) -> None:
        self.send_header("Cache-Control", "max-age=3600" if self.path.startswith("/static/") else "no-store")
        super().end_headers()

    def log_message(self, *_: object) -> None:
        pass


def correct(page: Page, released: bool, form: GroundingForm, reference: Grounding) -> Counter[str]:
    """Stops the run unless what the form hands in is the reference."""
    FormPages.form = form
    page.goto("/")
    task = json.loads(page.locator("#task").text_content() or "")
    wanted = wanted_answers(task["answers"], answers_for(reference, form.narration))
    worker = CountingWorker(page, released)
    worker.correct(task, wanted)
    page.wait_for_url("**/done")
    record = FormPages.handed_in
    if isinstance(record, Grounding) and substance(answers_for(record, form.narration)) == substance(wanted):
        return worker.counts
    sys.exit(f"“{form.narration.phrase}” did not become its reference: {record}")


def measure(folder: Path, name: str, options: argparse.Namespace) -> dict[str, float]:
    """Means for each event, in whichever version of the form this process has imported."""
    references = list(read(folder / "references.jsonl").values())[: options.limit]
    drafts = read(folder / f"{name}.jsonl")
    totals: Counter[str] = Counter()
    server = ThreadingHTTPServer(("127.0.0.1", 0), partial(FormPages, directory=STATIC_FOLDER.parent))
    server.socket.listen(128)
    Thread(target=server.serve_forever, daemon=True).start()
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=["--disable-gpu"])
        page = browser.new_page(
            base_url=f"http://127.0.0.1:{server.server_port}",
            viewport={"width": 390, "height": 664} if options.phone else {"width": 1280, "height": 720},
        )
        for event in references:
            narration, reference = split_event(event)
            # Neither form takes an alternate that never says "you".
            if reference.alternate and narration_fault(reference.alternate, narration.phrase):
                reference = reference.model_copy(update={"alternate": None})
            draft = split_event(drafts[event.id])[1] if event.id in drafts else unchanged(narration)
            form = GroundingForm(narration, reference if options.right else draft)
            totals.update(correct(page, name == "released", form, reference))
    return {key: round(count / len(references), 2) for key, count in sorted(totals.items())}


def unpack_release(folder: Path) -> None:
    subprocess.run(["git", "-C", ROOT, "archive", "-o", folder / "release.tar", RELEASE], check=True)
    shutil.unpack_archive(folder / "release.tar", folder)
    for part in ("converters", "frontends"):
        (folder / part).rename(folder / "useevents" / part)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--drafts", type=Path)
    parser.add_argument("--released-drafts", type=Path, default=NO_DRAFTS)
    parser.add_argument("--right", action="store_true")
    parser.add_argument("--phone", action="store_true", help="390 by 664 pixels, in place of 1280 by 720")
    parser.add_argument("--limit", type=int)
    parser.add_argument("--release-in", type=Path, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.release_in:
        print(json.dumps(measure(options.release_in, "released", options)))
        return

    with tempfile.TemporaryDirectory() as name:
        folder, program = Path(name), [sys.executable, "-m", "useevents"]
        references, drafts = folder / "references.jsonl", folder / "today.jsonl"
        subprocess.run([*program, "clean", REFERENCES, "-o", references], check=True)
        if options.drafts or options.right:
            drafts.write_bytes((options.drafts or NO_DRAFTS).read_bytes())
        else:
            subprocess.run([*program, "drafter", "score", references, "-o", drafts], check=True)
        (folder / "released.jsonl").write_bytes(options.released_drafts.read_bytes())
        unpack_release(folder)
        again = [sys.executable, __file__, *sys.argv[1:], "--release-in", name]
        released = json.loads(subprocess.check_output(again, env=os.environ | {"PYTHONPATH": name}))
        print("Released:", released, file=sys.stderr)
        today = measure(folder, "today", options)

    old, new = (sum(form.get(key, 0) for key in MEASURES) for form in (released, today))
    print(json.dumps({"released": released, "today": today, "ratio": round(old / new, 2)}))


if __name__ == "__main__":
    main()
