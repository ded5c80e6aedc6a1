"""What the {names} in interface_list.py stand for. Each brings about the state that it needs, untimed."""

import base64
import os
import re
import shutil
import threading
from contextlib import ExitStack, suppress
from functools import cached_property, partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from itertools import count
from pathlib import Path
from random import Random
from unittest.mock import patch

from benchmarks.interface_inputs import Inputs
from tests.support import fake_hub
from tests.support.large_study import QUALITIES
from tests.support.prolific import TOKEN, Rehearsal
from tests.support.studies import Server, configure
from useevents.collection.pay.sheets import confirm_payout, new_payout
from useevents.collection.pay.top_ups import grant_top_ups, plan_top_ups
from useevents.collection.prolific import publishing
from useevents.collection.prolific.client import TOKEN_VARIABLE
from useevents.collection.prolific.fake.platform import new_id
from useevents.collection.prolific.fake.server import FakeProlific
from useevents.collection.providers.invites import Invites
from useevents.collection.store.applicants import add_quiz_try
from useevents.collection.store.bonuses import unsent_bonuses
from useevents.collection.store.edits import edits_of
from useevents.collection.store.items import item_by_id, items_in_state
from useevents.collection.store.objects import all_objects
from useevents.collection.store.payouts import payouts
from useevents.collection.store.review_queues import review_queue
from useevents.collection.store.submissions import submission_by_id, work_of
from useevents.collection.store.workers import all_workers, worker_by_id
from useevents.collection.study.folder import Study
from useevents.collection.workflow.edits import editable, save_edit
from useevents.collection.workflow.quizzes import QUIZ_TRIES
from useevents.collection.workflow.restoring import take_backup
from useevents.collection.workflow.reviews import decide
from useevents.collection.workflow.withdrawal import withdraw
from useevents.collection.workflow.workers import ensure_worker
from useevents.converters.editing import with_cells
from useevents.converters.flat_events import flat_event
from useevents.errors import UserError
from useevents.events import split_event
from useevents.frontends.grounding_answers import answers_for

LIGHT_WORLDS = Path(__file__).parents[2] / "shared" / "light" / "worlds"
EVENTS_PER_SITTING = 200


class Absent(Exception):
    """An input that this machine lacks."""


