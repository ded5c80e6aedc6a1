"""Whatever is done in whatever order, the ledger equals a simple model, pays once, and keeps to the cap.

USEEVENTS_SEQUENCES=2000, with --timeout=0, runs that many sequences in place of the few that CI does.
"""

import asyncio
import os
import re
import shutil
import tempfile
from collections import Counter
from contextlib import suppress
from pathlib import Path

from hypothesis import event, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from tests.support.books import Batch, Bonus, Books, Work, lacking
from tests.support.studies import make_study, take
from useevents.collection.pay.sheets import confirm_payout, new_payout
from useevents.collection.pay.top_ups import grant_top_ups, plan_top_ups
from useevents.collection.prolific import publishing
from useevents.collection.prolific.client import TOKEN_VARIABLE, NoEffect, Prolific
from useevents.collection.prolific.fake.api import OPERATIONS, Api, Call
from useevents.collection.prolific.fake.platform import Platform, Refused, new_id
from useevents.collection.prolific.reviews import settle_return
from useevents.collection.prolific.sync import sync
from useevents.collection.stages.registry import stages_of
from useevents.collection.store import ledger
from useevents.collection.store.bonuses import unsent_bonuses
from useevents.collection.store.sittings import find_sitting
from useevents.collection.study.folder import Study
from useevents.collection.workflow.bonuses import cancel_bonuses
from useevents.collection.workflow.budget import spare_cents
from useevents.collection.workflow.claims import Visit, release_overdue_claims
from useevents.collection.workflow.gates import take_work
from useevents.collection.workflow.refusal import Refusal
from useevents.collection.workflow.reviews import decide_where_possible, decide_wholesale, undo
from useevents.collection.workflow.sittings import update_sitting
from useevents.collection.workflow.submissions import submit
from useevents.collection.workflow.withdrawal import withdraw
from useevents.collection.workflow.workers import ensure_worker, find_worker
from useevents.errors import UserError
from useevents.events import Narration, Thing

ITEMS, ITEM_CENTS = 2, 150
NAMES = st.sampled_from(["ann", "bo", "cy"])
VERDICTS = st.sampled_from(["approved", "set_aside", "rejected"])
PICK = st.integers(0, 50)
STORY = Narration(
    kind="normal",
    phrase="cut it",
    narration="You cut it.",
    primary=Thing(name="saw"),
    secondary=Thing(name="log"),
)
ROUTES = [
    (name, method, re.compile(re.sub(r"{\w+}", r"(\\w+)", path)))
    for name, (method, path, _) in OPERATIONS.items()
]


class DirectProlific(Prolific):
    """The fake's own answers, without the sockets between."""

    def __init__(self, settings, api):
        super().__init__(settings)
        self.api = api

    async def call_once(self, method, path, body=None, query=None):
        name, found = next(
            (n, found) for n, m, route in ROUTES if m == method and (found := route.fullmatch(path))
        )
        try:
            return getattr(self.api, name)(Call(name, "".join(found.groups()), query or {}, body))
        except Refused as refusal:
            raise NoEffect(str(refusal), refusal.status) from None


class Money(RuleBasedStateMachine):
    def __init__(self, template, loop):
        super().__init__()
        self.folder = Path(tempfile.mkdtemp(dir=template.folder.parent))
        shutil.copy(template.folder / "study.db", self.folder)
        self.study = Study(self.folder, template.settings)
        self.study.execute("PRAGMA synchronous = OFF")
        self.stage, self.books, self.run = (
            stages_of(self.study)["narration"],
            Books(),
            loop.run_until_complete,
        )
        self.platform = Platform(10**8)
        self.prolific = DirectProlific(template.settings.prolific, Api(self.platform))
        self.claims, self.decisions, self.withdrawn, self.on_sheets, self.committed = [], [], set(), 0, 0
        publishing.publish(self.study, publishing.Quote("narration", ITEMS, ITEM_CENTS, 100, 5, 100, False))
        self.sync()

    def teardown(self):
        self.study.connection.close()
        shutil.rmtree(self.folder)

    def hand_in(self, claim, name, seconds, batch=None):
        work = Work(submit(self.stage, claim, STORY), name, claim.reward_cents, seconds, batch)
        self.study.execute("UPDATE submissions SET seconds = ? WHERE id = ?", seconds, work.id)
        self.books.work.append(work)
        return work

    @property
    def is_closed(self):
        return self.study.settings.narration.access == "closed"

    @rule(name=NAMES, then=st.sampled_from(["hold", "expire", 60, 600, 900, 1500]))
    def work(self, name, then):
        books, reward = self.books, self.study.settings.narration.reward_cents
        if name not in books.in_hand:
            is_due = not self.is_closed and name not in self.withdrawn and reward <= spare_cents(self.study)
            with suppress(Refusal):
                books.in_hand[name] = take(self.study, name, "narration")
                self.claims.append((name, books.in_hand[name]))
            assert (name in books.in_hand) == is_due
        if name in books.in_hand and then == "expire":
            books.late[name] = books.in_hand.pop(name)
            self.study.execute("UPDATE claims SET expires_at = 0 WHERE id = ?", books.late[name].id)
            self.tick()
        elif name in books.in_hand and then != "hold":
            self.hand_in(books.in_hand.pop(name), name, then)

    @initialize(is_under_way=st.sampled_from([True, True, False]))
    def begin(self, is_under_way):
        """A short run seldom gets this far by chance: work rejected, topped up, and past its time."""
        if is_under_way:
            for then in ("expire", "expire", 900, 1500, 600):
                self.work("ann", then)
            self.review(0, "approved", "waiting")
            self.review(2, "rejected", "one")
            self.bonus(1200, cancel=False)

    def tick(self):
        release_overdue_claims(self.study)
        if self.is_closed:
            self.books.late.clear()

    @precondition(lambda self: self.claims)
    @rule(pick=PICK)
    def submit_any_page_again(self, pick):
        books, (name, claim) = self.books, self.claims[pick % len(self.claims)]
        if books.late.get(name) == claim:
            event("late work")
            self.hand_in(books.late.pop(name), name, 300)
            if name in books.in_hand:
                books.late[name] = books.in_hand.pop(name)
        elif books.in_hand.get(name) != claim:
            with suppress(Refusal):
                assert submit(self.stage, claim, STORY) in [one.id for one in books.work]

    def change(self, changes, act):
        """`changes` has each piece of work with the decisions that it would have, had money no say."""
        spare, changed = spare_cents(self.study), []
        for work, decisions in changes:
            will_pay = not decisions or decisions[-1][1] != "rejected"
            rise = work.cents * (will_pay - (work.verdict != "rejected"))
            is_settled = work.batch.paid is not None if work.batch else work.is_on_sheet
            # A sitting that was paid in full costs no more when an item of it is accepted after all.
            if work.batch and is_settled and work.batch.submission.status == "APPROVED":
                rejected = sum(one.verdict == "rejected" for one in work.batch.work)
                is_settled = rise < 0 and rejected >= work.batch.rejected_when_paid
            if (rise and is_settled) or (not work.batch and rise > max(spare, 0)):
                event("a verdict that money fixes")
                continue
            spare, work.decisions = spare - (0 if work.batch else rise), decisions
            changed.append(work)
        try:
            reviewed = act()
        except UserError:
            assert not changed
            return None
        assert reviewed.changed == [work.id for work in changed]
        for name in sorted(
            {work.name for work in changed}, key=lambda name: find_worker(self.study, name).id
        ):
            spare = self.books.shrink_or_restore_bonuses(name, spare)
        return reviewed

    @precondition(lambda self: self.books.work)
    @rule(pick=PICK, verdict=VERDICTS, scope=st.sampled_from(["one", "worker", "waiting"]))
    def review(self, pick, verdict, scope):
        one = self.books.work[pick % len(self.books.work)]
        chosen = {
            "one": [one],
            "worker": [work for work in self.books.work if work.name == one.name],
            "waiting": [work for work in self.books.work if work.verdict == "pending"],
        }[scope]
        number = self.study.number("SELECT max(id) FROM decisions") + 1
        spared = "rejected" if (scope, verdict) == ("worker", "set_aside") else None
        changes = [(work, [*work.decisions, (number, verdict)]) for work in chosen if work.verdict != spared]
        give = decide_wholesale if scope == "worker" else decide_where_possible
        if self.change(changes, lambda: give(self.study, [work.id for work in chosen], verdict, "Why.")):
            self.decisions.append(number)

    @precondition(lambda self: self.decisions)
    @rule(pick=PICK)
    def undo(self, pick):
        number = self.decisions[-1 - pick % len(self.decisions)]
        covered = [work for work in self.books.work if number in dict(work.decisions)]
        changes = [(work, [one for one in work.decisions if one[0] != number]) for work in covered]
        if self.change(changes, lambda: undo(self.study, number)):
            self.decisions.remove(number)

    @precondition(lambda self: self.books.work)
    @rule(rate=st.sampled_from([900, 1200, 1500]), cancel=st.sampled_from([False, False, True]))
    def bonus(self, rate, cancel):
        books, due = self.books, []
        if cancel:
            cancel_bonuses(self.study, [one.key for one in unsent_bonuses(self.study)])
            books.bonuses = [one for one in books.bonuses if one.is_sent or not one.cents]
        names = sorted({work.name for work in books.work if not work.batch})
        for name in names:
            accepted = [w for w in books.work if w.name == name and w.verdict in ("approved", "set_aside")]
            cents = lacking(accepted, rate) - sum(one.cents for one in books.bonuses if one.name == name)
            due += [Bonus(name, rate, accepted, cents, cents)] * (cents > 0)
        if cancel or not names:
            return
        spare = spare_cents(self.study) - sum(one.cents for one in due)
        with suppress(UserError):
            ids = [find_worker(self.study, name).id for name in names]
            plan = plan_top_ups(self.study, rate, ids)
            grant_top_ups(self.study, plan)
            assert spare >= 0 or not due
            books.bonuses += due
            event("a top-up" if due else "no top-up due")
            for top_up in plan.top_ups:
                spare = books.shrink_or_restore_bonuses(top_up.worker.name, spare)

    @precondition(lambda self: self.books.work)
    @rule(confirm=st.booleans())
    def sheet(self, confirm):
        with suppress(UserError):
            payout = new_payout(self.study)
            self.on_sheets += payout.cents
            event("a sheet")
            if confirm:
                confirm_payout(self.study, payout.id)
        for work in self.books.work:
            work.is_on_sheet |= work.verdict in ("approved", "set_aside")
        for bonus in self.books.bonuses:
            bonus.is_sent |= bonus.cents > 0

    @precondition(lambda self: len(self.claims) > 3 and not self.withdrawn)
    @rule(pick=PICK)
    def withdraw(self, pick):
        books, (name, _) = self.books, self.claims[pick % len(self.claims)]
        withdraw(self.study, find_worker(self.study, name))
        self.withdrawn.add(name)
        books.in_hand.pop(name, None), books.late.pop(name, None)
        waiting = [work for work in books.work if (work.name, work.verdict) == (name, "pending")]
        for work in waiting:
            work.decisions.append((0, "set_aside"))
        if waiting:
            bonuses = ledger.totals(self.study)["bonus"] - sum(one.cents for one in books.bonuses)
            books.shrink_or_restore_bonuses(name, spare_cents(self.study) + bonuses)

    @rule(
        room=st.sampled_from([-100, 100, 500, 5000, 5000]),
        reward=st.sampled_from([ITEM_CENTS, ITEM_CENTS, 40]),
        access=st.sampled_from(["open", "open", "open", "closed"]),
    )
    def configure(self, room, reward, access):
        now = self.study.settings
        changes = {
            "budget": now.budget.model_copy(update={"cap_cents": max(0, self.committed + room)}),
            "narration": now.narration.model_copy(update={"reward_cents": reward, "access": access}),
        }
        self.study.settings = now.model_copy(update=changes)
        self.tick()

    @rule(items=st.integers(1, ITEMS), end=st.sampled_from(["finish", "give_back", "time_out"]))
    def sit(self, items, end):
        if self.is_closed or spare_cents(self.study) < 0 or not (submission := self.platform.start(new_id())):
            return
        self.sync()
        worker = ensure_worker(self.study, submission.participant)
        sitting = update_sitting(
            self.study, find_sitting(self.study, submission.id), worker_id=worker.id, arrived_at=1
        )
        batch = Batch(submission, end=end if items == ITEMS or end != "finish" else "give_back")
        for _ in range(items):
            claim = take_work(self.stage, Visit(worker, "prolific", ("narration",), sitting.id))
            batch.work.append(self.hand_in(claim, worker.name, 60, batch))
        getattr(self.platform, batch.end)(submission)
        batch.is_held = (items, batch.end) == (ITEMS, "give_back")
        self.books.batches.append(batch)
        self.sync()

    @rule(answer=st.booleans())
    def sync(self, answer=False):
        for batch in self.books.batches:
            if answer and batch.is_held:
                settle_return(self.study, batch.submission.id, withdrawn=False)
                batch.is_held = False
        assert self.run(sync(self.study, self.prolific, serving=True)) == []
        unpaid = [batch for batch in self.books.batches if batch.paid is None]
        self.books.pay_sittings(ITEMS, ITEM_CENTS)
        for batch in unpaid:
            batch.rejected_when_paid = sum(work.verdict == "rejected" for work in batch.work)
            if batch.paid:
                event("a sitting paid")

    @invariant()
    def the_ledger_equals_the_model(self):
        entered = Counter()
        for name, state, cents in self.study.rows(
            "SELECT name, state, cents FROM ledger JOIN workers w ON w.id = worker_id "
            "WHERE state != 'void' AND name IN ('ann', 'bo', 'cy')"
        ):
            entered[name, "sent" if state in ledger.SENT else state] += cents
        assert +entered == self.books.invited_cents()
        verdicts = self.study.column("SELECT verdict FROM submissions ORDER BY id")
        assert verdicts == [work.verdict for work in self.books.work]

    @invariant()
    def nothing_is_paid_twice(self):
        sent = sum(cents for (_, state), cents in self.books.invited_cents().items() if state == "sent")
        assert self.on_sheets == sent
        assert self.platform.paid() == {
            b.submission.participant: b.paid for b in self.books.batches if b.paid
        }
        gone = self.study.number("SELECT sum(cents) FROM ledger WHERE state IN ('sending', 'paid')")
        assert gone == sent + self.platform.spent_cents()

    @invariant()
    def the_cap_holds(self):
        """A cap may be lowered below what is committed, and then nothing more is."""
        before, self.committed = self.committed, ledger.committed_cents(self.study)
        assert self.committed == self.study.number("SELECT sum(cents) FROM ledger WHERE state != 'void'")
        assert self.committed <= max(before, self.study.settings.budget.cap_cents)


def test_the_books_stay_true(tmp_path, monkeypatch):
    monkeypatch.setenv(TOKEN_VARIABLE, "any")
    tables = {
        "narration": {"reward_cents": ITEM_CENTS, "quiz": False},
        "budget": {"cap_cents": 3000},
        "prolific": {
            "api_url": "http://127.0.0.1:1",
            "workspace_id": new_id(),
            "undo_minutes": 0,
            "places_at_once": 1,
        },
    }
    with make_study(tmp_path / "template", 1000, **tables) as template:
        template.set_meta("url", "http://127.0.0.1:8765")
    sequences = settings(max_examples=int(os.environ.get("USEEVENTS_SEQUENCES", 30)), stateful_step_count=30)
    with asyncio.Runner() as runner:
        run_state_machine_as_test(lambda: Money(template, runner.get_loop()), settings=sequences)