class Trial(ExitStack):
    """Works on copies in `scratch`. Any other name is one of the inputs' files."""

    def __init__(self, inputs: Inputs, scratch: Path) -> None:
        super().__init__()
        self.inputs, self._scratch = inputs, scratch
        self._rng, self._numbers = Random(inputs.seed), count()
        self.examples = 3 * inputs.events
        self.for_one_command = self.enter_context(ExitStack())

    def __getitem__(self, name):
        return getattr(self if hasattr(Trial, name) or name in vars(self) else self.inputs, name)

    @property
    def new(self):
        return self._scratch / str(next(self._numbers))

    @property
    def fresh_study(self):
        """Opened once, so that an upgrade of a study that was kept is not timed."""
        with Study(shutil.copytree(self.inputs.study, self.new)) as study:
            os.sync()  # Or the command's first commit would wait for the copy to reach the disk.
            return study.folder

    @cached_property
    def opened(self):
        return self.enter_context(Study(self.fresh_study))

    @property
    def study(self):
        return self.opened.folder

    @property
    def backup(self):
        take_backup(self.opened, folder := self.new)
        return folder

    @property
    def new_consent(self):
        text = (self.study / "consent.txt").read_text("utf-8")
        (path := self.new).write_text(f"{text}\nThank you.\n", "utf-8")
        return path

    @property
    def thing(self):
        return self._rng.choice(all_objects(self.opened)).name

    @property
    def word(self):
        return self._rng.choice(QUALITIES)

    @property
    def narration(self):
        return f"You try it, and a {self.word} bell rings {self._rng.randrange(2, 999)} times."

    @property
    def waiting(self):
        """A grounding that waits for review, or on a small study one that has had it."""
        queue = review_queue(self.opened, "grounding")
        return self._rng.choice(queue) if queue else self._reopened()

    def _reopened(self):
        grounding = editable(self.opened, self._usable()).grounding_id
        self.opened.execute("DELETE FROM reviews WHERE submission_id = ?", grounding)
        self.opened.update("submissions", grounding, verdict="pending")
        return grounding

    @property
    def by_invited(self):
        work = submission_by_id(self.opened, self.waiting)
        Invites(self.opened).invite(worker_by_id(self.opened, work.worker_id).name)
        return work.id

    @property
    def decision(self):
        return decide(self.opened, [self.waiting], "approved")

    def _worker(self):
        present = [one for one in all_workers(self.opened) if one.standing != "withdrawn"]
        return self._rng.choice([one for one in present if one.name.startswith("scripted")])

    @property
    def worker(self):
        return self._worker().name

    @property
    def worker_id(self):
        return self._worker().id

    @property
    def busy_worker_id(self):
        return submission_by_id(self.opened, self.waiting).worker_id

    @property
    def worker_ids(self):
        return [self.worker_id]

    @property
    def failed_worker(self):
        worker = ensure_worker(self.opened, "unlucky")
        for number in range(1, QUIZ_TRIES + 1):
            add_quiz_try(self.opened, worker, "narration", number, [], False, "")
        return worker.name

    @property
    def withdrawn_worker(self):
        """Who is owed nothing more, and so can be erased."""
        study, worker = self.opened, self._worker()
        with study.transaction():
            if waiting := work_of(study, worker.id, include_reviewed=False):
                decide(study, waiting, "approved")
        withdraw(study, worker)
        with suppress(UserError):  # All that is owed may be on a sheet already.
            new_payout(study)
        for payout in payouts(study):
            confirm_payout(study, payout.id)
        return worker.name

    @property
    def names_base64(self):
        return base64.b64encode(self.inputs.names_txt.read_bytes()).decode()

    def _usable(self):
        return self._rng.choice(items_in_state(self.opened, "usable"))

    @cached_property
    def item_id(self):
        return self._usable()

    @property
    def event(self):
        return item_by_id(self.opened, self._usable()).event_id

    @property
    def revision(self):
        return editable(self.opened, self.item_id).revision

    @property
    def answers(self):
        event = editable(self.opened, self.item_id).event
        narration, grounding = split_event(event)
        told = {
            name: text for name, text in flat_event(event).items() if re.search("phrase|name|descr", name)
        }
        return told | answers_for(grounding, narration) | {"narration": self.narration}

    def _retell(self, item_id, narration):
        target = editable(self.opened, item_id)
        save_edit(self.opened, target, with_cells(target.event, {"narration": narration}))
        return item_id

    @property
    def edit(self):
        return edits_of(self.opened, self._retell(self.item_id, self.narration))[-1].id

    @cached_property
    def held_back_item(self):
        return self._retell(self._usable(), "You find a note that says to write to smith@example.org.")

    @property
    def held_back_event(self):
        return item_by_id(self.opened, self.held_back_item).event_id

    @property
    def held_back_revision(self):
        return editable(self.opened, self.held_back_item).revision

    @property
    def bonus(self):
        if not unsent_bonuses(self.opened):
            grant_top_ups(self.opened, plan_top_ups(self.opened, 2000, [self.worker_id], None))
        return self._rng.choice(unsent_bonuses(self.opened)).key

    @property
    def sheet(self):
        return (payouts(self.opened) or [new_payout(self.opened)])[-1].id

    @cached_property
    def _rehearsal(self):
        """The study's narration stage on the fake Prolific, with some finished sittings."""
        fake, study = self.enter_context(FakeProlific()), self.enter_context(Study(self.fresh_study))
        os.environ[TOKEN_VARIABLE] = fake.token = TOKEN
        terms = {"api_url": fake.url, "workspace_id": new_id(), "items_per_sitting": 3, "undo_minutes": 0}
        configure(study, narration__quiz=False, **{f"prolific__{key}": value for key, value in terms.items()})
        sittings, rehearsal = max(3, self.inputs.events // EVENTS_PER_SITTING), Rehearsal(study, fake)
        rehearsal.publish(places=sittings + 2)
        for _ in range(sittings):
            decide(study, rehearsal.complete()[1], "approved")
        return rehearsal

    def _recruiting(self):
        """Only a server's sync opens places."""
        publishing.agree_to_more_places(self._rehearsal.study, "narration", 1)
        assert not self._rehearsal.sync()
        return self._rehearsal

    @property
    def on_prolific(self):
        return self._rehearsal.study.folder

    @property
    def served_on_prolific(self):
        return self.for_one_command.enter_context(Server(self._rehearsal.study)).study.folder

    @property
    def sitting(self):
        submission, _ = self._recruiting().complete()
        self._rehearsal.sync()
        return submission.id

    @property
    def unanswered_bonus(self):
        study = self._rehearsal.study
        _, work = self._recruiting().leave(1)
        decide(study, work, "approved")
        self._rehearsal.sync()
        key = study.value("SELECT key FROM sitting_bonuses")
        study.execute("UPDATE ledger SET state = 'sending' WHERE key = ?", key)
        return key

    @property
    def hub_repo(self):
        hub = self.for_one_command.enter_context(fake_hub.FakeHub())
        variables = {"HF_ENDPOINT": hub.url, "HF_TOKEN": fake_hub.TOKEN, "HF_HUB_OFFLINE": "0"}
        self.for_one_command.enter_context(patch.dict(os.environ, variables))
        return "lab/events"

    @property
    def mirror(self):
        if not LIGHT_WORLDS.is_dir():
            raise Absent(LIGHT_WORLDS)
        server = self.enter_context(
            ThreadingHTTPServer(("127.0.0.1", 0), partial(_Quiet, directory=LIGHT_WORLDS))
        )
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        self.callback(server.shutdown)
        return f"http://127.0.0.1:{server.server_port}"


class _Quiet(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass
